#!/bin/sh
# SPDX-License-Identifier: MIT
# doctor names what is wrong with a board, and the cure.
# board: --npu u65 --icount
# board: --board imx93-nxp --kernel stock --icount

# shellcheck source=tap.sh
. "$(dirname "$0")/tap.sh"
need_emulator
cd "$(mktemp -d)" || exit

DEVICE_TREE=/sys/firmware/devicetree/base
CONFIG=/boot/config-$(uname -r)

# finds NAME STATUS REGEX COMMAND...: REGEX may span the report's wrapped lines.
finds() {
	name=$1 wanted=$2 regex=$3
	shift 3
	"$@" >report 2>&1
	check_match "$name" "status $? $(tr -s '\n ' ' ' <report)" "^status $wanted .*$regex"
}

# on_board SOC [NODE_COMPATIBLE [STATUS]]: run doctor on a made-up device tree.
on_board() {
	rm -rf tree
	mkdir -p tree/soc/npu
	printf 'some,board\0%s\0' "$1" >tree/compatible
	[ $# -lt 2 ] || printf '%s\0' "$2" >tree/soc/npu/compatible
	[ $# -lt 3 ] || printf '%s\0' "$3" >tree/soc/npu/status
	unshare -m sh -c "mount --bind tree $DEVICE_TREE && ethosu-mon doctor"
}

npu-run demo:300us --save model.tflite

if [ "$BOARD_OWNER" = firmware ]; then
	npu-run model.tflite >/dev/null
	finds "NXP's BSP after a plain modprobe" 0 '0 warned, 0 failed' ethosu-mon doctor
	finds "a program that counts for itself" 0 'WARN gaps .*own PMU options off' \
		ethosu-mon doctor -- npu-run demo:300us -n 20 --pmu npu_active,mac_active,ao_active,cycle

	rmmod ethosu_pmu
	finds "no module is only a warning" 0 "WARN module .*'profile MODEL', .* work without it" \
		ethosu-mon doctor
	finds "an image with no headers is not told to install them" 0 'next: this image .*Yocto' \
		unshare -m sh -c 'mount -t tmpfs none /lib/modules && ethosu-mon doctor'
	finds "a user needs the device, not CAP_PERFMON" 1 'FAIL models .*/dev/ethosu0.* next: use sudo' \
		su user -c 'ethosu-mon doctor'
	check_equal "and is told nothing else" "$(grep -c -e setcap -e 'the group' report)" 0
	finds "the self-check runs with no module" 0 'ok counts repeat' ethosu-mon doctor model.tflite
	modprobe ethosu_pmu
	tap_done
fi

finds "a healthy board" 0 '0 warned, 0 failed' ethosu-mon doctor
finds "no privilege" 1 'FAIL privilege .*setcap cap_perfmon' su user -c 'ethosu-mon doctor'
finds "an NPU that is not there" 1 "no NPU is called 'ethosu_7'" ethosu-mon doctor -d 7
finds "a wrong clock rate" 1 'FAIL clock .*--clock 1000MHz' \
	ethosu-mon doctor --clock 800MHz model.tflite
finds "a missing model" 1 'FAIL model .*missing.tflite' ethosu-mon doctor missing.tflite
finds "a command that runs no inference" 1 'FAIL jobs 0 ' ethosu-mon doctor -- true
check_match "a command's output stays out of the report" \
	"$(ethosu-mon doctor -- echo stray 2>/dev/null | head -n 1)" '^ethosu-mon [0-9]'
finds "a command that is not there" 127 'FAIL self-check' ethosu-mon doctor -- no-such-command
finds "two workloads" 2 'one MODEL or one COMMAND' ethosu-mon doctor --model model.tflite -- true

npu-fault steal
finds "somebody else on the counters" 0 'WARN counters somebody else' ethosu-mon doctor
npu-fault release

mkdir -p /boot
printf '#\nCONFIG_%s=y' PERF_EVENTS OF HIGH_RES_TIMERS PM_SLEEP >"$CONFIG"
finds "a missing kernel option" 1 'FAIL options CONFIG_PM is off.*with CONFIG_PM=y' ethosu-mon doctor
printf '\nCONFIG_PM=y\n' >>"$CONFIG"
finds "enough kernel options" 0 "ok options /boot/config.* has all" ethosu-mon doctor
mkdir proc
gzip <"$CONFIG" >proc/config.gz
rm "$CONFIG"
finds "packed kernel options" 0 "ok options /proc/config.gz has all" \
	unshare -m sh -c 'mount --bind proc /proc && ethosu-mon doctor'

finds "no NPU in the device tree" 1 'describes no Ethos-U' on_board some,soc
finds "a disabled NPU" 1 '/soc/npu .* is disabled' on_board some,soc arm,ethos-u85 disabled
finds "RZ/G3E with no NPU node" 1 "Renesas' older BSPs" on_board renesas,r9a09g047
finds "RZ/G3E under firmware" 1 "Renesas' older BSPs" on_board renesas,r9a09g047 arm,ethosu-rproc
finds "RZ/G3E with no driver" 1 "next: use the kernel of Renesas' BSP" \
	on_board renesas,r9a09g047 arm,ethos-u55

rmmod ethosu_pmu
finds "the module is not loaded" 1 'not loaded next: modprobe ethosu_pmu .*is driven by ethosu' \
	ethosu-mon doctor
for node in arm,ethosu arm,ethosu-rproc; do
	finds "Arm's rpmsg stack: $node" 1 'FAIL stack .*cannot measure this stack' on_board some,soc "$node"
	check_equal "and no advice that cannot help" "$(grep -c next: report)" 1
done
finds "the module is not installed" 1 'not installed for Linux' \
	unshare -m sh -c 'mount -t tmpfs none /lib/modules && ethosu-mon doctor'
# load_altered SED_SCRIPT
load_altered() {
	sed "$1" /root/ethosu_pmu.ko >altered.ko
	insmod altered.ko 2>log
}
load_altered 's/ SMP / XMP /'
finds "a module for another kernel" 1 'did not load: .*another kernel version.* next: this image' \
	ethosu-mon doctor
load_altered 's/perf_pmu_register/perf_pmu_registeX/g'
finds "a module with other symbols" 1 'did not load: .*symbol.* next: this image' ethosu-mon doctor
echo 'Loading of unsigned module is rejected' >/dev/kmsg
finds "a module with no signature" 1 'wants a signature.* next: sign it' ethosu-mon doctor
dmesg -c >log

rmmod ethosu
modprobe ethosu_pmu
finds "no inference driver" 1 'has no driver .*modprobe ethosu ' ethosu-mon doctor
modprobe ethosu
finds "following its advice cures the board" 0 '0 failed' ethosu-mon doctor
tap_done
