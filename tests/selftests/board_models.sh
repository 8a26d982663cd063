#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u55 --icount
# board: --npu u65 --icount
# board: --npu u85 --icount
# The emulated NPU runs each model made for it, and its figures add up.

# shellcheck source=tap.sh
. "$(dirname "$0")/tap.sh"
need_emulator

near=axi0 far=axi1
[ "$BOARD_NPU" != u85 ] || near=sram far=ext

# The sum of one column of --operations
operations_total() {
	npu-truth --operations | awk -F, -v name="$1" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) column = i; next }
		{ sum += $column }
		END { printf "%.0f\n", sum }'
}

# The owner's perfmon reads the PMU registers; the operations are kept apart from them.
for model in demo "${MODELS_DIR:-/none}"/*/"$BOARD_NPU"-256*/*.tflite; do
	[ "$model" = demo ] || [ -e "$model" ] || { skip "real models run" "no MODELS_DIR" && break; }
	npu-truth --reset
	counted=$(npu-run "$model" -n 2 --perfmon \
		"npu_active,mac_active,${near}_rd_data_beat_received,${far}_rd_data_beat_received" |
		head -n 4 | cut -d ' ' -f 2 | xargs)
	check_equal "the operations of ${model#"${MODELS_DIR-}"/} add up to the PMU's counts" \
		"$(for column in cycles mac_active own_port0_read port1_read; do
			operations_total "$column"
		done | xargs)" "$counted"
done

# shellcheck disable=SC2046
set -- $(npu-truth cycle npu_active npu_idle mac_active mac_stalled_by_acc mac_stalled_by_ib \
	wd_active wd_stalled)
check_equal "active and idle cycles add up to all cycles" $(($2 + $3)) "$1"
check "the MAC array works or stalls for no longer than jobs run" test $(($4 + $5 + $6)) -lt "$2"
check "so does the weight decoder" test $(($7 + $8)) -lt "$2"

demo_cycles() {
	npu-run demo --perfmon npu_active | awk '$1 == "npu_active" { print $2 }'
}

usual=$(demo_cycles)
check "two runs differ by jitter" test "$(demo_cycles)" -ne "$usual"
npu-fault slow-port 1 8
check "slow memory slows a job" test "$(demo_cycles)" -gt $((usual * 3 / 2))
npu-fault slow-port 1 1

hz=$(npu-truth clock_hz)
npu-fault clock $((hz / 4))
check "a slow clock slows a job" test \
	"$(npu-run demo -n 3 --latency | awk '/median/ { print $2 }')" -gt $((usual * 3000000000 / hz))
npu-fault clock "$hz"

tap_done
