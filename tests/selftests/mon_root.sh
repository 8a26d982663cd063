#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# Root loads, reads and writes nothing on the word of another user.
# shellcheck disable=SC2016 # for the inner shells

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator
chmod 1777 .

installed=/usr/lib/ethosu-mon/libethosu-mon-preload.so
npu-run demo:300us --save model.tflite

# preloaded PROGRAM: the shim that it gives to COMMAND.
preloaded() {
	"$1" stat -o /dev/null -- sh -c 'echo "$LD_PRELOAD"' 2>err
}

cp "$(command -v ethosu-mon)" copied
su user -c "cp $installed ."
check_equal "another user's shim beside the program is not loaded" "$(preloaded ./copied)" "$installed"
rm ./*.so

chown user "$installed"
carried=$(preloaded ./copied)
chown root "$installed"
check_equal "nor an installed one that another user can change" "$(stat -c '%U %a' "$carried")" "root 1444"

mv "$installed" "$installed.away"
check_equal "the carried shim stays after the run, and is used again" \
	"$(preloaded ./copied) $(ls "$carried")" "$carried $carried"

mount -t tmpfs -o noexec none /run
in_tmp=$(preloaded ./copied)
check_match "with a /run that cannot hold it, it goes to /tmp" "$in_tmp" '^/tmp/'
rm -f "$in_tmp"
su user -c "cp $installed.away $in_tmp"
other=$(preloaded ./copied)
check_equal "and a file that another user has put under its name is left alone" \
	"$(stat -c %U "$in_tmp" "$other" | xargs)" "user root"
umount /run
mv "$installed.away" "$installed"
rm -f "$carried" "$in_tmp" "$other"

# The kernel's own protection is off on many boards.
protected=$(cat /proc/sys/fs/protected_symlinks)
echo 0 >/proc/sys/fs/protected_symlinks

# The user's model has a link to a table that only root can read.
mkdir -m 700 private
echo '<?xml version="1.0"?><debug source="net.tflite"><secret' >private/table
su user -c 'cp model.tflite own_vela.tflite; ln -s private/table own_debug.xml'
node=$(echo /dev/accel/accel*)
mode=$(stat -c %a "$node")
chmod 666 "$node"
mon record --user user -o user.data -- npu-run own_vela.tflite -n 5
chmod "$mode" "$node"
ethosu-mon report -f json user.data >out 2>>err
check_json "with --user, the model is found" '.models[0].name == "own_vela.tflite"'
check_equal "and read with that user's rights" "$(cat out err | grep -c own_debug.xml)" 0
check_equal "only its owner can read a recording" "$(stat -c '%U %a' user.data)" "root 600"

echo precious >private/file
su user -c 'ln -s private/file link; ln -s private folder; mkfifo pipe; echo old >theirs; chmod 666 theirs'
exec 3<>pipe
for name in link folder/file pipe; do
	mon stat -t 1ms -o "$name"
	check_exit "root does not write to another user's $name" 1 'belongs to another user'
done
exec 3>&-
check_equal "so what they lead to is unchanged" "$(cat private/file)" precious
SUDO_UID=$(id -u user) SUDO_GID=$(id -g user) ethosu-mon stat -t 1ms -o link 2>err
check_equal "but it follows a link of the user who typed sudo" "$? $(cat private/file.old)" "0 precious"
echo "$protected" >/proc/sys/fs/protected_symlinks

mon stat -t 1ms -o theirs
check_equal "a name in a public folder does not win another user the results" \
	"$(stat -c '%U %a' theirs)" "root 644"

tap_done
