// SPDX-License-Identifier: MIT
/* A CSV row for each frame, from a second pass over the recording. */
#include "cli/message.h"
#include "frames_output.h"
#include "view.h"

struct rows {
	FILE *out;
	const struct frame_totals *totals;
};

static void put_row(const struct frame *frame, void *data)
{
	const struct rows *rows = data;

	frames_put_csv_row(rows->out, frame, rows->totals);
}

int write_frames(FILE *out, const struct view *view)
{
	struct rows rows = { out, view->profile->frames };
	struct ethosu_mon_error error;

	if (profile_source_rewind(view->profile->source, &error))
		return failure("%s", error.message);
	frames_put_csv_header(out);
	return library_status(profile_walk_frames(view->profile, put_row, &rows, &error), &error);
}
