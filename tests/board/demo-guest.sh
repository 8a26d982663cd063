# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# What the demo types on the board.

set -e
# One stream keeps legends and results in order.
exec 2>&1

show() {
	printf '\n# %s\n$ %s\n' "$1" "$2"
	eval "$2"
}

echo "An emulated Ethos-U65 under Linux $(uname -r). Its figures are not silicon's."
show "The kernel's own inference driver owns the NPU." 'modprobe ethosu'
show "The PMU driver joins it." 'insmod ethosu_pmu.ko'
show "Sample two counters every millisecond during 20 inferences." \
	'ethosu-mon -e cycle,npu_active -I 1ms -- npu-run demo -n 20'
show "Stock perf counts the same events." \
	'perf stat -e ethosu_0/npu_active/,ethosu_0/mac_active/ -- npu-run demo -n 20'
show "The emulator's own total: the two npu_active counts above add up to it." \
	'npu-truth npu_active'
printf '\nFor a shell on this board: tests/board/run\n'
