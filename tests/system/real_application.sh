#!/bin/bash
# SPDX-License-Identifier: MIT
# tier: extra
# Reports on TensorFlow Lite with Mesa agree with what those programs say themselves.
# TFLITE_MODELS names some of Mesa's models, or "all". The host judges, as it is quicker.

cd "$(dirname "$0")/../.." || exit
# shellcheck source=../selftests/tap.sh
. tests/selftests/tap.sh

models=${TFLITE_MODELS:-ad_large_int8.tflite movenet_single_pose_lightning_ptq.tflite \
ssdlite_mobiledet_coco_qat_postprocess.tflite}
out=build/board/real-application

jq() {
	tests/board/in-tools jq "$@"
}

# holds NAME FILE CONDITION
holds() {
	if [[ -s $2 ]] && jq -e "$3" "$2" >/dev/null; then
		pass "$1"
	else
		fail "$1" "false: $3" "$(jq -c . "$2" | cut -c1-4000)"
	fi
}

# near_own_median NS FILE [N]: the condition that it is within 1% of tflite-run's, for its Nth model.
near_own_median() {
	echo "$1 / $(awk '$1 == "latency_median_ns" { print $2 }' "$2" | sed -n "${3-1}p") - 1 | fabs < 0.01"
}

judge() {
	local name=${1##*/}
	ethosu-mon report -f json "$1.data" >"$1.json" 2>"$1.log"
	ethosu-mon report -f frames "$1.data" >"$1.csv" 2>>"$1.log"
	jq --rawfile verbose "$1.verbose" --rawfile frames "$1.csv" \
		-f tests/system/real_application.jq "$1.json" >"$1.result"
	diag "$name: $(jq -r '"\(.named) of \(.operations) operations named, \(.wrong) wrongly; " +
		"\(.our_cpu | length) CPU operators; median \(.median_ns | round) ns; " +
		"of \(.cpu_ns | round) ns on the CPU, \(.operators_ns | round) in operators and " +
		"\(.delegate_ns | round) in the delegate"' "$1.result")"
	holds "$name: record finds the model, and its frames" "$1.result" \
		".models == [{name: \"${name%.newest}.tflite\", frames: $(<"$1.frames"), jobs_per_frame: .jobs}]"
	holds "$name: the median frame is within 1% of the application's" "$1.result" \
		"$(near_own_median .median_ns "$1.latency")"
	if [[ $name == *.newest ]]; then
		holds "$name: most convolutions are named, and none wrongly" "$1.result" \
			'.named_convolutions > .convolutions / 2 and .wrong_convolutions == 0'
		holds "$name: the CPU operators are those that Mesa lists, or are not known" "$1.result" \
			'.our_cpu == .mesa_cpu or .our_cpu == []'
		return
	fi
	holds "$name: 95% of operations are named, and none wrongly" "$1.result" \
		'.operations > 0 and .found == .operations and .named >= 0.95 * .operations and .wrong == 0'
	holds "$name: the CPU operators are those that Mesa lists" "$1.result" '.our_cpu == .mesa_cpu'
	holds "$name: its CPU operators and the delegate explain 95% of the CPU's time" "$1.result" \
		'(.outside_delegate_ns - .operators_ns) / .cpu_ns | fabs < 0.05'
}

rm -rf "$out"
mkdir -p "$out"
check "the board runs the application" env MODELS_DIR=/none tests/board/run --icount --timeout 0 \
	--with tflite --share "$out" -- "set -e -- $models"$'\n'"$(<tests/system/real_application.guest)"

for recording in "$out"/*.data; do
	judge "${recording%.data}"
done

number=0
for name in ad_large mobilenet_v2; do
	model="[.models[] | select(.name | startswith(\"$name\"))]"
	holds "$name keeps its frames and its median, beside another thread" "$out/threads.json" \
		"$model | map([.frames, .jobs_per_frame]) == [[31, 1]] and
		($(near_own_median '.[0].latency_ms.median * 1e6' "$out/threads.latency" $((++number))))"
done

application='(.models[] | select(.comm == "tflite-run"))'
holds "stat sees 400 frames beside another process" "$out/late.json" "[$application.frames] == [400]"
holds "with the application's median" "$out/late.json" \
	"$(near_own_median "$application.latency_ms.median * 1e6" "$out/late.latency")"
holds "and names the process that delayed one of them" "$out/late.json" \
	'first(.slowest[] | select(.comm == "tflite-run")) | .behind == "npu-run" and .queued_ms > 20'
tap_done
