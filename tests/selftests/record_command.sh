#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# board: --board imx93-nxp --kernel stock --icount
# The shim follows COMMAND whatever that does, and a failure of ours never harms COMMAND.

# shellcheck source=tap.sh
. "$(dirname "$0")/tap.sh"
need_emulator
cd "$(mktemp -d)" || exit
chmod 755 .

# check_captured NAME COMMAND...: COMMAND records three runs of a model that is in no file.
check_captured() {
	name=$1
	shift
	rm -f ethosu.data
	"$@" 2>log
	check_equal "$name" "$(ethosu-mon report -f json 2>&1 |
		jq -r '[.inferences, (.operations | length > 0)] | join(" ")') $(grep -c ld.so log)" "3 true 0"
}

# A copy of the shim stays, since children of COMMAND may still load it.
leftovers() {
	find /tmp /dev/shm /run -maxdepth 1 -name 'ethosu-mon.*' ! -name '*.so'
}

run=$(command -v npu-run)
for node in /dev/accel/* /dev/ethosu0 /dev/npu*; do
	[ ! -c "$node" ] || { stat -c "%a %n" "$node" >>modes && chmod 666 "$node"; }
done
check_captured "COMMAND drops its privileges" ethosu-mon record -- su user -c "$run demo -n 3"

shim=/usr/lib/ethosu-mon/libethosu-mon-preload.so
mv "$shim" hidden.so
check_captured "the program alone is enough" ethosu-mon record -- su user -c "$run demo -n 3"
mv hidden.so "$shim"
xargs -n 2 chmod <modes

# The board's env is linked statically. unit/shim.sh has the case where it is not.
check_match "record says so when the shim is kept out" \
	"$(ethosu-mon record -- env -i "$run" demo 2>&1)" 'linked statically'
npu-run demo -n 100 --gap 10ms &
check_match "attached to a program with no model, it says early that there will be no layers" \
	"$(ethosu-mon record -t 800ms -o attached.data 2>&1 | head -n 1)" 'no layers'
wait
check_match "a limit on file sizes does not kill COMMAND" \
	"$(ethosu-mon record -- sh -c 'ulimit -f 1; npu-run demo; echo status $?' 2>&1)" '^status 0'

mkfifo started finished
ethosu-mon record -o killed.data -- \
	sh -c 'npu-run demo; echo >started; npu-run demo -n 200; echo $? >finished' 2>log &
read -r _ <started
kill -9 $!
check_equal "COMMAND runs on after kill -9" "$(cat finished)" 0
check_equal "and no temporary file is left" "$(leftovers)" ""

mkdir small
mount -t tmpfs -o size=32k none small
check_status "a full disk is an error" 1 ethosu-mon record -I 10us -o small/full.data -- \
	sh -c 'npu-run demo:2ms -n 100 && echo done >after'
check "but COMMAND finishes" test -s after
umount small

rm -f ethosu.data*
ethosu-mon record --warmup 2 -- npu-run demo -n 5 2>log
check_equal "--warmup leaves frames out" "$(ethosu-mon report -f json | jq '.models[0].frames')" 3
cp ethosu.data good.data
ethosu-mon record -- false 2>log
# shellcheck disable=SC2016 # for the inner shell
ethosu-mon record -- sh -c 'npu-run demo; kill -SEGV $$' 2>log
check_match "the recording says how COMMAND ended" "$(ethosu-mon report 2>&1 | tr -s ' \n' ' ')" 'signal 11'
check "two failed runs do not push out a good recording" cmp good.data ethosu.data.old

# No sample is taken while the NPU is idle, so only the recording's end shows how long this took.
if [ "$BOARD_OWNER" = mainline ] && [ -d "${MODELS_DIR-}" ]; then
	model=$MODELS_DIR/older/vela3.7/kws_ref_model_vela.tflite
	ethosu-mon record -t 2s -o hung.data -- sh -c "npu-run $model -n 50; npu-run $model --gap 60s" 2>log
	check_match "a frame that hangs between two jobs fails a budget" \
		"$(ethosu-mon diff --budget 500ms hung.data hung.data 2>&1)" 'had already taken 1\.[0-9]* s'
fi
tap_done
