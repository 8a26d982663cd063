#!/bin/bash
# SPDX-License-Identifier: MIT
# bash completion offers what the program accepts.

# shellcheck source=../selftests/tap.sh
. "$(dirname "$0")/../selftests/tap.sh"
# shellcheck source=../../tools/completion.bash
. "$(dirname "$0")/../../tools/completion.bash"

# offers WORD...: what Tab offers for the last word.
offers() {
	COMP_WORDS=(ethosu-mon "$@")
	COMP_CWORD=$#
	_ethosu_mon ethosu-mon "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

check_equal "a subcommand" "$(offers doc)" doctor
check_equal "a subcommand after help" "$(offers help to)" top
check_equal "an option of the default command" "$(offers --dur)" --duration
check_equal "an option of one subcommand" "$(offers top --ba)" --batch
check_equal "which others do not get" "$(offers doctor --ba)" ""
check_equal "an option with a digit" "$(offers diff --fail-p)" --fail-p99-above
check_equal "a user" "$(offers stat --user roo)" root
check_equal "a format" "$(offers stat -f open)" openmetrics
check_equal "a format after =" "$(offers stat --format = js)" json
check_equal "an event" "$(offers -e npu_a)" npu_active
check_equal "an event after a comma" "$(offers stat -e cycle,npu_i)" cycle,npu_idle
check_match "a preset" "$(offers stat --events mem)" '\<memory\>'
check_match "with no NPU, the events of U85 too" "$(offers -e sram_rd_d)" sram_rd_data_beat_received
check_equal "only the events of -d" "$(offers list -d u55 sram_rd_d)" ""
check_match "a command after --" "$(offers stat -- ethosu-m)" '\<ethosu-mon\>'
check_equal "not our options after that" "$(offers stat -- ls --dur)" ""
check_equal "files are left to bash" "$(offers stat -o '')" ""
tap_done
