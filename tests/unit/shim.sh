#!/bin/bash
# SPDX-License-Identifier: MIT
# The shim loads on an older board, stays loaded, and finds a runtime that only a plug-in can see.

top=$(realpath "$(dirname "$0")/../..")
# shellcheck source=../selftests/tap.sh
. "$top/tests/selftests/tap.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

# The build's own shim may have sanitizers, which cannot be preloaded.
check "the shim builds" gcc -shared -fPIC -fvisibility=hidden -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-I"$top/lib" -I"$top/lib/include" -o shim.so "$top"/tools/preload/*.c -ldl -pthread
check_equal "it needs nothing newer than glibc 2.34, as NXP's oldest BSP has 2.35" \
	"$(readelf -W --dyn-syms shim.so | grep -E 'GLIBC_2\.(3[5-9]|[4-9][0-9])')" ""

# Settings of all zeroes, with a socket that nobody listens on.
cat >settings.c <<'END'
#include <stdio.h>

#include "preload/protocol.h"

int main(void)
{
	printf(SHIM_VARIABLE "=");
	for (size_t i = 0; i < sizeof(struct shim_config); i++)
		printf("aa");
}
END
gcc -D_GNU_SOURCE -I"$top/lib" -I"$top/tools" -o settings settings.c
variable=$(./settings)

# seen_by COMMAND...: the part of its environment that loads the shim.
seen_by() {
	env "$variable" LD_PRELOAD="$work/shim.so" "$@" | grep -E '^(LD_PRELOAD|ETHOSU_MON_SHIM)' | sort
}

check_equal "it survives a cleared environment" "$(seen_by env -i /usr/bin/env)" \
	"$variable"$'\n'"LD_PRELOAD=$work/shim.so"
check_equal "and another LD_PRELOAD" "$(seen_by bash -c 'LD_PRELOAD=libm.so.6 env')" \
	"$variable"$'\n'"LD_PRELOAD=libm.so.6:$work/shim.so"

cat >launcher.c <<'END'
#include <stdlib.h>
#include <unistd.h>

int main(void)
{
	char *only[] = { "GIVEN=1", NULL };

	clearenv();
	return CALL;
}
END
for call in 'execl("/usr/bin/env", "env", "A=1", NULL)' 'execlp("env", "env", "A=1", NULL)' \
	'execle("/usr/bin/env", "env", "A=1", NULL, only)'; do
	gcc -DCALL="$call" -o launcher launcher.c
	given=$([[ $call != execle* ]] || echo GIVEN=1)
	check_equal "and ${call%%(*}(), with its arguments" \
		"$(env "$variable" LD_PRELOAD="$work/shim.so" ./launcher | sort | xargs)" \
		"$(xargs <<<"A=1 $variable $given LD_PRELOAD=$work/shim.so")"
done

cat >host.c <<'END'
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		int (*run)(void) = dlsym(dlopen(argv[i], RTLD_NOW | RTLD_LOCAL), "run");

		printf("%d ", run());
	}
	return 0;
}
END
gcc -o host host.c -ldl
for n in 1 2; do
	echo "int TfLiteInterpreterInvoke(void *interpreter) { return ${n}0; }" >runtime.c
	gcc -shared -fPIC -o "libruntime$n.so" runtime.c
	echo 'int TfLiteInterpreterInvoke(void *); int run(void) { return TfLiteInterpreterInvoke(0); }' >plugin.c
	gcc -shared -fPIC -O0 -o "plugin$n.so" plugin.c -L. "-lruntime$n" -Wl,-rpath,"$work"
done
gcc -shared -fPIC -O2 -o tail_call.so plugin.c -L. -lruntime2 -Wl,-rpath,"$work"

check_equal "each plug-in gets its own runtime" \
	"$(LD_PRELOAD=$work/shim.so ./host ./plugin1.so ./plugin2.so ./plugin1.so)" "10 20 10 "
check_equal "also after a tail call" "$(LD_PRELOAD=$work/shim.so ./host ./tail_call.so)" "20 "
tap_done
