# SPDX-License-Identifier: MIT

SUMMARY = "perf driver for Arm Ethos-U NPUs"
DESCRIPTION = "The ethosu_pmu module offers the counters of Ethos-U55, U65 and U85 as perf events."
LICENSE = "GPL-2.0-only"

require ethosu-pmu.inc

LIC_FILES_CHKSUM += "\
    file://${ETHOSU_PMU_SOURCE}/LICENSES/GPL-2.0-only.txt;md5=570a9b3749dd0463a1778803b12a6dce \
    file://${ETHOSU_PMU_SOURCE}/LICENSES/Linux-syscall-note.txt;md5=b8fd6961a627bd2cca84d9319bbbe8e1 \
"

S = "${ETHOSU_PMU_SOURCE}/kernel"

inherit module

# The class sets O to the kernel's build folder, so it calls Kbuild itself.
EXTRA_OEMAKE += "-C ${STAGING_KERNEL_DIR} M=${S} CONFIG_ARM_ETHOSU_PMU=m"
MAKE_TARGETS = "modules"
