#!/bin/sh
# SPDX-License-Identifier: MIT
# top's plain lines agree with the device.
# board: --npu u65 --icount
# board: --npu u85 --icount
# board: --kernel notrace --icount
# board: --owner direct --icount

# shellcheck source=tap.sh
. "$(dirname "$0")/tap.sh"
need_emulator
cd "$(mktemp -d)" || exit

case $BOARD_NPU in
u85) beats=ext_rd_data_beat_received ;;
*) beats=axi1_rd_data_beat_received ;;
esac

# adds_up NAME COLUMN SCALE TRUTH PERCENT: over all intervals, each of 50 ms.
adds_up() {
	# shellcheck disable=SC2016 # awk's
	check "$1" awk -v column="$2" -v scale="$3" -v truth="$4" -v percent="$5" '
		NR > 1 { sub("~", "", $column); sum += $column * scale * 0.05 }
		END { print sum, truth; error = 100 * (sum / truth - 1); exit error > percent || -error > percent }' lines
}

npu-run demo >/dev/null
active=$(npu-truth npu_active) read=$(npu-truth "$beats")
ethosu-mon top --clock 1GHz -I 50ms -n 6 -o lines -- \
	sh -c 'npu-run demo -n 100 --gap 1ms; exec sleep 10' >/dev/null
check_equal "-n ends it, after a header and 6 lines" "$? $(wc -l <lines)" "0 7"
adds_up "the load is the device's" 2 10000000 $(($(npu-truth npu_active) - active)) 1
adds_up "every inference is counted" 3 1 100 1
# takes_job_time NAME MS: a polled job can seem two polls longer than it is.
takes_job_time() {
	check "$1" awk -v ms="${2#\~}" -v least="$job_us" \
		'BEGIN { print ms, least; exit !(ms * 1000 > 0.9 * least && ms * 1000 < least + 250) }'
}

job_us=$((($(npu-truth npu_active) - active) / 100000))
takes_job_time "a job's time is the device's" "$(awk 'NR == 3 { print $4 }' lines)"
check_match "an idle NPU shows no load" "$(tail -n 1 lines)" '^[0-9:]+ +0\.0 +0\.0 +- +- '

adds_up "the bandwidth is the device's" 8 1000000 $((16 * ($(npu-truth "$beats") - read))) 3

if [ "$BOARD_OWNER" = mainline ]; then
	name=$(printf 'a\033[2Jb')
	cp "$(command -v npu-run)" "$name"
	"./$name" demo -n 100 --gap 2ms >/dev/null &
	npu-run demo -n 100 --gap 2ms >/dev/null &
	lines=$(ethosu-mon top -I 100ms -n 1)
	check_match "it names a process" "$lines" " npu-run\[$!\]"
	check_match "and another, whose name stays text" "$lines" ' a\\x1[bB]\[2Jb\['
	wait
fi

if [ "$BOARD_NPU $BOARD_KERNEL $BOARD_OWNER" = "u65 stock mainline" ]; then
	check_match "a gap is shown" "$(ethosu-mon top --keep-awake -I 50ms -- npu-fault reset 2>&1)" ' reset$'
	ethosu-mon top -I 1h -o lines -- \
		sh -c 'npu-fault clock 250000000; npu-run demo -n 10; npu-fault clock 1000000000' >/dev/null
	# shellcheck disable=SC2016 # awk's
	check "the load follows a change of clock rate" awk '
		END { print; ratio = $2 / ($3 * $4 / 10); exit !(ratio > 0.9 && ratio < 1.02) }' lines
	ethosu-mon top -I 1h -o lines -- \
		sh -c 'npu-run demo -n 5; npu-fault hang; npu-run demo -n 5 --keep-going' >/dev/null 2>&1
	takes_job_time "a job that hangs is not in the latency" "$(awk 'END { print $5 }' lines)"
	check_equal "a closed pipe ends it" "$(ethosu-mon top -I 10ms | head -n 2 | wc -l)" 2
	check_status "too short an interval is refused" 2 ethosu-mon top -I 1ms
fi
tap_done
