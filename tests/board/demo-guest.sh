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

echo "This is an emulated Ethos-U65 under Linux $(uname -r). Its figures are not those of a real chip."
show "Load the kernel's own NPU driver." 'modprobe ethosu'
show "Load our module, which reads the NPU's counters." 'insmod ethosu_pmu.ko'
show "Make a small network. npu-run will play the application that runs it." \
	'npu-network 300000 1 >net.tflite'
show "Count all cycles, and those in which the NPU works, while it runs 20 frames." \
	'ethosu-mon -e cycle,npu_active -I 5ms -- npu-run net.tflite -n 20'
show "Linux's perf can count the same events." \
	'perf stat -e ethosu_0/npu_active/,ethosu_0/gaps/ -- npu-run net.tflite -n 20'
show "The emulator's own total is the sum of the two counts of npu_active above." \
	'npu-truth npu_active'
show "Find out where the time goes, and what to change." \
	'ethosu-mon profile net.tflite --top 5 --save net.data'
ethosu-mon report net.data -f html -o /share/profile.html
