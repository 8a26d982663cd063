/* SPDX-License-Identifier: MIT */
/* The formats of a profile. Each shows every model, and returns an exit code. */
#ifndef TOOLS_TABLES_FORMATS_H
#define TOOLS_TABLES_FORMATS_H

#include "view.h"

/* profile_text.c */
int write_table(FILE *out, const struct view *view, const struct profile *first);
int write_markdown(FILE *out, const struct view *view, const struct profile *first);
/* For a format that has no place for sentences: the verdict, the advice and the notes. */
void print_findings(const struct profile *first);

/* profile_data.c */
int write_csv(FILE *out, const struct view *view, const struct profile *first);
int write_json(FILE *out, const struct view *view, const struct profile *first);
int write_frames(FILE *out, const struct view *view, const struct profile *first);

/* page/profile_page.c */
int write_html(FILE *out, const struct view *view, const struct profile *first);

/* trace.c */
int write_trace(FILE *out, const struct view *view, const struct profile *first);

/* graph_data.c: of the first model alone. */
int write_netron(FILE *out, const struct view *view, const struct profile *first);
int write_model_explorer(FILE *out, const struct view *view, const struct profile *first);

#endif /* TOOLS_TABLES_FORMATS_H */
