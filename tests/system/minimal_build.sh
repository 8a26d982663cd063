#!/bin/bash
# SPDX-License-Identifier: MIT
# With no optional library, ethosu-mon still measures, and says what it lacks.

cd "$(dirname "$0")/../.." || exit
# shellcheck source=../selftests/tap.sh
. tests/selftests/tap.sh

out=build/board/minimal
mapfile -t without < <(sed -n 's/.*call optional,\(HAVE_[A-Z]*\),.*/\1=0/p' mk/user.mk)

check "it builds without ${without[*]}" tests/board/in-tools make O="$out" CFLAGS=-O0 WERROR=1 \
	CROSS_COMPILE=aarch64-linux-gnu- "${without[@]}" "$out"/ethosu-mon
check_equal "and needs only libc" \
	"$(tests/board/in-tools readelf -d "$out"/ethosu-mon | grep NEEDED | grep -Ev '\[(lib[cm]\.|ld-)')" ""

# shellcheck disable=SC2016 # for the board's shell
output=$(tests/board/run --icount --share "$out" -- '
	cp /share/ethosu-mon /usr/bin
	ethosu-mon stat -- npu-run demo -n 3
	ethosu-mon stat -f json -- true
	ethosu-mon stat -f csv -- true
	ethosu-mon stat --cpu-events INST_RETIRED -- true
	ethosu-mon top -I 10ms -n 1 >/dev/ptmx
	npu-run demo --save demo.tflite
	ethosu-mon profile -o table demo.tflite && echo "rows $(grep -ci conv table)"
	echo "<debug/>" >demo_debug.xml
	mv demo.tflite demo_vela.tflite
	ethosu-mon profile --inferences 5 demo_vela.tflite' 2>&1)

check_match "stat works" "$output" '^ *npu_active .*[1-9]'
check_match "profile works" "$output" '^rows [1-9]'
check_match "JSON names json-c" "$output" 'built without json-c'
check_match "CSV names libcsv" "$output" 'built without libcsv'
check_match "CPU events name libpfm4" "$output" 'built without libpfm4'
check_match "top names ncurses" "$output" 'built without ncurses'
check_match "Vela's layer names name expat and libcsv" "$output" 'built without expat or libcsv'
tap_done
