# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034 # variables are shared through all.sh
# The real boards that the virtual one can stand for. "reference" is Arm's FPGA, or its simulator.

# The chip, its NPU, the owner, the kernel, and the NPU's clock in hertz
declare -A REAL_BOARDS=(
	[imx93]='imx93 u65 mainline stock 800000000'
	[imx93-nxp]='imx93 u65 firmware 6.12 1000000000'
	[imx93-nxp-old]='imx93 u65 firmware 6.1 1000000000'
	[rzg3e]='rzg3e u55 mainline notrace 1000000000'
	[corstone1000]='corstone1000 u85 mainline stock 100000000'
	[corstone1000-direct]='corstone1000 u85 direct 6.12 100000000'
	[alif-e8]='alif u85 direct 6.12 400000000'
	[reference]='reference u85-1024 mainline stock 1000000000'
)

# memory_map CHIP OWNER INDEX: the NPU's address, and the address and size of its SRAM.
memory_map() {
	case $1/$2 in
	imx93/firmware) echo 0x4a900000 0x20480000 0x60000 ;;
	imx93/*) echo 0x4a900000 0x20480000 0x18000 ;;
	rzg3e/*) echo 0x19c80000 0x8043000 0x3d000 ;;
	corstone1000/*) echo 0x1a050000 0x2400000 0x200000 ;;
	alif/*) echo 0x1a050000 0x2400000 0x60000 ;;
	reference/*) echo 0x1a050000 0x2400000 0x400000 ;;
	virt/*) echo "0xc${3}00000 0xc${3}80000 0x60000" ;;
	esac
}
