// SPDX-License-Identifier: MIT
#include "trace_events.h"

#include <inttypes.h>
#include <sys/param.h>

#include "cli/text.h"

/* Whole nanoseconds, so that a slice that ends where the next starts never overlaps it. */
void trace_put_time(FILE *out, const char *key, uint64_t ns)
{
	fprintf(out, ",\"%s\":%" PRIu64 ".%03u", key, ns / 1000, (unsigned int)(ns % 1000));
}

void trace_open_event(FILE *out, char phase, const char *name, struct trace_row row)
{
	fprintf(out, ",\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"name\":", phase, row.pid, row.tid);
	put_json_text(out, name);
}

void trace_open_slice(FILE *out, const char *name, struct trace_row row, uint64_t start_ns,
		      uint64_t end_ns)
{
	trace_open_event(out, 'X', name, row);
	trace_put_time(out, "ts", start_ns);
	trace_put_time(out, "dur", end_ns - MIN(start_ns, end_ns));
}

void trace_put_name(FILE *out, const char *what, struct trace_row row, const char *name)
{
	trace_open_event(out, 'M', what, row);
	fputs(",\"args\":{\"name\":", out);
	put_json_text(out, name);
	fputs("}}", out);
}
