#!/bin/sh
# SPDX-License-Identifier: MIT
# The linter's checks on symbols find what they are for.

# shellcheck source=../selftests/tap.sh
. "$(dirname "$0")/../selftests/tap.sh"
symbols=$(realpath "$(dirname "$0")/../symbols")
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 1

# compile NAME SOURCE
compile() {
	echo "$2" | gcc -fPIC -include stdio.h -include stdlib.h -c -o "$1.o" -x c -
}

compile a 'void b(void); void a(void) { b(); }'
compile b 'void c(void); void b(void) { c(); }'
compile c 'void a(void); void (*table)(void) = a; void c(void) {}'
check "a chain is no circle" "$symbols" circles a.o b.o
check_status "three files are one, through a table" 1 "$symbols" circles a.o b.o c.o
check_match "and each step is named" "$("$symbols" circles a.o b.o c.o)" '^  c uses a: a$'

compile quiet 'void f(FILE *file, int n) { fprintf(file, "%d", n); }'
check "a library may write to its caller's file" "$symbols" silent quiet.o
for call in 'fputs("text", stderr)' 'printf("%d", 1)' 'exit(1)' 'abort()'; do
	compile loud "void f(void) { $call; }"
	check_status "but not call $call" 1 "$symbols" silent quiet.o loud.o
done

gcc -shared -o plain.so quiet.o
gcc -shared -o more.so quiet.o -Wl,--no-as-needed -lm
check "a library may need libc" "$symbols" libc-only plain.so
check_status "but not libm" 1 "$symbols" libc-only more.so
tap_done
