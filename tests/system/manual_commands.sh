#!/bin/bash
# SPDX-License-Identifier: MIT
# tier: extra
# Every command that the users' manual, the man page and --help print works on the board.

cd "$(dirname "$0")/../.." || exit
# shellcheck source=../selftests/tap.sh
. tests/selftests/tap.sh

out=build/board/manual-commands
COMMAND='(\$ )?(sudo )?((\./|build/)?ethosu-mon|perf (list|stat|record|report)|modprobe|vela|\./my-app) '
# There is no ExecuTorch model for this NPU, and MODEL stands for a file that is not here.
CANNOT_RUN='\.pte|^vela MODEL'

# Prints the commands of its input, each on one line.
commands() {
	sed -e ':join' -e '/\\$/ { N; s/\\\n */ /; b join }' | grep -E "^ {$1,}$COMMAND" |
		sed -E 's/^ *(\$ )?//; s/ +/ /g' | grep -Ev "$CANNOT_RUN"
}

# run_pages BOARD_OPTION...: runs the commands of each file in $out/pages.
run_pages() {
	local page
	tests/board/run --icount --timeout 0 --share "$out" "$@" -- \
		"$(<tests/system/manual_commands.guest)" >"$out/log" 2>&1
	check_equal "the board runs them: $*" "$? $(grep -v '^board: \|^    ' "$out/log")" "0 "
	for page in "$out"/pages/*; do
		check_equal "each of the $(wc -l <"$page") commands of ${page##*/} works" \
			"$(cat "$out/failed-${page##*/}")" ""
	done
	rm "$out"/pages/*
}

rm -rf "$out"
mkdir -p "$out/pages"
commands 3 <Documentation/nxp.rst >"$out/pages/nxp"
run_pages --board imx93-nxp --kernel stock

sed -n '/For users/,/toctree/s/^   \([a-z-]*\)$/\1/p' Documentation/index.rst | while read -r page; do
	[[ $page == nxp || ($page == tutorial && ! -d ${MODELS_DIR-}) ]] ||
		commands 3 <"Documentation/$page.rst" >"$out/pages/$page"
done
commands 4 <README.md >"$out/pages/readme"
sed -n '/^\.Bd -literal/,/^\.Ed/p' Documentation/man/ethosu-mon.1 | commands 0 >"$out/pages/man"
for subcommand in '' $(ethosu-mon --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z]*\).*/\1/p'); do
	ethosu-mon ${subcommand:+"$subcommand"} --help | commands 2
done >"$out/pages/help"
find "$out/pages" -empty -type f -delete
run_pages --npu u65

check_match "perf lists the NPU's events" "$(<"$out/printed-perf")" 'ethosu(_0)?/npu_active/'
check "and counts each that it is given" sh -c "! grep 'not supported\|not counted' '$out/printed-perf'"

if [[ ! -d ${MODELS_DIR-} ]]; then
	skip "the tutorial" "MODELS_DIR is not set"
	tap_done
fi
printed=$(tr -s '\\\n ' ' ' <"$out/printed-tutorial")
for shown in "$(sed -n 's/^ *\(- Build .*\) (.*/\1/p' Documentation/tutorial.rst)" \
	"$(commands 3 <Documentation/tutorial.rst | grep '^vela .*--optimise Performance')" \
	'What changed: --optimise from Size' 'the gate failed'; do
	check "the tutorial's commands print '$shown'" grep -qFe "${shown:?}" <<<"$printed"
done
check_match "diff has the bound of the reports" "$(<"$out/printed-tutorial")" '^ *Limited by +mixed +mixed$'
tap_done
