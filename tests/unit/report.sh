#!/bin/bash
# SPDX-License-Identifier: MIT
# report and diff on a host with no NPU. version1.data must open in every later release.

# shellcheck source=../selftests/tap.sh
. "$(dirname "$0")/../selftests/tap.sh"
data=$(realpath "$(dirname "$0")/data")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch" || exit
cp "$data/version1.data" ethosu.data

# field FILTER [OPTION...]
field() {
	ethosu-mon report -f json "${@:2}" | jq -c "$1"
}

# refused NAME REGEX ARGUMENT...
refused() {
	local output status=0
	output=$(ethosu-mon "${@:3}" 2>&1) || status=$?
	check_match "$1" "$status $output" "^[12] ethosu-mon: .*$2"
}

widest() {
	jq -Rs 'split("\n") | map(explode | map(if . >= 4352 then 2 else 1 end) | add) | max'
}

check_equal "a version 1 recording says what it is of" \
	"$(field '[.model, .npu.product, .npu.macs_per_cycle, .npu.clock_hz, .inferences, .cut_short]')" \
	'["demo.tflite","u65",256,1000000000,200,false]'
check_equal "it has its layers" "$(field '.layers | map([.operator, .name, .estimate_cycles])')" \
	'[["Conv2DBias","stem/Relu;stem/Conv2D",6000],["SeparableBlock","block",30000],'`
	`'["Add","residual, first",4000],["MaxPool","pool",6500],["Conv2DBias","head",1500]]'
check_equal "interleaved operations go to their layers" "$(field '.operations | map(.layer)')" \
	'[0,1,1,1,1,2,3,4,3]'
# From npu-truth, when it was recorded.
check_equal "its shares are those that the NPU had" \
	"$(field '[.layers, [0.127, 0.6126, 0.0917, 0.1335, 0.0352]] | transpose | all(.[0].share - .[1] | fabs < 0.005)')" true
check_equal "its cycles too" "$(field '.total.cycles | round')" 55099

check_equal "--top sorts by time" "$(field '.layers | map(.index)' --top 2)" '[1,3]'
check_equal "--sort ignores case" "$(field '.layers | map(.index)' --sort NAME)" '[1,4,3,2,0]'
check_equal "--layer takes a number" "$(field '.operations | map(.offset)' --layer 3)" '[1620,2032]'
check_equal "--layer takes part of a name" "$(field '.layers | map(.index)' -l Residual)" '[2]'
check_equal "--no-names labels by decoding" "$(field '.layers[4:7] | map(.operator)' --no-names)" \
	'["conv","add","max_pool"]'
check_match "and names Vela's flags" "$(field .notes --no-names)" 'enable-debug-db --verbose-performance'
check_equal "stdin is read" "$(field .inferences - <ethosu.data)" 200
check_equal "a CSV has a row for each operation" \
	"$(ethosu-mon report -f csv --operations 2>log | wc -l)" 10

check_equal "the table's second line starts the verdict" "$(ethosu-mon report | sed -n '2s/\..*//p')" \
	"$(field .verdict.text | sed 's/^"//; s/\..*//')"
check_equal "--sort takes the key of any figure" "$(field '.layers | map(.macs) | . == (sort | reverse)' -s macs)" true
check_match "and then shows its column" "$(ethosu-mon report -s macs)" '^  # +Operator .* MACs '
check_equal "JSON and CSV have the same figures" "$(ethosu-mon report -f csv 2>log | head -n 1 |
	jq -Rc --argjson keys "$(field '.total | keys')" '$keys - split(",")')" '["events"]'
check_equal "the coarse keys of the bound are gone" "$(field '[.. | objects | .bound, .npu_bound | values]')" '[]'
check_equal "--sort mac puts layers that multiply first" \
	"$(field '.layers | map(.index) | .[3:]' --sort mac)" '[2,3]'
check_equal "operators are added up by type" \
	"$(field '[(.operators | map([.operator, .layers])[:2]), (.operators | map(.share) | add * 1000 | round)]')" \
	'[[["SeparableBlock",1],["Conv2DBias",2]],1000]'
check_equal "the layers' bytes add up to what was counted" \
	"$(field '(.layers | map(.port0_bytes + .port1_bytes) | add) / (.total | .port0_bytes + .port1_bytes) * 100 | round')" 100
check_equal "an uncertain time is marked in JSON" "$(field '.layers | map(any(.uncertain[]; . == "time"))')" \
	'[false,false,false,false,true]'
check_match "in CSV" "$(ethosu-mon report -f csv 2>log)" '^4,.*,time utilisation'
check_match "and in the table" "$(ethosu-mon report)" '^  4 .* ~1\.[0-9] '

advice=$(field '.advice[0].id' | tr -d '"')
check_equal "the advice names its layers" "$(field '.advice | map([.id, .layers])')" '[["operator",[1]]]'
title=$(field '.advice[0].title' | tr -d '"')
check_match "it follows the verdict in the table" "$(ethosu-mon report | grep -A 1 '^Advice')" "^- $title"
check_match "a CSV has it on its layer" "$(ethosu-mon report -f csv 2>log)" "^1,.*,$advice: "
check_match "and on stderr" "$(cat log)" "^- $title"

head -c 9000 ethosu.data >cut.data
check_equal "a few frames give no verdict, and say how many more will" \
	"$(field '.verdict | [.npu_limited_by, .limited_by, .costliest, .frames_needed > 0]' cut.data 2>log)" \
	'[null,null,[],true]'
check_match "the table starts with the cut" "$(ethosu-mon report cut.data 2>log | head -n 1)" '^! .*cut short'
for format in markdown html json trace csv; do
	check_match "$format tells of it" "$(ethosu-mon report -f "$format" cut.data 2>log)" 'cut.short'
done
check_status "and fails --strict" 3 ethosu-mon report --strict cut.data

expected=$(field .layers --debug-db "$data/demo_debug.xml")
# same_layers NAME DATABASE_EDIT CSV_EDIT
same_layers() {
	sed -E "$2" "$data/demo_debug.xml" >saved_debug.xml
	sed -E "$3" "$data/demo_per-layer.csv" >saved_per-layer.csv
	check_equal "$1" "$(field .layers --debug-db saved_debug.xml)" "$expected"
}
swap='s/^([^,<]*),([^,]*),/\2,\1,/'
same_layers "CRLF changes nothing" 's/$/\r/' 's/$/\r/'
same_layers "nor a BOM" '1s/^/\xef\xbb\xbf/' "$swap; 1s/^/\xef\xbb\xbf/"
same_layers "nor the order of columns" \
	"/<!--/b; $swap"'; s/\[("[a-z]*"),("[a-z_]*"),/[\2,\1,/' "$swap"
same_layers "nor case, spaces, a title or empty rows" 's/"operator"/ "Operator" /; G' \
	'1s/.*/Layers\n\U&/; s/$/\n,,,,,,/'

sed 's/^496,/500,/' "$data/demo_debug.xml" >other_debug.xml
refused "a database of another model is refused" 'does not match demo.tflite' report --debug-db other_debug.xml
sed '/^ADD/d' "$data/demo_per-layer.csv" >other.csv
refused "and a CSV" 'other.csv does not match' report --debug-db "$data/demo_debug.xml" --per-layer other.csv
sed 's/14000.0/"14,000"/' "$data/demo_per-layer.csv" >other.csv
refused "an ambiguous number is named" "row 2 .* '14,000' for 'Op Cycles'" \
	report --debug-db "$data/demo_debug.xml" --per-layer other.csv
head -c 700 "$data/demo_debug.xml" >other_debug.xml
refused "a cut database is refused" 'not a whole debug database' report --debug-db other_debug.xml
refused "an endless one too" 'over the limit of 64 MiB' report --debug-db /dev/zero
refused "an endless recording too" 'neither a recording nor' report /dev/zero
refused "an unknown layer is refused" 'numbered 0 to 4' report --layer 5
refused "the input is not overwritten" 'would destroy' report -o ./ethosu.data
refused "nor a CSV of Vela's" 'would destroy' \
	report --debug-db saved_debug.xml --per-layer saved_per-layer.csv -f csv -o saved_per-layer.csv
echo earlier >trace.json
refused "a trace of a pipe is refused" 'read twice' report -f trace -o trace.json <(cat ethosu.data)
check_equal "and leaves the earlier trace" "$(cat trace.json)" earlier
refused "a gate needs its percent sign" 'such as 5%' diff --fail-above 0.05 ethosu.data ethosu.data
check "a recording passes a gate against itself" ethosu-mon diff --fail-above 0% ethosu.data ethosu.data

hostile() {
	ethosu-mon report --debug-db "$data/hostile_debug.xml" "$@" 2>log
}
markup='</title></script><img src=x onerror="alert(1)">&amp;'
check_equal "a fused operator is named on its host" "$(hostile -f json | jq -r '.layers[2].fused')" Sigmoid
check_equal "JSON keeps a name as it is" "$(hostile -f json | jq -r '.layers[1].name')" "$markup"
check_equal "so does the trace" \
	"$(hostile -f trace | jq -r 'first(.traceEvents[] | select(.name == "#1 <img src=x>")).args.name')" "$markup"
check_match "a spreadsheet gets no formula" "$(hostile -f csv)" "^0,'@SUM\(A1\),\"'=HYPERLINK"
check_equal "and no extra row" "$(hostile -f csv | wc -l)" 4
check_equal "the page gets no element" "$(hostile -f html | grep -o -e '<img' -e '</script' -e ' src="')" '</script'
check_equal "the page loads nothing" "$(hostile -f html | grep -c -E 'https?:|url\(|<link')" 0
check_equal "a terminal gets no control character" \
	"$(hostile --layer 2 | LC_ALL=C grep -c -P '[\x00-\x1f]|\xc2\x9b|\xe2\x80\xae')" 0
check "the table fits 100 columns" test "$(hostile --operations | widest)" -le 100
check "and so does diff's" test "$(ethosu-mon diff ethosu.data ethosu.data | widest)" -le 100

# count NAME OPTION...: of the trace's events.
count() {
	ethosu-mon report -f trace "${@:2}" 2>log | jq --arg name "$1" '[.traceEvents[] | select(.name == $name)] | length'
}

ethosu-mon report -f trace -o trace.json 2>log
check_equal "the trace has every job and every frame" "$(count 'stream 0') $(count frame)" '200 200'
check_equal "and counters" "$(jq 'any(.traceEvents[]; .ph == "C" and .args.value > 0)' trace.json)" true
check_equal "its times are those of the system's clock" \
	"$(jq '.metadata.start_ns as $start | $start > 0 and all(.traceEvents[].ts | values; . * 1000 >= $start)' trace.json)" true
check_equal "its slices nest, as Perfetto needs" "$(jq -f "$data/../../selftests/slices_nest.jq" trace.json)" true
middle=$(jq -r '.metadata.start_ns as $start | [.traceEvents[] | select(.name == "frame")][150]
	| "\(.ts * 1000 - $start | round)ns"' trace.json)
check_equal "--to and --from choose a stretch" "$(count frame --to "$middle") $(count frame --from "$middle")" '150 50'
refused "they are for a trace alone" 'only for -f trace' report --from 1ms

check_equal "Model Explorer gets each layer's microseconds, by its tensor" \
	"$(ethosu-mon report -f model-explorer 2>log | jq -c '[(.results.block.value | round), .gradient[].stop]')" '[34,0,1]'
check_equal "and so does Netron" "$(ethosu-mon report -f netron 2>log | jq -c '[.signature,
	(.metrics[] | select(.target == "block" and .name == "time_us") | .kind, (.value | round))]')" \
	'["netron:attachment","value",34]'
refused "neither works without names" 'no layer can be placed' report -f netron --no-names
tap_done
