#!/bin/sh
# SPDX-License-Identifier: MIT
# The shared library exports what its headers declare, versioned, to C and to C++.

# shellcheck source=../selftests/tap.sh
. "$(dirname "$0")/../selftests/tap.sh"

scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
include=$(dirname "$0")/../../lib/include
library=$(dirname "$(command -v ethosu-mon)")/libethosu-mon.so

declared=$(cc -E -P -I"$include" "$include/ethosu-mon.h" | grep -Eo 'ethosu_mon_[a-z_]+\(' |
	tr -d '(' | sort -u)
check_equal "exports equal declarations, each with a version" \
	"$(nm -D --defined-only "$library" | sed -n 's/.* T \(.*\)@@ETHOSU_MON_.*/\1/p' | sort)" \
	"$declared"
check_equal "nothing else is exported" \
	"$(nm -D --defined-only "$library" | grep -iv ethosu_mon_)" ""

check "the header is strict C99" \
	cc -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only -I"$include" "$include/ethosu-mon.h"

{
	echo '#include <ethosu-mon.h>'
	echo 'void (*functions[])() = {'
	echo "$declared" | sed 's/.*/reinterpret_cast<void (*)()>(&),/'
	echo '};'
} >"$scratch/user.cc"
check "the header is strict C++" \
	c++ -std=c++11 -pedantic -Wall -Wextra -Werror -I"$include" -c -o "$scratch/user.o" \
	"$scratch/user.cc"
check_equal "and C++ calls every function by its C name" \
	"$(nm -u "$scratch/user.o" | awk '{ print $2 }' | sort)" "$declared"

tap_done
