#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# board: --board imx93-nxp --kernel stock --icount; tier: extra
# tune, with a stand-in for Vela, and the ranking of several builds by profile.

here=$(realpath "$(dirname "$0")")
# shellcheck source=tap.sh
. "$here/tap.sh"
need_emulator
cd "$(mktemp -d)" || exit

models=$here/models
cp "$models/scores.tflite" net.tflite

tune() {
	ethosu-mon tune net.tflite --vela "$models/stand-in-vela" --sram 64K "$@"
}

tune -f json -o tuned.json 2>progress
check "the fastest build is first, and is chosen" jq -e '
	.best == .builds[0].path and .builds[0].cycles < .builds[1].cycles and
	(.builds[0].command | contains("Slow_Dram")) and .default == .builds[1].path' tuned.json
check "its gain is over the default, with a margin" jq -e '
	(.gain - (1 - .builds[0].cycles / .builds[1].cycles) | fabs) < 0.001 and
	.gain_margin < 0.05' tuned.json
check "equal builds are timed once" jq -e '(.builds | length) == 2 and .builds_made > 4' tuned.json
check_match "a build that is too large is not run" "$(cat progress)" 'Fast: it does not fit'
check_match "a failure of Vela does not end the search" "$(cat progress)" 'Size: Vela failed'

best=$(jq -r .best tuned.json)
mv "$best" kept.tflite
sh -c "$(jq -r '.builds[0].command' tuned.json)" >log
check "the command makes that file again" cmp "$best" kept.tflite
check_match "it says so if the default is best" "$(FAST_BUILD=bits8 tune 2>&1)" \
	'^The default build is best'

ethosu-mon profile "$models/softmax_vela.tflite" "$best" -f json -o ranked.json
# shellcheck disable=SC2016 # the variable is jq's
check "profile ranks several builds" jq -e --slurpfile tuned tuned.json '
	.builds[0].path == $tuned[0].best and .builds[1].slower_by > 1 and
	(.builds[0].cycles / $tuned[0].builds[0].cycles - 1 | fabs) < 0.02' ranked.json
check_status "and fails if one cannot run" 1 \
	ethosu-mon profile missing.tflite "$best" -f json -o partly.json
check "but ranks the others" jq -e '.builds | .[0].cycles > 0 and .[1].cycles == null' partly.json

# as_sudo OPTION...: tune, as if "user" had typed sudo.
as_sudo() {
	SUDO_UID=$(id -u user) SUDO_GID=$(id -g user) tune "$@" 2>&1
}
home=~user
chmod 1777 .
mkdir -m 777 theirs
chown 1234 theirs
check_match "under sudo, another user's folder is refused" "$(as_sudo --output-dir theirs/)" \
	'theirs belongs to another user'
as_sudo --output-dir mine >log
check_equal "and Vela runs as who typed it, with their home" \
	"$(stat -c %U mine/build-01/net_vela.tflite) $(tail -n 1 mine/build-01/vela.log)" \
	"user $home"
tap_done
