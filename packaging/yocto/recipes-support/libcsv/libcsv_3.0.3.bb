# SPDX-License-Identifier: MIT
# Neither OpenEmbedded-Core nor meta-openembedded has this library.

SUMMARY = "Small C library that parses and writes CSV"
HOMEPAGE = "https://github.com/rgamble/libcsv"
LICENSE = "LGPL-2.1-or-later"
LIC_FILES_CHKSUM = "file://COPYING.LESSER;md5=c73b943dc75f6f65e007c56ac6515c8f"

SRC_URI = "${SOURCEFORGE_MIRROR}/project/libcsv/libcsv/${BP}/${BP}.tar.gz"
SRC_URI[sha256sum] = "d9c0431cb803ceb9896ce74f683e6e5a0954e96ae1d9e4028d6e0f967bebd7e4"

inherit autotools
