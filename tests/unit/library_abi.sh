#!/bin/sh
# SPDX-License-Identifier: MIT
# Each shared library exports what its headers declare, versioned, to C and to C++.

# shellcheck source=../selftests/tap.sh
. "$(dirname "$0")/../selftests/tap.sh"

scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
include=$(dirname "$0")/../../lib/include
built=$(dirname "$(command -v ethosu-mon)")

# The profile library's header includes the other one, whose functions are not its own.
: >"$scratch/seen"
for name in ethosu-mon ethosu-profile; do
	header=$include/$name.h
	declared=$(gcc -E -P -I"$include" "$header" | grep -Eo 'ethosu_[a-z0-9_]+\(' | tr -d '(' |
		sort -u | grep -vxFf "$scratch/seen")
	echo "$declared" >>"$scratch/seen"

	check_equal "$name exports what it declares, each with a version, and nothing else" \
		"$(nm -D --defined-only "$built/lib$name.so" |
			sed '/ A ETHOSU_/d; s/.* T \(.*\)@@ETHOSU_.*/\1/' | sort)" "$declared"
	check_equal "every name in its archive has the project's prefix" \
		"$(nm -g --defined-only "$built/lib$name.a" | awk 'NF == 3 && $3 !~ /^(ethosu_|__)/')" ""
	check "$name.h is strict C99" \
		gcc -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only -I"$include" "$header"

	{
		echo "#include <$name.h>"
		echo 'void (*functions[])() = {'
		echo "$declared" | sed '/./s/.*/reinterpret_cast<void (*)()>(&),/'
		echo 'nullptr };'
	} >"$scratch/user.cc"
	check "and strict C++" g++ -std=c++11 -pedantic -Wall -Wextra -Werror -I"$include" -c \
		-o "$scratch/user.o" "$scratch/user.cc"
	check_equal "and C++ calls every function by its C name" \
		"$(nm -u "$scratch/user.o" | awk '{ print $2 }' | sort)" "$declared"
done

tap_done
