#!/bin/bash
# SPDX-License-Identifier: MIT
# The shim loads on an older board, stays loaded, sees frames and marks, and harms no runtime.
# SHIM_CC is the compiler for the shim, and PROGRAM_CC for the programs that it is loaded into.

top=$(realpath "$(dirname "$0")/../..")
# shellcheck source=../selftests/tap.sh
. "$top/tests/selftests/tap.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

sources=$top/tests/unit/shim
flags=(-D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Wall -Wextra -Werror -I"$top"/{lib,lib/include,tools})
read -ra shim_cc <<<"${SHIM_CC:-gcc}"
read -ra cc <<<"${PROGRAM_CC:-gcc}"

# The build's own shim may have sanitizers, which cannot be preloaded.
check "the shim builds" "${shim_cc[@]}" -shared -fPIC -fvisibility=hidden -ftls-model=initial-exec \
	"${flags[@]}" -o shim.so "$top"/tools/preload/*.c -ldl -pthread
check_equal "it needs nothing newer than glibc 2.34, as NXP's oldest BSP has 2.35" \
	"$(readelf -W --dyn-syms shim.so | grep -E 'GLIBC_2\.(3[5-9]|[4-9][0-9])')" ""
gcc "${flags[@]}" -o listener "$sources/listener.c" "$top"/tools/measure/capture/{receiver,proc}.c \
	"$top"/tools/cli/{message,characters}.c "$top"/lib/{error,text_list}.c

heard() {
	./listener "$work/shim.so" "$@"
}

cat >launcher.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	char *only[] = { "GIVEN=1", "LD_PRELOAD=./delegate.so", NULL };

	if (argc == 1)
		return CALL;
	printf("%s,%s,%s ", argv[1], getenv("GIVEN") ?: "", getenv("LD_PRELOAD"));
	return !fopen("net.tflite", "r");
}
END
touch net.tflite
"${cc[@]}" "${flags[@]}" -shared -fPIC -o delegate.so "$sources/delegate.c"
while IFS='|' read -r call expected; do
	# The shell has this machine's C library.
	[[ -z ${SHIM_CC-} || $call == *exec* ]] || continue
	"${cc[@]}" -DCALL="$call" -o launcher launcher.c
	check_equal "it survives $call" "$(heard ./launcher)" \
		"A,$expected$work/shim.so model:net.tflite status:0"
done <<'END'
(clearenv(), execl("launcher", "launcher", "A", NULL))|,
(clearenv(), execlp("./launcher", "launcher", "A", NULL))|,
execle("launcher", "launcher", "A", NULL, only)|1,./delegate.so:
system("./launcher A")|,
pclose(popen("./launcher A", "w"))|,
END

"${cc[@]}" "${flags[@]}" -o runtime "$sources/runtime.c" -ldl
plan='plan cpu:0 npu:2 cpu:1 cpu:3'
frame='begin step:0 step:1 step:2 step:3 end'
while IFS='|' read -r case name expected; do
	check_equal "$name" "$(heard ./runtime "$case")" "$(./runtime "$case")$expected status:0"
done <<END
plain|a frame has its operators in the runtime's order|$plan $frame
xnnpack|a later delegate changes the plan|plan cpu:0 npu:2 cpu:1:3 begin step:0 step:1 step:2 end
loop|the body of a loop is no frame|$plan $frame
fails|a frame fails with its operator|$plan begin step:0 step:1 failed
forks|a forked process sends the plan again|$plan $frame $plan $frame
opaque-delegate|an unknown kind of delegate is left alone, and reported|puzzle:0
no-plan|so is a runtime that shows no plan|puzzle:1
opaque-node|and an unknown kind of operator|puzzle:2
skips|and a frame that does not follow the plan|puzzle:3 $plan begin step:0 lost
END

marks='mark:1:detect mark:2: stage:1:012345678901234567890123456789 mark_end:1:@thread mark_failed:2:'
strict=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -I"$top/lib/include" -pthread)
for options in '-std=c99 -O2' '-fno-pie -no-pie'; do
	# shellcheck disable=SC2086 # a list of options
	"${cc[@]}" $options "${strict[@]}" -o marked "$sources/marked.c"
	check_equal "marks arrive from C with $options" "$(heard ./marked)" "$marks status:0"
done
check "and do nothing when nobody measures" ./marked
check_match "a full ring is reported" "$(heard ./marked 10000 | tail -c 100)" ' lost missing:[0-9]+ status:0'
"${cc[@]}" -static "${strict[@]}" -o marked "$sources/marked.c"
check "a static program links and runs" ./marked

if [[ -z ${PROGRAM_CC-} ]]; then
	g++ -x c++ -std=c++11 "${strict[@]}" -o marked "$sources/marked.c"
	check_equal "marks arrive from C++" "$(heard ./marked)" "$marks status:0"
	gcc -fsanitize=address "${flags[@]}" -o runtime "$sources/runtime.c"
	check_equal "a sanitizer, which calls dlsym() very early, starts" \
		"$(./listener "$(gcc -print-file-name=libasan.so):$work/shim.so" ./runtime plain)" \
		"aPbd $plan $frame status:0"
fi
tap_done
