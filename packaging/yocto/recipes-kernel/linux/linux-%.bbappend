# SPDX-License-Identifier: MIT
# The name also matches linux-firmware and others that are not kernels.

FILESEXTRAPATHS:prepend := "${THISDIR}:"
SRC_URI:append = "${@' file://ethosu-pmu.cfg' if bb.data.inherits_class('kernel', d) else ''}"
