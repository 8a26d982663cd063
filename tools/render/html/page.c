// SPDX-License-Identifier: MIT
#include "page.h"

#include "render/layout.h"

extern const char embedded_page_css[], embedded_page_js[];

struct result *page_open(FILE *out, const char *title)
{
	put_part(out, "page_head", title);
	fputs(embedded_page_css, out);
	put_part(out, "page_body");
	return result_open(out, RESULT_HTML);
}

void page_close(struct result *page)
{
	FILE *out = page->out;

	result_close(page);
	put_part(out, "page_footer");
	fputs(embedded_page_js, out);
	put_part(out, "page_end");
}

FILE *page_file(struct result *page)
{
	people_renderer_flush(page);
	return page->out;
}
