# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the packaging tests share. Each works in $work, outside the checkout.

set -e
# shellcheck source=../board/lib/all.sh
. "$(dirname "$0")/../board/lib/all.sh"
# shellcheck source=../selftests/tap.sh
. "$TOP/tests/selftests/tap.sh"

need_tools base
need_kernel stock
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# must NAME COMMAND...: a check that the later ones depend on.
must() {
	local failures=$tap_failures
	check "$@"
	((tap_failures == failures)) || tap_done
}

# What a user does first after installing.
MAIN_JOB='set -e
ethosu-mon doctor
ethosu-mon -e npu_active -I 1ms -- npu-run demo -n 3 | grep "^ethosu_pmu_cntr0 : [1-9]"
ethosu-mon stat -f json -- npu-run demo -n 5 --gap 1ms |
	jq -e ".inferences == 5 and .events.npu_active > 0"
npu-run demo --save /tmp/demo.tflite
ethosu-mon profile --inferences 30 -f json /tmp/demo.tflite | jq -e ".operations | length > 1"'

# run_main_job ROOT [COMMAND]: boot with ROOT's product, and run COMMAND after the main job.
run_main_job() {
	MODELS_DIR=/none "$BOARD/run" --icount --timeout 200 --root "$1" -- "$MAIN_JOB"$'\n'"${2-}"
}

clone_checkout() {
	git clone -q "file://$TOP" "$1"
}
