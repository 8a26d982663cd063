#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# No command destroys a file with its output, and COMMAND runs and ends as it should.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator
chmod 755 .

npu-run demo:300us --save model.tflite
mon record -o good.data -- npu-run model.tflite -n 20
printf '<?xml version="1.0"?>\n<debug source="net.tflite"/>\n' >net_debug.xml
printf 'A title row\nTFLite_operator,nng operator,Op Cycles\n' >net_per-layer.csv
printf '....BP08' >bundle.bpte
mkdir saved small
cp model.tflite good.data net_debug.xml net_per-layer.csv bundle.bpte saved

# write COMMAND FILE: has that command write its results to FILE.
write() {
	case $1 in
	sample) ethosu-mon -o "$2" -t 1ms ;;
	scvd) ethosu-mon -f eventrecorder -o /dev/null --scvd "$2" -t 1ms ;;
	stat) ethosu-mon stat -o "$2" -t 1ms ;;
	intervals) ethosu-mon stat -o "$2" -I 1ms -n 2 ;;
	openmetrics) ethosu-mon stat -f openmetrics -o "$2" -t 1ms ;;
	top) ethosu-mon top -o "$2" -I 10ms -n 1 ;;
	record) ethosu-mon record -o "$2" -t 1ms ;;
	profile) ethosu-mon profile saved/model.tflite --inferences 3 -o "$2" ;;
	save) ethosu-mon profile saved/model.tflite --inferences 3 --save "$2" -o /dev/null ;;
	report) ethosu-mon report saved/good.data -o "$2" ;;
	diff) ethosu-mon diff saved/good.data saved/good.data -o "$2" ;;
	doctor) ethosu-mon doctor -o "$2" ;;
	esac 2>err
}

mount -t tmpfs -o size=16k none small
echo precious >small/old
cat /dev/zero >small/filler 2>/dev/null

for command in sample scvd stat intervals openmetrics top record profile save report diff doctor; do
	precious='model.tflite net_debug.xml net_per-layer.csv bundle.bpte' lost=''
	case $command in record | save) ;; *) precious="$precious good.data" ;; esac
	for file in $precious; do
		write "$command" "$file"
		[ $? -eq 2 ] && grep -q 'would destroy' err && cmp -s "$file" "saved/$file" || lost="$lost $file"
		cp "saved/$file" .
	done
	check_equal "$command spares models, Vela's files and recordings" "$lost" ""

	rm -f link real real.old new
	echo old >real
	chown user real
	chmod 640 real
	ln -s real link
	case $command in record | save) rights='root 600' ;; *) rights='user 640' ;; esac
	write "$command" link
	check_equal "$command follows a link, and leaves a file of $rights" \
		"$? $(readlink link) $(stat -c '%U %a' real) $(grep -cx old real)" "0 real $rights 0"

	write "$command" small/old
	check_equal "$command keeps the old file on a full disk" \
		"$? $(grep -c 'No space left' err) $(cat small/old*)" "1 1 precious"
	[ -s small/old ] || mv small/old.old small/old
	rm -f small/.old.unfinished

	SUDO_UID=1234 SUDO_GID=4321 write "$command" new
	check_equal "$command gives a new file to the caller of sudo" "$(stat -c %u:%g new)" 1234:4321
done
mon -f eventrecorder -o /dev/null --scvd small/new -- sh -c 'sleep 0.1; echo done >finished'
check_equal "a disk that is full from the start does not end COMMAND" "$status $(cat finished)" "1 done"
umount small

# Neither can be renamed: a file in root's folder, and one that is a mount.
mkdir locked
echo old | tee locked/report mounted >behind
chown user locked/report
chmod 644 saved/good.data
su user -c 'ethosu-mon report saved/good.data -o locked/report' 2>err
check_equal "a file in another user's folder is written in place" "$? $(grep -cx old locked/report)" "0 0"
mount --bind behind mounted
write sample mounted
check_equal "and so is a mounted file" "$? $(grep -c . behind)" "0 2"
umount mounted

ln -s /proc/self/fd/1 stdout
for name in - /proc/self/fd/1 /dev/stdout stdout; do
	ethosu-mon record -o "$name" -- sh -c 'echo noise; npu-run model.tflite -n 20' >piped.data 2>err
	check "a recording into $name is whole" ethosu-mon report --strict piped.data
	check "and what COMMAND prints goes to stderr" grep -qx noise err
done
check "a link to stdout stays a link" test -L stdout -a ! -e stdout.old
mknod null c 1 3
write record null
check "a device stays a device" test -c null -a ! -e null.old

ethosu-mon record -o quiet.data -- sh -c 'echo noise >&2; npu-run model.tflite -n 20' 2>&- >/dev/null
check "with stderr closed, the recording is whole" ethosu-mon report --strict quiet.data

for failure in true 'npu-run model.tflite; exit 1' "sleep 0.1; kill -KILL \$PPID"; do
	rm -f again.data* .again.data*
	cp good.data again.data
	for _ in 1 2 3; do
		mon record -o again.data -- sh -c "$failure"
	done
	check "records that fail keep the good one: $failure" cmp good.data again.data.old
done
mon record -o again.data -- npu-run model.tflite -n 5
cp again.data newer.data
mon record -o again.data -- true
check "a good one becomes FILE.old" cmp newer.data again.data.old

mon record -o crash.data -- npu-run model.tflite -n 5
mon record -o crash.data -- sh -c 'npu-run model.tflite -n 7; exit 1'
cp crash.data failed.data
for _ in 1 2 3; do
	mon record -o crash.data -- npu-run model.tflite -n 5
done
check "good runs keep the recording of one that failed" cmp failed.data crash.data.kept-1
check_equal "and only the last of themselves" "$(echo crash.data* .crash*)" \
	"crash.data crash.data.kept-1 crash.data.old .crash*"

mon stat -f json -o totals -- npu-run model.tflite -n 5
mon stat -f json -o totals -- sh -c 'npu-run model.tflite -n 2; exit 1'
mon stat -f json -o totals -- sh -c 'npu-run model.tflite -n 1; exit 1'
check_equal "a COMMAND that fails costs no totals" \
	"$(jq .inferences totals.old totals.kept-1 totals | xargs)" "5 2 1"
for number in 2 3 4 5 6 7 8 9 10; do
	echo earlier >"totals.kept-$number"
done
mon stat -f json -o totals -- false
check_exit "at most ten are kept" 1 'replaced an earlier totals.kept-10'
check_equal "the first nine, and the latest" \
	"$(jq .inferences totals.kept-1 totals.kept-10 | xargs) $(cat totals.kept-9) $(echo totals.kept-1?)" \
	"2 1 earlier totals.kept-10"

mon record -o both.data -- sh -c \
	'npu-run model.tflite -n 3; ethosu-mon record -o both.data -- true 2>second; echo $? >>second'
check_equal "a second measurement cannot take the file of the first" \
	"$(grep -c 'another measurement is writing' second) $(tail -n 1 second) $(
		ethosu-mon report -f json both.data | jq '.models[0].frames')" "1 2 3"

echo input >input.bin
mon stat -o input.bin -- cat input.bin
check_exit "an input of COMMAND is spared" 2 'input.bin would destroy a file that this command also uses'

echo '<component_viewer/>' >npu.scvd
mon -f eventrecorder -o npu.log -t 1ms
check_exit "somebody else's SCVD file is spared" 2 'did not write it'
rm npu.scvd
mon -f eventrecorder -o npu.log -t 1ms
mon -f eventrecorder -o npu.log -t 1ms
check_exit "our own is replaced" 0 'names the ids'

chmod 777 .
# shellcheck disable=SC2016 # for the inner shell
mon stat --user user -- sh -c 'echo "$(id -un) $(id -G) $USER" >identity'
check_equal "--user runs COMMAND as that user" "$(cat identity)" "user $(id -G user) user"
mon stat --user nobody-at-all -- true
check_exit "an unknown user is named" 2 'no such user'

# The second is an orphan, in a session of its own.
# shellcheck disable=SC2016 # for the inner shell
mon stat -t 300ms -- sh -c 'sleep 999 & echo $! >pids; (setsid sleep 999 & echo $! >>pids); wait'
check_equal "a time limit ends the children of COMMAND too" \
	"$status $(wc -l <pids) $(while read -r pid; do [ ! -d "/proc/$pid" ] || echo left; done <pids)" "0 2 "

sh -c 'sleep 999 & echo $! >pids; exec ethosu-mon stat -t 50ms -- sleep 999' >out 2>err
check "but no process that was there before" kill "$(cat pids)"
mon stat -- sh -c 'sleep 999 & echo $! >pids'
check "nor a daemon of a COMMAND that ends by itself" kill "$(cat pids)"

tap_done
