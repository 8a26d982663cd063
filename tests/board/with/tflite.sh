# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034,SC2153 # variables are shared through all.sh
# A real application: Debian's TensorFlow Lite with Mesa's delegate, Teflon.
# The guest gets tflite-run, and Mesa's plain models in /opt/tflite/models.

# The first suite that has TensorFlow Lite. Its programs need its own C library.
TFLITE_SUITE=forky
TFLITE_LIBDIR=/opt/tflite/lib

# Debian's binary lacks the Ethos-U back end, so it is built from the source package.
MESA_SUITES=(trixie-backports forky)
# ethosu-mon knows the streams of this version. The newest Mesa shows what it does with others.
MESA_KNOWN=26.1
MESA_OPTIONS=(
	--buildtype=release --auto-features=disabled --wrap-mode=nodownload
	-Dgallium-drivers=ethosu -Dteflon=true -Dvulkan-drivers= -Dplatforms= -Dvideo-codecs=
	-Dopengl=false -Dglx=disabled -Dllvm=disabled -Dzlib=disabled -Dexpat=disabled
	-Dxmlconfig=disabled -Dshader-cache=disabled
)

fetch_tflite() {
	use_archive "$TFLITE_SUITE"
	unpack_with_dependencies debs libdrm2 "$(dependency_of libtensorflow-lite-dev '^libtensorflow')"
	unpack debs libtensorflow-lite-dev
	mv debs/usr/include include
	mv "debs/$GUEST_LIBDIR" lib
	rm -r apt debs lib/gconv
}

# build_teflon [SERIES]: the newest version, of that series if one is given.
build_teflon() {
	local teflon=src/gallium/targets/teflon version
	ARCHIVE_TYPE=deb-src use_archive "${MESA_SUITES[@]}"
	version=$(in_tools apt-cache showsrc --only-source mesa |
		awk -v start="${1:+$1.}" '$1 == "Version:" && substr($2, 1, length(start)) == start { print $2 }' |
		sort -V | tail -n 1)
	[[ $version ]] || die "Debian's ${MESA_SUITES[*]} have no Mesa $1"
	in_tools apt-get source --download-only --tar-only "mesa=$version"
	mkdir mesa
	tar -xf mesa_*.orig.tar.?z -C mesa --strip-components=1 --no-same-owner
	cat >cross.ini <<-END
		[binaries]
		c = 'aarch64-linux-gnu-gcc'
		cpp = 'aarch64-linux-gnu-g++'
		ar = 'aarch64-linux-gnu-ar'
		pkg-config = 'aarch64-linux-gnu-pkgconf'
		[host_machine]
		system = 'linux'
		cpu_family = 'aarch64'
		cpu = 'aarch64'
		endian = 'little'
	END
	in_tools meson setup --cross-file cross.ini "${MESA_OPTIONS[@]}" obj mesa
	in_tools ninja -C obj -j "$JOBS" "$teflon/libteflon.so"
	in_tools aarch64-linux-gnu-strip -o libteflon.so "obj/$teflon/libteflon.so"
	mkdir models
	# The files that are only a number hold one operator each.
	find "mesa/$teflon/tests/models" -name '[a-z]*.tflite' -exec cp -t models {} +
	rm -r apt mesa* obj cross.ini
}

# Sets TFLITE to a directory with include and lib.
need_tflite() {
	TFLITE=$CACHE/tflite-$TFLITE_SUITE
	cached "${TFLITE##*/}" "fetching TensorFlow Lite" fetch_tflite
}

# need_teflon [SERIES]: sets TEFLON to a directory with libteflon.so and models.
need_teflon() {
	TEFLON=$CACHE/teflon-${1:-newest}-$(digest <<<"${MESA_SUITES[*]} ${MESA_OPTIONS[*]}")
	need_tools mesa
	cached "${TEFLON##*/}" "building Mesa's delegate (${1:-newest})" build_teflon "${1-}"
}

# make_static_runtime FILE: a copy of the library that binds its own symbols, as a static one does.
# Its SONAME entry becomes a SYMBOLIC one, whose tag is 16.
make_static_runtime() {
	local offset
	cp -L "$TFLITE/lib/libtensorflow-lite.so" "$1"
	offset=$(in_tools readelf -d "$1" | awk '
		/^Dynamic section/ { start = $5 }
		/^ 0x/ { if (/[(]SONAME[)]/) print start " + 16 * " entries + 0; entries++ }')
	printf '\20' | dd of="$1" bs=1 seek=$((offset)) conv=notrunc status=none
}

# With an old-style RPATH the libraries that Teflon needs are found there too.
build_tflite_run() {
	mkdir -p "$1/root"{/usr/bin,"$TFLITE_LIBDIR"}
	make_static_runtime "$1/root$TFLITE_LIBDIR/libtflite-static.so"
	in_tools aarch64-linux-gnu-gcc -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -ffunction-sections \
		-I"$TOP"/{kernel,lib/include,tests/board/guest} -isystem "$TFLITE/include" \
		-o "$1/root/usr/bin/tflite-run" "$BOARD"/{with/tflite-run,guest/common/{npu_arguments,timing}}.c \
		-lm -pthread -Wl,--gc-sections \
		-Wl,--disable-new-dtags,-rpath,"$TFLITE_LIBDIR" \
		-Wl,--dynamic-linker,"$TFLITE_LIBDIR/ld-linux-aarch64.so.1"
}

stage_tflite() {
	need_tflite
	need_teflon "$MESA_KNOWN"
	stage_part "$1" tflite-run build_tflite_run tests/board/{with,guest/common}
	mkdir -p "$1/opt/tflite"
	cp -R "$TFLITE/lib" "$TEFLON/models" "$1/opt/tflite"
	cp "$TEFLON/libteflon.so" "$1$TFLITE_LIBDIR"
	need_teflon
	install -D "$TEFLON/libteflon.so" "$1/opt/tflite/newest/libteflon.so"
}
