#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# board: --board imx93-nxp --kernel stock --icount
# The gate on recordings of real runs: it fails a regression, and when it lacks the evidence.
# shellcheck disable=SC2016 # for the inner shells

# shellcheck source=tap.sh
. "$(dirname "$0")/tap.sh"
need_emulator
cd "$(mktemp -d)" || exit

# record FILE ARGUMENT...
record() {
	ethosu-mon record -o "$@" >log 2>&1
}

# fails NAME REGEX A B
fails() {
	ethosu-mon diff --fail-above 5% "$3" "$4" >out 2>&1
	check_match "$1" "status $? $(tr -s '\n ' ' ' <out)" "^status 3 .*$2"
}

frames="npu-run demo:300us -n 30 --gap 300us"

# shellcheck disable=SC2086 # a command
record first.data --warmup 1 -- $frames
record good.data --warmup 1 -- sh -c "$frames"
check "the board's first frames pass after a warm-up" ethosu-mon diff --fail-above 5% good.data first.data

record crashed.data -- sh -c "$frames"'; kill -SEGV $$'
fails "a crash" 'a signal killed' good.data crashed.data
record killed.data -- sh -c "$frames"'; sleep 2; kill -9 $PPID'
fails "a recorder that was killed" 'cut short' good.data killed.data
record unrelated.data -- npu-run demo:5ms -n 10
fails "an unrelated model" '(does not have this model|different models|nothing shows)' good.data unrelated.data
[ "$BOARD_OWNER" != firmware ] || tap_done

# shellcheck disable=SC2086
record clock.data --clock 999MHz -- $frames
check "999 MHz passes against 1 GHz" ethosu-mon diff --fail-above 5% good.data clock.data
record full.data --max-size 20K -- npu-run demo:300us -n 100000 --gap 300us
fails "--max-size" 'ended at --max-size' good.data full.data
record lost.data -I 10us -- sh -c 'kill -STOP $PPID; npu-run demo:300us -n 3000; kill -CONT $PPID'
fails "lost records" 'has lost records' good.data lost.data

record mostly-long.data -- sh -c 'npu-run demo:300us -n 10; npu-run demo:5ms -n 30'
npu-fault slow-port 1 12
record mostly-short.data -- sh -c 'npu-run demo:300us -n 200; npu-run demo:5ms -n 5'
npu-fault slow-port 1 1
fails "two slower models, though the mean frame is shorter" 'more NPU cycles.*more NPU cycles' mostly-long.data mostly-short.data
tap_done
