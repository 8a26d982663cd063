#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# profile reports no time that it has caused itself.

here=$(realpath "$(dirname "$0")")
# shellcheck source=stack_common.sh
. "$here/stack_common.sh"

npu-run demo:400us --save demo.tflite
ethosu-mon profile demo.tflite -f json -o profile.json 2>log
diag "$(jq -c '.models[0].latency_ms | [.count, .median, .p99, .max]' profile.json)"
check "its checks of the precision delay no frame" \
	jq -e '.models[0].latency_ms | .count > 100 and .p99 < 1.2 * .median' profile.json
tap_done
