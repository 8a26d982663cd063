/* SPDX-License-Identifier: MIT */
/*
 * A result as one page that loads nothing. All of its markup is in parts.html, as named parts
 * in which {0} to {9} stand for arguments. An argument is always written as text.
 */
#ifndef TOOLS_RENDER_HTML_PAGE_H
#define TOOLS_RENDER_HTML_PAGE_H

#include "render/result.h"

struct result *page_open(FILE *out, const char *title);
void page_close(struct result *page);
/* Where parts go that stand between the result's sentences and tables. */
FILE *page_file(struct result *page);

void put_part_with(FILE *out, const char *const *name_and_arguments);

/* put_part(out, "link", target, text) */
#define put_part(out, ...) put_part_with(out, (const char *const[]){ __VA_ARGS__ })

#endif /* TOOLS_RENDER_HTML_PAGE_H */
