#!/bin/bash
# SPDX-License-Identifier: MIT
# needs: abi
# A program built against the release's libraries or uapi header keeps working.

# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

exports() {
	nm -D --defined-only "$1" | awk '$2 == "T" { print $3 }'
}

# with_headers TREE COMPILER_ARGUMENT...
with_headers() {
	gcc -I"$1/lib/include" -include ethosu-profile.h -include ethosu-mon/model.h \
		-include "$1/kernel/uapi/ethosu_pmu.h" "${@:2}"
}

# A program that prints the release's constants, and where each member of a struct lies.
write_probe() {
	printf '#include <stddef.h>\nint main(void)\n{\n'
	with_headers "$RELEASE-source" -E -P -dD -x c /dev/null | awk '
		function show(expression) {
			printf "printf(\"%s = %%llu\\n\", (unsigned long long)(%s));\n", expression, expression
		}
		/^#define ETHOSU_[A-Z0-9_]+ ./ { show($2) }
		/^ ETHOSU_/ { sub(/,/, "", $1); show($1) }
		/^struct ethosu_[a-z_]+ \{/ { type = "struct " $2; next }
		/^\};/ { type = "" }
		type {
			flexible = /\[\];/
			sub(/[[;].*/, "")
			sub(/.*[ *]/, "")
			show("offsetof(" type ", " $0 ")")
			if (!flexible)
				show("sizeof(((" type " *)0)->" $0 ")")
		}
		END { show("sizeof(struct ethosu_mon_error)") }'
	echo '}'
}

check_library() {
	local old_library=$RELEASE-host/$1.so.1 new_library
	new_library=$(dirname "$(command -v ethosu-mon)")/$1.so.1

	exports "$old_library" >old
	exports "$new_library" >new
	check_kept "$1: every released function is exported, with its version" old new
	check_equal "$1: no function has joined a released version" \
		"$(grep -Ff <(sed 's/.*@@/@@/; s/$/;/' old) <(sed 's/$/;/' new) | tr -d ';' | grep -vxFf old)" ""

	# Without it abidiff compares only names, and passes in spite of --fail-no-debug-info.
	check_match "$1 has debug information" "$(readelf -S "$new_library")" debug_info
	check "$1: abidiff finds no change but those that the header allows" \
		abidiff --no-added-syms --drop-private-types \
		--headers-dir1 "$RELEASE-source/lib/include" --headers-dir2 "$TOP/lib/include" \
		--suppressions "$TOP/tests/release/allowed.abignore" "$old_library" "$new_library"
}

check_library libethosu-mon
check_library libethosu-profile

# abidiff sees neither macros nor the uapi header, nor any change in a struct that has grown.
write_probe >probe.c
{ with_headers "$RELEASE-source" -o probe probe.c && ./probe; } >old 2>log
{ with_headers "$TOP" -o probe probe.c && ./probe; } >new 2>>log
check "the probe covers the ring's records" grep -q 'offsetof(struct ethosu_pmu_record, counts) = 32' old
check "and the parts of a frame" grep -q 'ETHOSU_MON_FRAME_CPU = 4' old
check_kept "constants keep their values, and members their places" old new

# shellcheck disable=SC2016 # for the inner shell
check "the release's examples compile against today's headers" sh -ec '
	for example in "$1"/examples/*.c; do
		gcc -Wall -Werror -fsyntax-only -I"$2/lib/include" "$example"
	done' sh "$RELEASE-source" "$TOP"
tap_done
