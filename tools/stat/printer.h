/* SPDX-License-Identifier: MIT */
/* Where stat's figures go, and in which format. Functions return an exit code. */
#ifndef TOOLS_STAT_PRINTER_H
#define TOOLS_STAT_PRINTER_H

#include "cli/options.h"
#include "cli/output.h"
#include "time_series.h"
#include "tables.h"

extern const struct format_table stat_formats;

/* Set @view but for its figures and hints, and leave the rest 0. */
struct printer {
	struct stat_view view;

	struct output output; /* not open if each interval replaces the file */
	const struct stat_format *format;
	const char *path;
	struct time_series series;
	struct note_list hints;
	struct result *frame_rows;
};

int printer_open(struct printer *printer, const struct options *options);
/* Whether it wants printer_put_frame(). */
bool printer_takes_frames(const struct printer *printer);
void printer_put_frame(struct printer *printer, const struct frame *frame,
		       const struct frame_totals *totals);
int printer_put(struct printer *printer, const struct figures *figures);
/* Returns @status unless that is 0. */
int printer_close(struct printer *printer, int status);

#endif /* TOOLS_STAT_PRINTER_H */
