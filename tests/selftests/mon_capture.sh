#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# Each job gets the right process and model: with copies, in a container, and when attaching.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator

npu-run demo:300us --save first.tflite
npu-run demo:700us --save second.tflite
cp first.tflite copy.tflite

# has_models NAME LIST: the JSON in the file out has these names and numbers of frames.
has_models() {
	check_json "$1" "[.models[] | [.name, .frames]] | sort == $2"
}

mon stat -f json --model first.tflite -- npu-run --marks copy.tflite -n 5
has_models "a copy of the given model is that model" '[["first.tflite", 5]]'

mon stat -f json -- sh -c 'cp first.tflite net.tflite; npu-run --marks net.tflite -n 5
	cp second.tflite net.tflite; npu-run --marks net.tflite -n 7'
has_models "a file that is replaced is read again" '[["net.tflite", 5], ["net.tflite", 7]]'

mon stat -f json -- unshare -pf npu-run --marks --queue 2 first.tflite -n 20
check_json "two threads stay apart in a PID namespace of COMMAND" \
	'[.models[] | [.name, .frames, .jobs_per_frame, .frames_from]] == [["first.tflite", 40, 1, "marks"]]'

for proc in --mount-proc ''; do
	# shellcheck disable=SC2086 # an option or none
	unshare -pf $proc ethosu-mon record -o inside.data -- npu-run --marks first.tflite -n 30 2>err
	mon report -f json inside.data
	has_models "it works inside a PID namespace ${proc:+with its own /proc}" '[["first.tflite", 30]]'
done

npu-run first.tflite -n 100000 --gap 2ms &
first=$!
unshare -m sh -c 'mount --bind second.tflite copy.tflite; exec npu-run copy.tflite -n 100000 --gap 2ms' &
second=$!
wait_until grep -q tflite "/proc/$first/maps"
wait_until grep -q tflite "/proc/$second/maps"
named="[.models[] | [.pid, .name]] | sort"

mon stat -f json -t 100ms
check_json "running programs show the models that they have mapped, also in a container" \
	"$named == [[$first, \"first.tflite\"], [$second, \"copy.tflite\"]]"
mon stat -f json -t 100ms --model second.tflite --model first.tflite
check_json "each of several given models names only what it fits" \
	"$named == [[$first, \"first.tflite\"], [$second, \"second.tflite\"]]"
mon record -t 100ms -p "$first" -o attached.data
mon report -f json attached.data
check_json "so a recording of one has layers" '.layers | length > 1'
kill "$first" "$second"
wait

tap_done
