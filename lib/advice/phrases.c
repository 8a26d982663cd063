// SPDX-License-Identifier: MIT
/* Parts of sentences that several rules use. */
#include "advice_rule.h"
#include "array.h"

#define MAX_NAME_BYTES 48

void put_layer(FILE *out, const struct evidence *evidence, size_t index)
{
	const char *name = evidence->breakdown->layers[index].layer->name;
	/* TensorFlow joins the names of fused operators with semicolons. */
	size_t end = name ? strcspn(name, ";") : 0, start = end - MIN(end, MAX_NAME_BYTES);

	fprintf(out, "#%zu %.64s", index, evidence->types[index]->name);
	while (start && (name[start] & 0xc0) == 0x80)
		start++;
	if (start < end)
		fprintf(out, " (%s%.*s)", start ? "..." : "", (int)(end - start), name + start);
}

double percent_of_layers(const struct evidence *evidence, const struct advice *item)
{
	double share = 0;

	for (size_t i = 0; i < item->num_layers; i++)
		share += evidence->breakdown->layers[item->layers[i]].cost.share;
	return 100 * fmin(share, 1);
}
