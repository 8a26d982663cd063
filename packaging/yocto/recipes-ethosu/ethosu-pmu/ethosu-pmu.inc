# SPDX-License-Identifier: MIT

LIC_FILES_CHKSUM = "file://${ETHOSU_PMU_SOURCE}/LICENSE;md5=1c4cc38440890fd8513462bb14f98d29"

FILESEXTRAPATHS:prepend := "${ETHOSU_PMU_TOP}:"
SRC_URI = "\
    file://LICENSE;subdir=${BP} \
    file://kernel;subdir=${BP} \
"

# Releases before styhead have no UNPACKDIR.
ETHOSU_PMU_SOURCE = "${@d.getVar('UNPACKDIR') or d.getVar('WORKDIR')}/${BP}"
