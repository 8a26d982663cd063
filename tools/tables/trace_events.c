// SPDX-License-Identifier: MIT
#include "trace_events.h"

#include <inttypes.h>
#include <sys/param.h>

#include "cli/text.h"

void trace_put_time(struct trace *trace, const char *key, uint64_t ns)
{
	fprintf(trace->out, ",\"%s\":%" PRIu64 ".%03u", key, ns / 1000, (unsigned int)(ns % 1000));
}

void trace_open_event(struct trace *trace, char phase, const char *name, struct trace_row row)
{
	fprintf(trace->out,
		"%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"name\":", trace->events++ ? "," : "",
		phase, row.pid, row.tid);
	put_json_text(trace->out, name);
}

/*
 * Viewers in a browser add the start and the length in floating point, and drop a slice that
 * then overlaps the next, or outlasts the one around it. So each ends this much early.
 */
#define ROUNDING_ROOM_NS 1

void trace_open_slice(struct trace *trace, const char *name, struct trace_row row,
		      uint64_t start_ns, uint64_t end_ns)
{
	trace_open_event(trace, 'X', name, row);
	trace_put_time(trace, "ts", start_ns);
	trace_put_time(trace, "dur", end_ns - MIN(start_ns + ROUNDING_ROOM_NS, end_ns));
}

void trace_open_inner_slice(struct trace *trace, const char *name, struct trace_row row,
			    uint64_t start_ns, uint64_t end_ns)
{
	trace_open_slice(trace, name, row, start_ns, end_ns - MIN(ROUNDING_ROOM_NS, end_ns));
}

void trace_put_name(struct trace *trace, const char *what, struct trace_row row, const char *name)
{
	trace_open_event(trace, 'M', what, row);
	fputs(",\"args\":{\"name\":", trace->out);
	put_json_text(trace->out, name);
	fputs("}}", trace->out);
}

bool trace_take_lane(struct trace *trace, struct trace_lanes *lanes, uint64_t start_ns,
		     uint64_t end_ns, struct trace_row *row)
{
	size_t lane = 0;

	while (lane < lanes->count && lanes->lanes[lane].end_ns > start_ns)
		lane++;
	if (lane == TRACE_MAX_LANES)
		return false;
	if (lane == lanes->count)
		lanes->lanes[lane].tid = TRACE_NPU_PID + ++trace->num_rows;
	lanes->lanes[lane].end_ns = MAX(start_ns, end_ns);
	*row = (struct trace_row){ lanes->pid, lanes->lanes[lane].tid };
	if (lane == lanes->count) {
		lanes->count++;
		trace_put_name(trace, "thread_name", *row, lanes->name);
	}
	return true;
}
