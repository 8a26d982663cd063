#!/bin/sh
# SPDX-License-Identifier: MIT
# What ethosu-mon does before it counts anything, on a folder laid out like a PMU's.

# shellcheck source=../selftests/tap.sh
. "$(dirname "$0")/../selftests/tap.sh"

scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
npu=$scratch/ethosu_0
mkdir -p "$npu/caps"
for attribute in owner=mainline state=unused boundaries=exact type=999999 cpumask=0 \
	caps/product=u65 caps/counters=4 caps/macs_per_cycle=256 caps/bytes_per_beat=16 \
	caps/clock_hz=0 caps/id=0x10066001 caps/config=0x10003008 caps/sampler_version=1 caps/sram_bytes=0 \
	caps/idle_cycles=1 caps/samples_in_jobs=1 caps/processes=1 caps/channel_filter=1 \
	caps/free_active=1 caps/firmware_trace=0; do
	echo "${attribute#*=}" >"$npu/${attribute%=*}"
done

# refused STATUS REGEX ARGUMENT...
refused() {
	wanted=$1 regex=$2
	shift 2
	message=$(ethosu-mon "$@" 2>&1 >"$scratch/out")
	check_match "refused: $regex" "$? $(cat "$scratch/out")$message" "^$wanted ethosu-mon: .*$regex"
}

refused 2 "from 10us to 365d" -I 9us
refused 2 "from 10us to 365d" -I 0
refused 2 "with its unit" -t 5
refused 2 "more than 0" -n 0
refused 2 "one of text, csv, json, .*openmetrics" stat -f xml
refused 2 "unknown option '-z'" -z
refused 2 "unknown or ambiguous option '--in'" --in 5
refused 2 "needs a value" stat -e
refused 2 "not a subcommand" ./app
refused 2 "subcommand comes first" -I 5 stat
refused 2 "needs -I" stat -n 5
refused 2 "16-bit" -f eventrecorder --record-ids 1,0x10000
refused 2 "need -f eventrecorder" --record-ids 1
refused 2 "nearest is 'npu_active'" -d "$npu" -e npu_activ
refused 2 "ambiguous" stat -d "$npu" -e 5
refused 2 "those of ethosu_1, but -d is ethosu_0" stat -d "$npu" -e ETHOSU_1/npu_active/
refused 2 "more events than counters" -d "$npu" -e stalls
refused 2 "as many record ids" -d "$npu" -f eventrecorder --record-ids 1
refused 2 "CPU event 'nonsense'" stat -d "$npu" --cpu-events nonsense
refused 2 'no event .\\x1b' -d "$npu" -e "$(printf '\033')"
refused 1 "cannot write to /no/such" -d "$npu" -o /no/such
refused 1 "cannot write to /no/such.prom" stat -d "$npu" -f openmetrics -o /no/such.prom
refused 1 "give a name such as ethosu_0" -d /dev/null
refused 1 "matches 'zzz'" list -d u65 -f names zzz

ethosu-mon -d "$npu" -e nonsense -f eventrecorder -o "$scratch/new" 2>/dev/null
check "a run that never starts leaves no file" test ! -e "$scratch/new"
check "and no SCVD file" test ! -e "$scratch/new.scvd"

echo precious >"$scratch/log"
refused 1 "cannot write to /no/such.scvd" -d "$npu" -f eventrecorder -o "$scratch/log" --scvd /no/such.scvd
refused 2 "cannot both be" -d "$npu" -f eventrecorder -o "$scratch/new" --scvd "$scratch/./new"
refused 2 "cannot both be stdout" -d "$npu" -f eventrecorder --scvd -
check_equal "a bad --scvd leaves the old log" "$(cat "$scratch/log")" precious

echo earlier >"$scratch/log"
ethosu-mon doctor -d "$npu" -o /dev/stdout >>"$scratch/log" 2>/dev/null
check_match "-o /dev/stdout obeys >>" "$(head -n 2 "$scratch/log" | xargs)" '^earlier ethosu-mon'

check_match "--version" "$(ethosu-mon --version)" '^ethosu-mon [0-9]+\.[0-9]+'
for command in help list stat; do
	check_match "$command --help has examples" "$(ethosu-mon "$command" --help)" "^Examples:"
done

listing=$(ethosu-mon list -d "$npu")
check_match "list shows the string for perf" "$listing" '^  ethosu_0/npu_active/ +0x023 +5 +Cycles'
check_match "list never guesses the clock" "$listing" 'clock unknown'
check_match "list says what is undocumented" "$listing" 'wd_trans_ws/.*\(undocumented\)'

for product in u55 u65 u85; do
	reference=${MODELS_DIR-}/../events/$product.tsv
	if [ ! -f "$reference" ]; then
		skip "$product has Arm's codes and ordinals" "no reference files"
		continue
	fi
	check_equal "$product has Arm's codes and ordinals" "$(ethosu-mon list -d "$product" -f json |
		jq -r '.npus[0].events[] | "\(.code) \(.name) \(.ordinal)"' |
		xargs printf '0x%03x\t%s\t%s\n')" "$(sed 1,2d "$reference")"
done

tap_done
