#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# profile's own work changes none of its figures.

here=$(realpath "$(dirname "$0")")
# shellcheck source=stack_common.sh
. "$here/stack_common.sh"

npu-run demo:400us --save demo.tflite
ethosu-mon profile demo.tflite -f json -o profile.json 2>log
before=$(npu-truth mac_active)
npu-run demo.tflite 2>log
check "its second stage leaves the events of the first alone" jq -e \
	".total.events.mac_active / $(($(npu-truth mac_active) - before)) - 1 | fabs < 0.01" profile.json
diag "$(jq -c '.models[0].latency_ms | [.count, .median, .p99, .max]' profile.json)"
check "its checks of the precision delay no frame" \
	jq -e '.models[0].latency_ms | .count > 100 and .p99 < 1.2 * .median' profile.json
tap_done
