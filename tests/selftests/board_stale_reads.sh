#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u85 --icount
# Arm's FPGA sometimes answers a register read during a job with the value of the read before.
# No total and no layer may go wrong through that.

here=$(realpath "$(dirname "$0")")
# shellcheck source=mon_common.sh
. "$here/mon_common.sh"
need_emulator

events="npu_active mac_active ao_active sram_rd_data_beat_received"
list=$(echo "$events" | tr ' ' ,)
npu-run demo:500us --save demo.tflite
stale_before=$(npu-truth stale_reads)
npu-fault stale-reads 50

# shellcheck disable=SC2086 # a list of names
mark $events
perf stat -x, -o counts -I 1 -e "$(echo "$list" | sed 's|[a-z_]\+|ethosu_0/&/|g')" \
	-- npu-run demo.tflite -n 100 >/dev/null
check_equal "the intervals of perf stat add up to the truth" \
	"$(for event in $events; do
		awk -F, -v name="ethosu_0/$event/" '$4 == name { sum += $2 } END { printf "%.0f\n", sum }' counts
	done | xargs)" "$(truth)"

# shellcheck disable=SC2086
mark $events
mon --strict -e "$list" -I 100us -- npu-run demo.tflite -n 100
check_exit "sampling has no gap" 0
check_equal "the last sample equals the truth" "$(last_sample 4)" "$(truth)"

# shellcheck disable=SC2086
mark $events
mon stat -e "$list" -f json -- npu-run demo.tflite -n 100
check_json "stat equals the truth" "
	(.events | [.$(echo "$list" | sed 's/,/, ./g')] | join(\" \")) == \"$(truth)\" and
	.inferences == 100 and .gaps == 0"

npu-truth --reset
ethosu-mon profile demo.tflite -f json -o profile.json 2>log || diag "$(cat log)"
npu-truth --operations >truth.csv
jq -c --rawfile truth truth.csv -f "$here/profile_accuracy.jq" profile.json >errors.json
diag "$(cat errors.json)"
check "each layer's share is within a point" jq -e '.share_error < 1' errors.json
check "and its bytes are within 5%" \
	jq -e '.counted_layers == .main_layers and .bytes_error < 5' errors.json

npu-fault stale-reads 0
check "reads were stale" test $(($(npu-truth stale_reads) - stale_before)) -gt 100

tap_done
