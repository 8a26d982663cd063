/* SPDX-License-Identifier: MIT */
/* Back ends write samples to a file. Each function returns 0 or a negative errno. */
#ifndef LIB_PMU_EXPORT_BACKEND_H
#define LIB_PMU_EXPORT_BACKEND_H

#include <errno.h>

#include "pmu/events.h"

struct ethosu_writer;

struct ethosu_backend {
	int (*sample)(const struct ethosu_writer *writer, const struct ethosu_mon_record *record);
	/* Optional: */
	int (*check)(const struct ethosu_writer *writer, struct ethosu_mon_error *error);
	int (*start)(const struct ethosu_writer *writer);
	int (*stop)(const struct ethosu_writer *writer, uint64_t time_ns);
};

struct ethosu_writer {
	const struct ethosu_backend *backend; /* NULL if there are only callbacks */
	FILE *output;
	const struct ethosu_mon_events *events;
	uint16_t *record_ids;
	size_t num_record_ids;
	uint64_t start_ns;
	bool print_cycles;
};

extern const struct ethosu_backend ethosu_backend_printf;
extern const struct ethosu_backend ethosu_backend_eventrecorder;
extern const struct ethosu_backend ethosu_backend_eventrecorder_ring;

int ethosu_write_scvd(const struct ethosu_writer *writer, FILE *output,
		      struct ethosu_mon_error *error);

static inline int ethosu_write(const struct ethosu_writer *writer, const void *data, size_t size)
{
	return fwrite(data, 1, size, writer->output) == size ? 0 : -(errno ?: EIO);
}

#endif /* LIB_PMU_EXPORT_BACKEND_H */
