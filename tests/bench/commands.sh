#!/bin/sh
# SPDX-License-Identifier: MIT
# Runs on the board, with 1 ns per instruction: what each command that measures costs by itself,
# beside a program that runs short jobs with no pause.

set -e
cd /tmp
FEW=20
MANY=4020

run() {
	cost output "$@" 2>log || { cat log >&2 && false; }
}

# row ARGUMENT...: the start-up, and from a longer run the cost of each job and the memory.
row() {
	few=$(run ethosu-mon "$@" --inferences "$FEW")
	many=$(run ethosu-mon "$@" --inferences "$MANY")
	echo "$few $many" | awk -v name="$*" -v jobs=$((MANY - FEW)) \
		'{ printf "%-44s %9.1f %9.1f %9.1f\n", name, $1, 1000 * ($3 - $1) / jobs, $4 }'
	rm -f output data*
}

once() {
	run "$@" | awk -v name="$*" '{ printf "%-44.44s %9.1f %9s %9.1f\n", name, $1, "", $2 }'
}

echo "Emulated. A microsecond is 1,000 instructions."
printf '%-44s %9s %9s %9s\n' '' 'CPU ms' 'us a job' MB
npu-run demo:50us --save net.tflite
once ethosu-mon list
once ethosu-mon doctor
npu-run demo:1ms --save long.tflite
once ethosu-mon profile long.tflite

npu-run net.tflite -n 100000000 &
for format in text csv json frames prometheus; do
	row stat -f "$format"
done
row stat -x,
row stat -e all
row record -o data
row record -o data --last 1s --deadline 1s
for format in text csv json eventrecorder; do
	row --per-inference -I 1h -f "$format"
done
once ethosu-mon top -I 100ms -n 3
once /examples/monitor_callback
kill $!
