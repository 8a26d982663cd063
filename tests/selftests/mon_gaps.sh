#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# Each gap reaches the user with its cause, and counting goes on after it.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator

reset='npu-run demo; npu-fault reset; sleep 0.02; npu-run demo'
mon --strict -f csv -I 5ms -- sh -c "$reset"
check_exit "a reset is warned of, and fails --strict" 3 'warning: gap \(reset\)'
check_match "csv names it" "$(cat out)" '^[0-9]+,[0-9]+,[0-9]*,[0-9]*,1,reset,'

mon -f json -I 5ms -- sh -c "$reset"
check_exit "without --strict it is no failure" 0
check "json names it" jq -se '.[0].gaps == 0 and any(.gap == "reset") and .[-1].gaps == 1' out

mon stat -f json -- sh -c 'npu-fault steal; npu-run demo -n 2; npu-fault release'
check_json "counts that somebody else held are null, not 0" '
	.events.mac_active == null and .quality.mac_active == "not_counted" and .gaps > 0 and
	.per_inference.mac_active.count == 0 and any(.notes[]; test("somebody else was using the counters"))'

mon stat -f json -- sh -c \
	'npu-run demo; npu-fault steal; npu-run demo; npu-fault release; sleep 0.5; npu-run demo'
check_json "only inferences clear of a gap are in the statistics" '
	.inferences == 3 and .quality.mac_active == "incomplete" and
	(.per_inference.mac_active | .count == 2 and .min == .max and .min > 0)'

second_frame='npu-run demo -n 3 --gap 100ms & sleep 0.05; npu-fault reset; wait'
mon stat -f json --strict --keep-awake --warmup 2 -- sh -c "$second_frame"
check_exit "a gap during warm-up does not fail --strict" 0 'warning: gap \(reset\)'
check_json "as the results have none" '.gaps == 0 and .inferences == 1'
mon stat --strict --keep-awake --warmup 1 -- sh -c "$second_frame"
check_exit "one after it does" 3

mon stat -f json --warmup 5 -- npu-run demo -n 2
check_json "a warm-up that takes every inference is explained" '
	.warmup_inferences == 2 and any(.notes[]; . == "No job ran after the warm-up.")'

mon stat -f json -- sh -c 'npu-run demo; npu-fault hang; npu-run demo; sleep 0.1; npu-run demo'
check_json "an inference that hung is set apart" '
	.inferences == 3 and .failed_inferences == 1 and .times.elapsed_ms.max < 2'

cat >rebind <<-END
	driver=$(realpath "$PMU"/device/driver)
	device=$(basename "$(realpath "$PMU"/device)")
	echo \$device >\$driver/unbind && sleep 0.02 && echo \$device >\$driver/bind && sleep 0.3
END

mark npu_active
mon -e npu_active -I 10ms -- sh -c 'npu-run demo; sleep 0.02; sh rebind; npu-run demo'
check_exit "an owner that goes away is warned of" 0 'warning: gap \(absent\)'
check_equal "and counting resumes with its return" "$(last_sample 1)" "$(truth)"

# Takes away the CPU that the events are on.
cat >replug <<-END
	online=/sys/devices/system/cpu/cpu\$(cat $PMU/cpumask)/online
	echo 0 >\$online && echo 1 >\$online && sleep 0.3
END

mark npu_active
mon -e npu_active -I 10ms -- sh -c 'npu-run demo; sh replug; npu-run demo'
check_exit "hotplug is warned of" 0 'warning: gap \(hotplug\)'
check_equal "and sampling goes on" "$(last_sample 1)" "$(truth)"

mon stat -f json -e all -- sh -c 'npu-run demo; sh replug; npu-run demo -n 60'
check_json "after hotplug every group still gets its turn" '
	.gap_causes == ["hotplug"] and ([.per_inference[].count] | min) > 0 and
	.per_inference.npu_active.count == 61'
check_json "but inferences may have gone unseen" '
	[.quality | .inferences_per_s, .mac_active] == ["incomplete", "incomplete"]'

tap_done
