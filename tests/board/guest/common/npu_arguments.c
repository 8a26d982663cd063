// SPDX-License-Identifier: MIT
#include "npu_arguments.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "npu.h"

#define MAX_TIME_NS 1e15

bool npu_parse_time(const char *text, uint64_t *ns)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = { { "ns", 1 }, { "us", 1e3 }, { "ms", 1e6 }, { "s", 1e9 }, { "", 0 } };
	char *unit;
	double number = strtod(text, &unit);

	if (!isdigit((unsigned char)*text))
		return false;
	for (size_t i = 0; i < sizeof(units) / sizeof(*units); i++) {
		if (strcasecmp(unit, units[i].name) != 0)
			continue;
		if (number * units[i].ns > MAX_TIME_NS || (!*unit && number != 0))
			return false;
		*ns = llround(number * units[i].ns);
		return true;
	}
	return false;
}

uint64_t npu_time_argument(const char *text)
{
	uint64_t ns;

	if (!npu_parse_time(text, &ns))
		errx(NPU_EXIT_USAGE, "'%s' is not a time such as 250us, 1.5ms or 2s", text);
	return ns;
}

uint64_t npu_number_argument(const char *text, uint64_t max)
{
	uint64_t number;
	char *end;

	errno = 0;
	number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!isdigit((unsigned char)*text) || *end || errno || number > max)
		errx(NPU_EXIT_USAGE, "'%s' is not a whole number up to %" PRIu64, text, max);
	return number;
}

unsigned int npu_device_argument(const char *text)
{
	static const char prefix[] = "ethosu_";
	size_t skipped = strncmp(text, prefix, strlen(prefix)) ? 0 : strlen(prefix);
	unsigned int npu = npu_number_argument(text + skipped, UINT8_MAX);

	if (!npu_is_emulated(npu))
		errx(EXIT_FAILURE, "this board has no emulated NPU %u", npu);
	return npu;
}
