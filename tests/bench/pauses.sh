#!/bin/sh
# SPDX-License-Identifier: MIT
# Runs on the board: how much longer a frame of 300 us takes when it is measured, with no pause
# and with pauses in which the NPU may sleep. The NPU's own jitter is taken out.

set -e
cd /tmp
npu-run demo:300us --save net.tflite
# This check of the stand-in takes 11 us a job, and NXP's driver has none.
[ "$BOARD_OWNER" != firmware ] || echo 0 >/sys/module/npu_firmware/parameters/check_outputs

# time_frames WRAPPER...
time_frames() {
	"$@" sh -c "exec latency net.tflite $frames $pause >times" >text 2>log ||
		{ cat log >&2 && false; }
	cat times
}

for run in 0ms:1000 66ms:101 200ms:101; do
	pause=${run%:*} frames=${run#*:}
	{
		time_frames env
		time_frames perf stat -e ethosu_0/npu_active/ --
		time_frames ethosu-mon stat --
		time_frames ethosu-mon record -o data --
	} >all
	awk -v name="$BOARD_NAME, $BOARD_KERNEL" -v pause="$pause" '
		NR == 1 { mean = $1; median = $2; npu = $4; printf "%-22s %6s %9.1f", name, pause, mean / 1000 }
		NR > 1 { printf "   %6.2f %6.2f", 100 * (($2 - $4 + npu) / median - 1), 100 * (($1 - $4 + npu) / mean - 1) }
		END { print "" }' all
done
