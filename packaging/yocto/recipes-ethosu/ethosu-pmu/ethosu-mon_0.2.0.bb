# SPDX-License-Identifier: MIT

SUMMARY = "Monitor and profiler for Arm Ethos-U NPUs"
DESCRIPTION = "ethosu-mon and its libraries count the events of Ethos-U55, U65 and U85, and profile models."
LICENSE = "MIT"

require ethosu-pmu.inc

LIC_FILES_CHKSUM += "\
    file://${ETHOSU_PMU_SOURCE}/LICENSES/MIT.txt;md5=0bd65e0243c782dbd5066bec6fcd98e6 \
"

SRC_URI += "\
    file://Documentation;subdir=${BP} \
    file://Makefile;subdir=${BP} \
    file://lib;subdir=${BP} \
    file://mk;subdir=${BP} \
    file://tools;subdir=${BP} \
"

S = "${ETHOSU_PMU_SOURCE}"

inherit bash-completion

# This layer has libcsv, and OpenEmbedded-Core the other three. libpfm4 is in meta-oe.
PACKAGECONFIG ??= "expat json-c libcsv ncurses"
PACKAGECONFIG[expat] = "HAVE_EXPAT=1,HAVE_EXPAT=0,expat"
PACKAGECONFIG[json-c] = "HAVE_JSONC=1,HAVE_JSONC=0,json-c"
PACKAGECONFIG[libcsv] = "HAVE_LIBCSV=1,HAVE_LIBCSV=0,libcsv"
PACKAGECONFIG[libpfm] = "HAVE_LIBPFM=1,HAVE_LIBPFM=0,libpfm4"
PACKAGECONFIG[ncurses] = "HAVE_NCURSES=1,HAVE_NCURSES=0,ncurses"

EXTRA_OEMAKE = "PREFIX=${prefix} LIBDIR=${libdir} ${PACKAGECONFIG_CONFARGS}"

do_compile() {
    oe_runmake user
}

do_install() {
    oe_runmake DESTDIR=${D} install-user
}

RRECOMMENDS:${PN} += "kernel-module-ethosu-pmu"
