// SPDX-License-Identifier: MIT
/* The lines of Arm's bare-metal monitor. printf() would cost more than taking the sample. */
#include <string.h>

#include "backend.h"

#define MAX_DIGITS 20
#define MAX_LINE 80

#define PUT(to, literal) ((char *)memcpy(to, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

/* Overwrites MAX_DIGITS bytes, since a copy of fixed size needs no call. */
static char *put_number(char *to, uint64_t number)
{
	char digits[2 * MAX_DIGITS] = "";
	char *first = digits + MAX_DIGITS;

	do {
		*--first = (char)('0' + number % 10);
		number /= 10;
	} while (number);

	memcpy(to, first, MAX_DIGITS);
	return to + (digits + MAX_DIGITS - first);
}

static int write_sample(const struct ethosu_writer *writer, const struct ethosu_mon_record *record)
{
	char text[12 * MAX_LINE], *end = text;

	if (writer->print_cycles) {
		end = put_number(PUT(end, "ethosu_pmu_cycle_cntr : "), record->cycles);
		*end++ = '\n';
	}

	for (size_t i = 0; i < record->num_events; i++) {
		if (end > text + sizeof(text) - MAX_LINE) {
			int ret = ethosu_write(writer, text, end - text);

			if (ret)
				return ret;
			end = text;
		}

		end = put_number(PUT(end, "ethosu_pmu_cntr"), i);
		end = PUT(end, " : ");
		if (record->counting[i])
			end = put_number(end, record->values[i]);
		else
			end = PUT(end, "<not counted>");
		*end++ = '\n';
	}
	return ethosu_write(writer, text, end - text);
}

const struct ethosu_backend ethosu_backend_printf = { .sample = write_sample };
