#!/bin/bash
# SPDX-License-Identifier: MIT
# The manual builds, and it and the packaging keep up with the code.

cd "$(dirname "$0")/../.." || exit
# shellcheck source=../selftests/tap.sh
. tests/selftests/tap.sh

TOOL_PAGE=Documentation/man/ethosu-mon.1
RECIPES=packaging/yocto/recipes-ethosu/ethosu-pmu

check "Sphinx builds the manual without a warning" make -s docs
check "the man pages are well formed" \
	tests/board/in-tools --with docs mandoc -T lint -W warning Documentation/man/*

help=$(ethosu-mon --help)
subcommands=$(sed -n '/^Subcommands/,/^$/s/^  \([a-z]*\).*/\1/p' <<<"$help")
for subcommand in $subcommands; do
	help+=$'\n'$(ethosu-mon "$subcommand" --help)
done
check_equal "the tool's page has the subcommands" \
	"$(sed -n 's/^\.Ss //p' "$TOOL_PAGE" | sort)" "$(sort <<<"$subcommands")"
check_equal "and the options" \
	"$(grep '^\.It Fl' "$TOOL_PAGE" | grep -Eo ' -[a-z0-9-]+' | cut -c3- | sort -u)" \
	"$(sed -En 's/^  (-., |    )--([a-z0-9-]+).*/\2/p' <<<"$help" | sort -u)"
for library in libethosu-mon libethosu-profile; do
	check_equal "$library's page has the exported functions" \
		"$(sed -n 's/^\.It .* Fn \([a-z0-9_]*\).*/\1/p' "Documentation/man/$library.3" | sort)" \
		"$(tests/board/in-tools nm -D --defined-only "build/board/sanitized/$library.so" |
			sed -n 's/.* T \([a-z0-9_]*\).*/\1/p' | sort)"
done

version=$(ethosu-mon --version | cut -d' ' -f2)
check "the Debian packages have its version" grep -qF "ethosu-pmu ($version) " packaging/debian/changelog
check "so have the recipes" ls "$RECIPES"/ethosu-{mon,pmu}_"$version".bb
check "which have the licence's checksum" grep -q "$(md5sum <LICENSE | cut -c1-32)" "$RECIPES"/ethosu-pmu.inc
tap_done
