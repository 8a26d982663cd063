// SPDX-License-Identifier: MIT
#include "table.h"

#include <string.h>

#include "report/cells.h"
#include "template.h"

void put_number_cell(FILE *out, double number, int decimals, bool uncertain)
{
	fprintf(out, "<td class=\"n\">%s%s</td>", uncertain && !isnan(number) ? "~" : "",
		format_fixed(number, decimals, 16).text);
}

void put_text_cell(FILE *out, const char *text, bool uncertain)
{
	fputs(uncertain && text ? "<td>~" : "<td>", out);
	put_html_text(out, text ?: "-");
	fputs("</td>", out);
}

void put_name_cell(FILE *out, const char *name, const char *label)
{
	fputs("<td class=\"name\"", out);
	if (name && strcmp(name, label) != 0) {
		fputs(" title=\"", out);
		put_html_text(out, name);
		putc('"', out);
	}
	putc('>', out);
	put_html_text(out, label);
	fputs("</td>", out);
}

void put_layer_cells(FILE *out, const struct layer *layer, const char *label, bool unfolded)
{
	fprintf(out, "<td><button class=\"stop\" tabindex=\"-1\" aria-expanded=\"%s\">",
		unfolded ? "true" : "false");
	put_and_free(out, full_operator(layer));
	fputs("</button></td>", out);
	put_name_cell(out, layer->name, label);
}

void put_name_row(FILE *out, const struct layer *layer, int first, int columns)
{
	fprintf(out, "<tr class=\"detail\"><td colspan=\"%d\"></td><td colspan=\"%d\"><p>", first,
		columns - first);
	put_escaped(out, "%s, output %s", layer->name ?: layer->operator_name,
		    format_shape(layer->shape).text);
	fputs("</p></td></tr>\n", out);
}
