// SPDX-License-Identifier: MIT
/* One page that loads nothing. Its script only sorts and unfolds rows, and never sees a name. */
#include <math.h>

#include "common/alloc.h"
#include "cells.h"
#include "html_charts.h"
#include "view.h"

static const char page_start[] =
	"<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	"style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<style>\n"
	"body{font:14px/1.45 system-ui,sans-serif;color:#1c2430;background:#fff;"
	"max-width:1120px;margin:20px auto;padding:0 16px}\n"
	"h1{font-size:20px;margin:0;overflow-wrap:anywhere}h2{font-size:16px;margin:18px 0 4px}\n"
	"p{margin:4px 0}.verdict{background:#eef4fb;border-left:4px solid #1f66b0;"
	"padding:8px 12px;margin-top:12px}\n"
	".measured{--c:#1f66b0}.estimate{--c:#b4bcc8}.port0{--c:#0b8a74}.port1{--c:#d9620f}\n"
	".key{font-size:13px;font-weight:400;margin-left:16px}.key:before{content:'';"
	"display:inline-block;width:10px;height:10px;margin-right:5px;background:var(--c)}\n"
	"svg{display:block;width:100%}text{font-size:12px;fill:#566070}.x{text-anchor:middle}"
	".y{text-anchor:end}\n"
	"rect{fill:var(--c)}a:hover rect{opacity:.7}.grid{stroke:#e3e7ec}.margin{stroke:#1c2430}\n"
	".port{stroke:var(--c);stroke-width:1.5;fill:var(--c);fill-opacity:.12}\n"
	".scroll{overflow-x:auto}table{border-collapse:collapse;width:100%;font-size:13px;"
	"font-variant-numeric:tabular-nums}\n"
	"th,td{padding:3px 6px;text-align:left;white-space:nowrap}.n{text-align:right}\n"
	"td.name{max-width:250px;overflow:hidden;text-overflow:ellipsis;direction:rtl}\n"
	"tbody{border-top:1px solid #e3e7ec}tbody:target,tbody:hover{background:#f4f7fb}\n"
	"button{all:unset;cursor:pointer}button:focus-visible{outline:2px solid #1f66b0}\n"
	"td button{color:#1f66b0}td button:before{content:'\\25b8  '}"
	".open td button:before{content:'\\25be  '}\n"
	"th[aria-sort=descending]:after{content:' \\25be'}"
	"th[aria-sort=ascending]:after{content:' \\25b4'}\n"
	".op{display:none;color:#566070}.open .op{display:table-row}ul{color:#566070}\n"
	"</style>\n<title>";

static const char page_end[] =
	"</ul>\n<script>\n"
	"const table = document.querySelector('table'), heads = [...table.tHead.rows[0].cells];\n"
	"heads.forEach((head, column) => head.onclick = () => {\n"
	"  const numeric = head.classList.contains('n');\n"
	"  const down = head.ariaSort ? head.ariaSort == 'ascending' : numeric && column > 0;\n"
	"  const text = body => body.rows[0].cells[column].textContent;\n"
	"  const value = body => parseFloat(text(body)) || 0;\n"
	"  heads.forEach(other => other.removeAttribute('aria-sort'));\n"
	"  head.ariaSort = down ? 'descending' : 'ascending';\n"
	"  [...table.tBodies].sort((a, b) => (down ? -1 : 1) * (numeric ? value(a) - value(b) :\n"
	"    text(a).localeCompare(text(b), 'en', { numeric: true })))\n"
	"    .forEach(body => table.append(body));\n"
	"});\n"
	"for (const body of table.tBodies)\n"
	"  body.querySelector('button').onclick = () => body.classList.toggle('open');\n"
	"</script></body></html>\n";

static void put_owned(FILE *out, const char *before, char *text, const char *after)
{
	fputs(before, out);
	put_html_text(out, text);
	fputs(after, out);
	free(text);
}

static void put_number(FILE *out, double number, int decimals)
{
	fprintf(out, "<td class=\"n\">%s</td>", format_fixed(number, decimals, 16).text);
}

static void put_figures(FILE *out, const struct profile *profile, struct shape shape,
			const struct cost *cost, double estimate_cycles)
{
	fprintf(out, "<td>%s</td>", format_shape(shape).text);
	put_number(out, table_time(profile, cost->cycles.value), 1);
	put_number(out, table_time(profile, estimate_cycles), 1);
	put_number(out, 100 * cost->share, 2);
	put_number(out, ceil(10000 * cost->share_margin) / 100, 2);
	put_number(out, 100 * cost->mac_utilisation, 0);
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		fprintf(out, "<td class=\"n\" title=\"&plusmn; %s\">%s</td>",
			format_fixed(cost->bytes_margin[port] / 1000, 1, 16).text,
			format_fixed(cost->bytes[port] / 1000, 1, 16).text);
	fprintf(out, "<td>%s</td><td>%s</td></tr>\n", cost->stall ?: "-",
		bound_name(profile, cost->bound) ?: "-");
}

static void put_layer(FILE *out, const struct view *view, const struct profile_layer *row)
{
	fprintf(out, "<tbody id=\"layer%zu\"%s><tr><td class=\"n\">%zu</td>", row->index,
		view->operations ? " class=\"open\"" : "", row->index);
	put_owned(out, "<td><button>", full_operator(row->layer), "</button></td>");
	fputs("<td class=\"name\" title=\"", out);
	put_html_text(out, row->layer->name ?: "");
	put_owned(out, "\"><bdi>", short_name(row->layer), "</bdi></td>");
	put_figures(out, view->profile, row->layer->shape, &row->cost, row->layer->estimate_cycles);

	for (size_t i = 0; i < row->num_ops; i++) {
		const struct ethosu_mon_operation *op = row->ops[i]->decoded;

		fprintf(out,
			"<tr class=\"op\"><td></td><td>%s %ux%u</td><td>stream %zu at 0x%04x</td>",
			op->name, op->kernel_height, op->kernel_width, row->ops[i]->stream,
			op->offset);
		put_figures(out, view->profile, (struct shape){ op->height, op->width, op->depth },
			    &row->ops[i]->cost, NAN);
	}
	fputs("</tbody>\n", out);
}

static void put_table(FILE *out, const struct view *view)
{
	const char *product = view->profile->recording.source.product;
	const char *unit = table_time_unit(view->profile);
	/* A title, and the unit of a column of numbers. */
	const char *const columns[][2] = {
		{ "#", "" },
		{ "Operator", NULL },
		{ "Name", NULL },
		{ "Output", NULL },
		{ "Time", unit },
		{ "Vela", unit },
		{ "Share", "%" },
		{ "&plusmn;", "" },
		{ "MAC", "%" },
		{ port_name(0, product), "kB" },
		{ port_name(1, product), "kB" },
		{ "Stall", NULL },
		{ "Bound", NULL },
	};

	fputs("<h2>Layers</h2>\n<div class=\"scroll\"><table><thead><tr>", out);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		fprintf(out, "<th%s><button>%s %s</button></th>",
			columns[i][1] ? " class=\"n\"" : "", columns[i][0], columns[i][1] ?: "");
	fputs("</tr></thead>\n", out);
	for (size_t i = 0; i < view->num_rows; i++)
		put_layer(out, view, view->rows[i]);
	fputs("</table></div>\n", out);
}

int write_html(FILE *out, const struct view *view)
{
	const struct profile *profile = view->profile;

	put_owned(out, page_start, describe_target(profile), "</title></head><body>\n");
	put_owned(out, "<h1>", describe_target(profile), "</h1>\n");
	put_owned(out, "<p>", describe_totals(profile), "</p>\n<div class=\"verdict\"><p><strong>");
	put_html_text(out, profile->verdict.text);
	put_owned(out, "</strong></p><p>", describe_costliest(profile), "</p></div>\n");

	put_time_chart(out, profile);
	put_bandwidth_chart(out, profile);
	put_table(out, view);

	fputs("<h2>Notes</h2><ul>\n", out);
	for (size_t i = 0; i < profile->notes.count; i++) {
		fputs("<li>", out);
		put_html_text(out, profile->notes.lines[i]);
		fputs("</li>\n", out);
	}
	fputs(page_end, out);
	return 0;
}
