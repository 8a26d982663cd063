// SPDX-License-Identifier: MIT
/* A result as JSON. Each row of a table takes one line. */
#include "cli/alloc.h"
#include "cli/text.h"
#include "renderer.h"

struct caveat {
	char *key;
	enum quality quality;
	char *reason;
};

/* An object or an array that is open. */
struct level {
	char closer;
	bool has_members;
	bool is_one_line;
	char *name; /* if its caveats go to the level above */
	struct caveat *caveats;
	size_t num_caveats;
};

struct json_result {
	struct result result;
	struct level levels[MAX_DEPTH + 3]; /* with the whole, and two for caveats */
	size_t num_levels;
	bool has_level[MAX_DEPTH]; /* by open part */
	size_t hidden; /* the open parts that programs do not get */
};

static struct level *innermost(struct json_result *json)
{
	return &json->levels[json->num_levels - 1];
}

static bool is_in_array(struct json_result *json)
{
	return innermost(json)->closer == ']';
}

/* Nearly all text needs no escape, and a large result has millions of keys. */
static void put_string(FILE *out, const char *text)
{
	const char *end = text;

	while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
		end++;
	if (*end) {
		put_json_text(out, text);
		return;
	}
	putc('"', out);
	fputs(text, out);
	putc('"', out);
}

static void start_member(struct json_result *json, const char *key)
{
	struct level *level = innermost(json);
	FILE *out = json->result.out;

	if (level->has_members)
		fputs(level->is_one_line ? ", " : ",", out);
	if (!level->is_one_line)
		fprintf(out, "\n%*s", 2 * (int)json->num_levels, "");
	level->has_members = true;
	if (!is_in_array(json)) {
		put_string(out, key);
		fputs(": ", out);
	}
}

static void open_level(struct json_result *json, const char *key, bool is_array, bool is_one_line)
{
	start_member(json, key);
	putc(is_array ? '[' : '{', json->result.out);
	is_one_line |= innermost(json)->is_one_line;
	json->levels[json->num_levels++] = (struct level){ .closer = is_array ? ']' : '}',
							   .is_one_line = is_one_line };
}

static void close_level(struct json_result *json)
{
	struct level *level = &json->levels[--json->num_levels];

	if (level->has_members && !level->is_one_line)
		fprintf(json->result.out, "\n%*s", 2 * (int)json->num_levels, "");
	putc(level->closer, json->result.out);
	free(level->name);
}

static void put_member(struct json_result *json, const char *key, const char *text)
{
	start_member(json, key);
	put_string(json->result.out, text);
}

static void put_caveats(struct json_result *json)
{
	struct level *level = innermost(json);

	if (!level->num_caveats)
		return;
	open_level(json, "caveats", false, false);
	for (size_t i = 0; i < level->num_caveats; i++) {
		struct caveat *caveat = &level->caveats[i];

		open_level(json, caveat->key, false, true);
		put_member(json, "quality", quality_name(caveat->quality));
		if (caveat->reason)
			put_member(json, "reason", caveat->reason);
		close_level(json);
		free(caveat->key);
		free(caveat->reason);
	}
	close_level(json);
	free(level->caveats);
}

static void add_caveat(struct json_result *json, const char *key, const struct value *value)
{
	struct level *level = innermost(json);
	char *path = text_printf("%s", key ?: "");

	for (; level->name; level--) {
		char *longer = text_printf("%s%s%s", level->name, *path ? "." : "", path);

		free(path);
		path = longer;
	}
	if (level->num_caveats && !strcmp(level->caveats[level->num_caveats - 1].key, path)) {
		free(path);
		return;
	}
	must_make_room(level->caveats, level->num_caveats);
	level->caveats[level->num_caveats++] = (struct caveat){
		path, value->quality, value->reason ? text_printf("%s", value->reason) : NULL
	};
}

static void begin(struct result *result, const struct part *part)
{
	struct json_result *json = (struct json_result *)result;
	bool is_array = part->kind == PART_LIST || (part->table && !part->table->is_map);
	bool has_place = part->key || is_in_array(json);

	json->has_level[result->depth] = has_place && !json->hidden;
	if (json->hidden || (!has_place && (part->kind == PART_ROW || part->kind == PART_LIST))) {
		json->hidden++;
	} else if (has_place) {
		open_level(json, part->key, is_array, part->kind == PART_ROW);
		if (part->kind != PART_GROUP && part->kind != PART_ROW)
			innermost(json)->name = text_printf("%s", part->key ?: "");
	}
}

static void end(struct result *result, enum part_kind kind __attribute__((unused)))
{
	struct json_result *json = (struct json_result *)result;

	if (json->hidden) {
		json->hidden--;
	} else if (json->has_level[result->depth]) {
		put_caveats(json);
		close_level(json);
	}
}

static void put_field(struct result *result, const struct field *field, const struct value *value)
{
	struct json_result *json = (struct json_result *)result;

	if (json->hidden || (!field->key && !is_in_array(json)))
		return;
	start_member(json, field->key);
	if (!value_is_known(*value))
		fputs("null", result->out);
	else if (value->unit == UNIT_TEXT)
		put_string(result->out, value->id ?: value->text);
	else if (value->unit == UNIT_BOOL)
		fputs(value->number ? "true" : "false", result->out);
	else
		put_plain_number(result->out, field, value);
	if (needs_caveat(field, value) || (!value_is_known(*value) && value->reason))
		add_caveat(json, field->key, value);
}

static void finish(struct result *result)
{
	struct json_result *json = (struct json_result *)result;

	put_caveats(json);
	close_level(json);
	putc('\n', result->out);
}

struct result *json_renderer_open(FILE *out, bool one_line)
{
	static const struct renderer renderer = { begin, end, put_field, NULL, finish };
	struct json_result *json = must_new(1, sizeof(*json));

	json->result.renderer = &renderer;
	json->levels[json->num_levels++] = (struct level){ .closer = '}', .is_one_line = one_line };
	putc('{', out);
	return &json->result;
}
