#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# board: --board imx93-nxp --kernel stock --icount
# record --last keeps a stretch in memory, and writes it when something goes wrong.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator

npu-run demo:500us --save net.tflite
usual='npu-run net.tflite -n 200 --gap 2ms --marks'
late='npu-run net.tflite --marks --stage 20ms'

# shellcheck disable=SC2086 # a command and its options
mon record --last 100ms --deadline 10ms -o calm -- $usual
check_equal "with no miss, no file is written" "$status $(echo calm*)" "0 calm*"

mon record --last 100ms --deadline 10ms -o late -- sh -c "$usual; $late; $usual; $late"
check_equal "each miss writes a file that only its owner can read" \
	"$status $(stat -c '%n %a' late* | xargs)" "0 late.1 600 late.2 600"
for file in late.1 late.2; do
	ethosu-mon report -f json --deadline 10ms "$file" >out 2>err
	check_json "$file has the late frame, the stretch before it, and the model" '
		([.models[].missed_deadlines] | add) == 1 and .model == "net.tflite" and
		([.models[].frames] | add | . > 20 and . < 120)'
done

mon record --last 100ms --deadline 1us --max-files 100 -t 500ms -o often -- \
	npu-run net.tflite -n 100000
count=$(find . -name 'often.*' | wc -l)
check "a file is written at most twice in a stretch ($count)" test "$count" -ge 5 -a "$count" -le 12

cp late.1 first
mon record --last 20ms --deadline 1us --max-files 3 -t 200ms -o late -- npu-run net.tflite -n 100000
check_exit "the number of files is limited" 0 'nothing more is saved'
check_equal "with those of an earlier run, which stay" "$(echo late*) $(cmp first late.1)" \
	"late.1 late.2 late.3 "
mon record --last 20ms --max-files 3 -o late -- echo runs
check_exit "with no room for a file, it says so at once" 0 'nothing more is saved'
check_match "and COMMAND still runs" "$(cat out)" runs

# shellcheck disable=SC2016 # for the inner shell
mon record --last 1s -o asked -- sh -c "$usual"'; kill -USR2 $PPID; sleep 0.5; ls asked.1'
check_equal "a signal writes a file at once" \
	"$status $(ethosu-mon report -f json asked.1 | jq '.models[0].frames')" "0 200"

# shellcheck disable=SC2016
mon record --last 50ms -I 20us -o long -- sh -c 'npu-run demo:5ms -n 100000 &
	for _ in 1 2 3; do sleep 0.6; awk "/VmHWM/ { print \$2 }" /proc/$PPID/status >>memory; done
	kill $!'
# shellcheck disable=SC2016 # for awk
check "memory does not grow" awk '{ kb[NR] = $1; print } END { exit NR != 3 || kb[3] > kb[2] + 150 }' memory

mon record --last 1s -o - -- true
check_exit "a pipe is refused" 2 'must name a file'

tap_done
