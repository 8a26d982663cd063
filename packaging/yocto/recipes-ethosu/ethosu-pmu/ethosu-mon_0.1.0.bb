# SPDX-License-Identifier: MIT

SUMMARY = "Monitor and profiler for Arm Ethos-U NPUs"
DESCRIPTION = "ethosu-mon and libethosu-mon count and sample the events of Ethos-U55, U65 and U85."
LICENSE = "MIT"

require ethosu-pmu.inc

SRC_URI += "\
    file://Documentation;subdir=${BP} \
    file://Makefile;subdir=${BP} \
    file://lib;subdir=${BP} \
    file://mk;subdir=${BP} \
    file://tools;subdir=${BP} \
"

S = "${ETHOSU_PMU_SOURCE}"

inherit bash-completion

# The default is what OpenEmbedded-Core has.
PACKAGECONFIG ??= "expat json-c ncurses"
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
