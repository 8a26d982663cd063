#!/bin/bash
# SPDX-License-Identifier: MIT
# tune with no NPU: it makes the builds, harms no file, and prints the command for the board.

models=$(realpath "$(dirname "$0")/../selftests/models")
# shellcheck source=../selftests/tap.sh
. "$(dirname "$0")/../selftests/tap.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

# shellcheck disable=SC2016 # it must never be expanded
name='-it'\''s $(touch spoilt).tflite'
cp "$models/scores.tflite" "./$name"
mkdir -p 'my builds/build-01'
echo mine >'my builds/build-01/vela.log'

tune() {
	ethosu-mon tune --vela "$models/stand-in-vela" --output-dir 'my builds' "$@"
}

tune --accelerator-config Ethos-U65-256 --sram 64K -f json -o out.json -- "$name" --timing 2>log
check "the different builds that fit are kept" jq -e '.builds | length == 2' out.json
check "with no time" jq -e 'all(.builds[]; .cycles == null)' out.json
check "more options go to Vela" jq -e 'all(.builds[]; .command | contains(" --timing "))' out.json
check_equal "a folder of the user's is left alone" "$(cat 'my builds'/build-01/*)" mine

eval "words=($(jq -r .profile_command out.json))"
# shellcheck disable=SC2154 # the line above sets it
check_equal "one command ranks them on the board" "${words[*]:0:2} ${#words[@]}" \
	'ethosu-mon profile 4'
check "and names their files" ls -- "${words[@]:2}"
check "a file's name is never run" test ! -e spoilt

check_match "a missing Vela is explained" \
	"$(ethosu-mon tune --vela ./none "./$name" 2>&1)" 'cannot run ./none: .* --vela'
check_match "so is a model that is compiled" "$(tune "$models/scores_vela.tflite" 2>&1)" \
	'compiled already'
check_status "another board needs its SRAM" 2 tune --accelerator-config ethos-u55-256 "./$name"
check_status "a default build that does not fit is a failure" 1 \
	tune --accelerator-config ethos-u65-256 --sram 16K "./$name"
tap_done
