// SPDX-License-Identifier: MIT
/*
 * Names are paths, such as "net/block_3_project/FusedBatchNormV3;net/...". A label is
 * the rarest parts of the first path, with its longest words cut short and its numbers kept.
 */
#include "labels.h"

#include <ctype.h>

#include "cli/alloc.h"

#define MAX_PARTS 8 /* the last ones of a path */
#define PARTS_IN_LABEL 3
#define LONGEST_WORD 24
#define SHORTEST_WORD 3

struct part {
	const char *text;
	size_t length;
	size_t uses; /* in all names */
	bool chosen;
};

struct entry {
	const char *name;
	size_t index;
	struct part parts[MAX_PARTS];
	size_t num_parts;
	char *label;
	bool clashes;
};

static void split_path(struct entry *entry)
{
	const char *end = entry->name + (strcspn(entry->name, ";") ?: strlen(entry->name));

	while (end > entry->name && entry->num_parts < MAX_PARTS) {
		const char *slash = memrchr(entry->name, '/', end - entry->name);
		const char *start = slash ? slash + 1 : entry->name;

		entry->parts[entry->num_parts++] = (struct part){ start, end - start, 0, false };
		end = slash ?: entry->name;
	}
}

static int compare_parts(const void *left, const void *right)
{
	const struct part *a = *(struct part *const *)left, *b = *(struct part *const *)right;

	if (a->length != b->length)
		return a->length < b->length ? -1 : 1;
	return memcmp(a->text, b->text, a->length);
}

static void count_uses(struct entry *entries, size_t num_entries)
{
	struct part **parts = must_new(num_entries * MAX_PARTS, sizeof(void *));
	size_t count = 0, end;

	for (size_t i = 0; i < num_entries; i++)
		for (size_t k = 0; k < entries[i].num_parts; k++)
			parts[count++] = &entries[i].parts[k];
	qsort(parts, count, sizeof(void *), compare_parts);
	for (size_t start = 0; start < count; start = end) {
		for (end = start + 1; end < count && !compare_parts(&parts[start], &parts[end]);)
			end++;
		for (size_t i = start; i < end; i++)
			parts[i]->uses = end - start;
	}
	free(parts);
}

static void choose_rarest(struct entry *entry)
{
	struct part *rarest = NULL;

	for (struct part *part = entry->parts; part < entry->parts + entry->num_parts; part++)
		if (!part->chosen &&
		    (!rarest || part->uses < rarest->uses ||
		     (part->uses == rarest->uses && part->length > rarest->length)))
			rarest = part;
	if (rarest)
		rarest->chosen = true;
}

/* Writes the chosen parts, with no word longer than @longest, and returns their length. */
static size_t join(const struct entry *entry, size_t longest, char *label)
{
	size_t length = 0;

	for (size_t i = entry->num_parts; i--;) {
		const struct part *part = &entry->parts[i];
		size_t word = 0;

		if (!part->chosen)
			continue;
		if (length)
			label[length++] = '/';
		for (size_t k = 0; k < part->length; k++) {
			word = islower((unsigned char)part->text[k]) ?
				       word + 1 :
				       (size_t)!!isupper((unsigned char)part->text[k]);
			if (word <= longest)
				label[length++] = part->text[k];
		}
	}
	label[length] = '\0';
	return length;
}

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

static void write_label(struct entry *entry, size_t width)
{
	size_t length = join(entry, SIZE_MAX, entry->label);
	const char *end;

	for (size_t longest = LONGEST_WORD; length > width && longest >= SHORTEST_WORD; longest--)
		length = join(entry, longest, entry->label);
	if (length <= width)
		return;
	for (end = entry->label + length - (width - 2); continues_character(*end);)
		end++;
	memmove(entry->label + 2, end, strlen(end) + 1);
	memset(entry->label, '.', 2);
}

static int compare_labels(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return strcmp(a->label, b->label) ?: strcmp(a->name, b->name);
}

static void find_clashes(struct entry *entries, size_t count)
{
	size_t end;

	qsort(entries, count, sizeof(*entries), compare_labels);
	for (size_t start = 0; start < count; start = end) {
		bool clash;

		for (end = start + 1;
		     end < count && !strcmp(entries[start].label, entries[end].label);)
			end++;
		clash = strcmp(entries[start].name, entries[end - 1].name) != 0;
		for (size_t i = start; i < end; i++)
			entries[i].clashes = clash;
	}
}

/* The last resort, for names that differ only in what was left out. */
static char *numbered(const struct entry *entry, size_t width)
{
	size_t kept = strnlen(entry->label, width - snprintf(NULL, 0, "#%zu", entry->index));

	while (kept && continues_character(entry->label[kept]))
		kept--;
	return text_printf("%.*s#%zu", (int)kept, entry->label, entry->index);
}

char **shorten_names(const char *const *names, size_t count, size_t width)
{
	struct entry *entries = must_new(count, sizeof(*entries));
	char **labels = must_new(count + 1, sizeof(*labels));

	for (size_t i = 0; i < count; i++) {
		struct entry *entry = &entries[i];

		*entry = (struct entry){ .name = names[i] ?: "", .index = i, .clashes = true };
		entry->label = must_new(strlen(entry->name) + 1, 1);
		split_path(entry);
		for (size_t k = 0; k < entry->num_parts; k++)
			entry->parts[k].chosen = strcspn(entry->name, ";") <= width;
	}
	count_uses(entries, count);
	for (int round = 0; round < PARTS_IN_LABEL; round++) {
		for (struct entry *entry = entries; entry < entries + count; entry++) {
			if (!entry->clashes)
				continue;
			choose_rarest(entry);
			write_label(entry, width);
		}
		find_clashes(entries, count);
	}

	for (struct entry *entry = entries; entry < entries + count; entry++) {
		labels[entry->index] = entry->clashes ? numbered(entry, width) :
							must(strdup(entry->label));
		free(entry->label);
	}
	free(entries);
	return labels;
}

char **layer_labels(const struct profile *profile, size_t width)
{
	const struct model_facts *facts = &profile->network->facts;
	size_t count = profile->num_layers + facts->num_cpu_operators;
	const char **names = must_new(count, sizeof(*names));
	char **labels;

	for (size_t i = 0; i < profile->num_layers; i++)
		names[i] = profile->layers[i].layer->name;
	for (size_t i = 0; i < facts->num_cpu_operators; i++)
		names[profile->num_layers + i] = facts->cpu_operators[i].name;
	labels = shorten_names(names, count, width);
	free(names);
	return labels;
}

void free_labels(char **labels)
{
	for (size_t i = 0; labels[i]; i++)
		free(labels[i]);
	free(labels);
}
