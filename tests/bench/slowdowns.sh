#!/bin/sh
# SPDX-License-Identifier: MIT
# Runs on the board, with one CPU. Prints a name and the figures of "latency" for each run.

set -e
cd /tmp
short=$MODELS_DIR/vela3/u65-256/kws_ref_model_vela.tflite
[ -f "$short" ] || short=demo:50us
perf_events=$(printf 'ethosu_0/%s/,' cycle npu_active mac_active axi0_rd_data_beat_received \
	axi1_rd_data_beat_received)

# time_frames NAME 'MODEL FRAMES PAUSE' WRAPPER...
time_frames() {
	name=$1 command="exec latency $2 >times"
	shift 2
	"$@" sh -c "$command" >text 2>log || { cat log >&2 && false; }
	echo "$name $(cat times)"
}

for _ in 1 2 3; do
	time_frames short_alone "$short 5000 0ms" env
	time_frames short_perf "$short 5000 0ms" perf stat -e "${perf_events%,}" --
	time_frames short_stat "$short 5000 0ms" ethosu-mon stat --
	time_frames short_stat_all "$short 5000 0ms" ethosu-mon stat -e all --
	time_frames short_record "$short 5000 0ms" ethosu-mon record -o data --
done
time_frames long_alone 'demo:1ms 500 500us' env
time_frames long_stat 'demo:1ms 500 500us' ethosu-mon stat --
time_frames long_record 'demo:1ms 500 500us' ethosu-mon record -o data --
