#!/bin/bash
# SPDX-License-Identifier: MIT
# libethosu-profile as a program meets it: its exports, its header, and the example linked to it.

# shellcheck source=../selftests/tap.sh
. "$(dirname "$0")/../selftests/tap.sh"
top=$(realpath "$(dirname "$0")/../..")
built=$(dirname "$(command -v ethosu-mon)")
library=$built/libethosu-profile.so
recording=$top/tests/unit/data/version1.data
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch" || exit

declared=$(grep -Eo 'ethosu_mon_[a-z_]+\(' "$top/lib/include/ethosu-profile.h" | tr -d '(' | sort -u)
check_equal "it exports what it declares and no more, each with a version" \
	"$(nm -D --defined-only "$library" | awk '$2 != "A" { print $3 }' |
		sed 's/@@ETHOSU_PROFILE_[0-9]*$//' | sort)" "$declared"
check_equal "its man page has every function" \
	"$(sed -n 's/^\.It .* Fn \([a-z_]*\).*/\1/p' "$top/Documentation/man/libethosu-profile.3" | sort)" \
	"$declared"

strict=(-pedantic -Wall -Wextra -Werror -I"$top/lib/include")
check "the example is also strict C++" \
	c++ -std=c++11 "${strict[@]}" -x c++ -c -o example.o "$top/examples/slowest_layers.c"
check_match "which calls functions by their C names" "$(nm -u example.o)" ' ethosu_mon_recording_open$'

sanitizers=()
[[ $(nm -D "$library") != *__asan_init* ]] || sanitizers=(-fsanitize=address -fsanitize=undefined)
check "it links as strict C99 with only the shared libraries" \
	cc -std=c99 "${strict[@]}" "${sanitizers[@]}" -o example "$top/examples/slowest_layers.c" \
	-L"$built" -Wl,-rpath,"$built" -Wl,--disable-new-dtags -lethosu-profile

check_equal "it prints the five layers that report puts first, with the same cycles" \
	"$(./example "$recording" | sed -En 's/.* ([0-9]+) cycles  (#[0-9]+) .*/\2 \1/p')" \
	"$(ethosu-mon report -f json --top 5 "$recording" |
		jq -r '.layers[] | "#\(.index) \(.cycles | round)"')"
check_equal "the library itself prints nothing" "$(./example "$top/LICENSE" 2>&1 | wc -l)" 1
tap_done
