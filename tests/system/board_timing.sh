#!/bin/bash
# SPDX-License-Identifier: MIT
# Whole boards take as long as real ones. unit/timing_model.c has all of the hardware's cases.
# Documentation/accuracy.rst says how to make the builds of MobileNet v2 for PUBLISHED_BUILDS.

cd "$(dirname "$0")/../.." || exit
# shellcheck source=../selftests/tap.sh
. tests/selftests/tap.sh

reference=${MODELS_DIR:-/none}/../reference
[[ -e $reference/counts.tsv ]] || skip_all "there is no reference/counts.tsv beside MODELS_DIR"

# cell CASE COLUMN
cell() {
	awk -F'\t' -v name="$1" -v heading="$2" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == heading) column = i }
		$1 == name { print $column }' "$reference/counts.tsv"
}

# check_near NAME ACTUAL EXPECTED PERCENT
check_near() {
	diag "$1: $2, and $3 on the hardware"
	check "$1" awk "BEGIN { exit !(($2 / $3 - 1) ^ 2 <= ($4 / 100) ^ 2) }"
}

# cycles_command CASE
cycles_command() {
	echo "npu-run /share/$(cell "$1" model) --perfmon npu_active | sed -n 's/^npu_active //p'"
}

mapfile -t cycles < <(tests/board/run --board reference --icount --share "$reference" -- \
	"$(cycles_command conv_c200); npu-fault dram-latency 1000; $(cycles_command conv_c200_slow)")
check_near "the reference board" "${cycles[0]}" "$(cell conv_c200 npu_active)" 10
check_near "with twice the latency" "${cycles[1]}" "$(cell conv_c200_slow npu_active)" 10

check_near "a U55 has its feature maps in SRAM there" \
	"$(tests/board/run --board reference --npu u55-256 --icount --share "$reference" -- \
		"$(cycles_command kws_fvp_u55-256)")" "$(cell kws_fvp_u55-256 cycle)" 10

declare -A PUBLISHED_NS=([imx93-nxp]=3480000 [rzg3e]=7940000)
for board in imx93-nxp rzg3e; do
	if [[ -z $PUBLISHED_BUILDS ]]; then
		skip "MobileNet v2 on $board" "PUBLISHED_BUILDS is not set"
		continue
	fi
	check_near "MobileNet v2 on $board" \
		"$(tests/board/run --board "$board" --kernel stock --icount --share "$PUBLISHED_BUILDS/$board" \
			-- 'npu-run /share/*_vela.tflite -n 10 --latency' | awk '/median/ { print $2 }')" \
		"${PUBLISHED_NS[$board]}" 20
done

tap_done
