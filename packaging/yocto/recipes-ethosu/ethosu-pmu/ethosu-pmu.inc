# SPDX-License-Identifier: MIT

LIC_FILES_CHKSUM = "file://${ETHOSU_PMU_SOURCE}/LICENSE;md5=3a86ed206d7ff7da28b73f4d93532735"

FILESEXTRAPATHS:prepend := "${ETHOSU_PMU_TOP}:"
SRC_URI = "\
    file://LICENSE;subdir=${BP} \
    file://LICENSES;subdir=${BP} \
    file://kernel;subdir=${BP} \
"

# Releases before styhead have no UNPACKDIR.
ETHOSU_PMU_SOURCE = "${@d.getVar('UNPACKDIR') or d.getVar('WORKDIR')}/${BP}"
