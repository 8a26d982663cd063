// SPDX-License-Identifier: MIT
/*
 * The facts as a row of entries; Documentation/models.rst is the format. One table
 * for each kind of entry drives both directions. Add fields only at a table's end.
 */
#include <stdio.h>

#include "array.h"
#include "error.h"
#include "facts.h"
#include "span.h"

enum entry_tag {
	ENTRY_MODEL = 1,
	ENTRY_BUILD,
	ENTRY_MEMORY,
	ENTRY_CPU_OPERATOR,
	ENTRY_WARNING,
	ENTRY_MESA_STEP,
	NUM_ENTRY_TAGS
};

struct field {
	enum {
		FIELD_END,
		FIELD_TEXT,
		FIELD_BOOL,
		FIELD_U32,
		FIELD_U64
	} type;
	size_t offset;
	uint64_t
		limit; /* if not 0, a value from here on is from a later release, and is read as 0 */
};

#define TEXT(type, member) { FIELD_TEXT, offsetof(struct type, member), 0 }
#define BOOL(type, member) { FIELD_BOOL, offsetof(struct type, member), 0 }
#define U32(type, member) { FIELD_U32, offsetof(struct type, member), 0 }
#define U64(type, member) { FIELD_U64, offsetof(struct type, member), 0 }
#define ENUM(type, member, limit) { FIELD_U32, offsetof(struct type, member), limit }

_Static_assert(sizeof(enum model_kind) == sizeof(uint32_t), "enums are stored through uint32_t");

static const struct field model_fields[] = {
	ENUM(model_facts, kind, MODEL_EXECUTORCH + 1),
	U32(model_facts, num_mesa_jobs),
	{ 0 },
};

static const struct field build_fields[] = {
	TEXT(build, accelerator),
	TEXT(build, vela_version),
	TEXT(build, system_config),
	TEXT(build, memory_mode_name),
	TEXT(build, flags),
	ENUM(build, memory_mode, MEMORY_MODE_DEDICATED_SRAM + 1),
	ENUM(build, optimise, OPTIMISE_SIZE + 1),
	U64(build, arena_cache_bytes),
	U64(build, clock_hz),
	BOOL(build, cop2),
	BOOL(build, separate_io_regions),
	U64(build, weight_bytes),
	U64(build, scratch_bytes),
	U64(build, fast_scratch_bytes),
	BOOL(build, has_plan),
	ENUM(build, weights_in, NUM_PLAN_MEMORIES),
	ENUM(build, features_in, NUM_PLAN_MEMORIES),
	U64(build, npu_cycles),
	U64(build, total_cycles),
	BOOL(build, old_compiler),
	{ 0 },
};

static const struct field memory_fields[] = {
	U64(memory_plan, bytes_per_s),
	U64(memory_plan, used_bytes),
	U64(memory_plan, feature_read_bytes),
	U64(memory_plan, feature_write_bytes),
	U64(memory_plan, weight_read_bytes),
	U64(memory_plan, weight_write_bytes),
	U64(memory_plan, total_bytes),
	U64(memory_plan, access_cycles),
	{ 0 },
};

static const struct field cpu_operator_fields[] = {
	TEXT(cpu_operator, type),
	TEXT(cpu_operator, name),
	TEXT(cpu_operator, shape),
	U32(cpu_operator, jobs_before),
	ENUM(cpu_operator, reason, NUM_CPU_REASONS),
	U32(cpu_operator, number),
	{ 0 },
};

static const struct field warning_fields[] = { { FIELD_TEXT, 0, 0 }, { 0 } };

static const struct field step_fields[] = {
	U32(mesa_step, operator_index),
	U32(mesa_step, jobs_before),
	BOOL(mesa_step, on_npu),
	BOOL(mesa_step, absorbs_pad),
	ENUM(mesa_step, signature.kind, ETHOSU_MON_OPERATION_DMA + 1),
	U32(mesa_step, signature.height),
	U32(mesa_step, signature.width),
	U32(mesa_step, signature.depth),
	U32(mesa_step, signature.input_depth),
	U32(mesa_step, signature.kernel_height),
	U32(mesa_step, signature.kernel_width),
	U32(mesa_step, follows),
	{ 0 },
};

static const struct field *const entry_fields[NUM_ENTRY_TAGS] = {
	[ENTRY_MODEL] = model_fields,	  [ENTRY_BUILD] = build_fields,
	[ENTRY_MEMORY] = memory_fields,	  [ENTRY_CPU_OPERATOR] = cpu_operator_fields,
	[ENTRY_WARNING] = warning_fields, [ENTRY_MESA_STEP] = step_fields,
};

/* With no @bytes it only measures. */
struct encoder {
	uint8_t *bytes;
	size_t size;
};

static void put_number(struct encoder *encoder, uint64_t number)
{
	do {
		if (encoder->bytes)
			encoder->bytes[encoder->size] = (number & 0x7f) | (number > 0x7f) << 7;
		encoder->size++;
		number >>= 7;
	} while (number);
}

static void put_text(struct encoder *encoder, const char *text)
{
	size_t length = text ? strnlen(text, FACTS_MAX_TEXT) : 0;

	put_number(encoder, length);
	if (encoder->bytes && length)
		memcpy(encoder->bytes + encoder->size, text, length);
	encoder->size += length;
}

static void put_fields(struct encoder *encoder, const struct field *field, const void *object)
{
	for (; field->type; field++) {
		const void *member = (const char *)object + field->offset;

		if (field->type == FIELD_TEXT)
			put_text(encoder, *(char *const *)member);
		else if (field->type == FIELD_BOOL)
			put_number(encoder, *(const bool *)member);
		else if (field->type == FIELD_U32)
			put_number(encoder, *(const uint32_t *)member);
		else
			put_number(encoder, *(const uint64_t *)member);
	}
}

static void put_entry(struct encoder *encoder, enum entry_tag tag, const void *object)
{
	struct encoder body = { 0 };

	put_fields(&body, entry_fields[tag], object);
	put_number(encoder, tag);
	put_number(encoder, body.size);
	put_fields(encoder, entry_fields[tag], object);
}

static void put_facts(struct encoder *encoder, const struct model_facts *facts)
{
	put_entry(encoder, ENTRY_MODEL, facts);
	put_entry(encoder, ENTRY_BUILD, &facts->build);
	for (size_t i = 0; i < NUM_PLAN_MEMORIES && facts->build.has_plan; i++)
		put_entry(encoder, ENTRY_MEMORY, &facts->build.plan[i]);
	for (size_t i = 0; i < facts->num_cpu_operators; i++)
		put_entry(encoder, ENTRY_CPU_OPERATOR, &facts->cpu_operators[i]);
	for (size_t i = 0; i < facts->num_warnings; i++)
		put_entry(encoder, ENTRY_WARNING, &facts->warnings[i]);
	for (size_t i = 0; i < facts->num_steps; i++)
		put_entry(encoder, ENTRY_MESA_STEP, &facts->steps[i]);
}

int facts_encode(const struct model_facts *facts, uint8_t **bytes, size_t *size,
		 struct ethosu_mon_error *error)
{
	struct encoder encoder = { 0 };

	put_facts(&encoder, facts);
	if (encoder.size > FACTS_MAX_SIZE)
		return fail(error, EFBIG, "the model's facts are over the limit of %d MiB",
			    FACTS_MAX_SIZE >> 20);
	encoder = (struct encoder){ .bytes = array_new(encoder.size, 1) };
	if (!encoder.bytes)
		return fail_memory(error);
	put_facts(&encoder, facts);
	*bytes = encoder.bytes;
	*size = encoder.size;
	return 0;
}

static bool get_number(struct byte_span *rest, uint64_t *number)
{
	*number = 0;
	for (unsigned int shift = 0; shift < 64 && rest->size; shift += 7) {
		uint8_t byte = *rest->data++;

		rest->size--;
		*number |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return true;
	}
	return false;
}

static bool get_span(struct byte_span *rest, struct byte_span *span)
{
	uint64_t size;

	if (!get_number(rest, &size) || size > rest->size)
		return false;
	*span = (struct byte_span){ rest->data, size };
	*rest = (struct byte_span){ rest->data + size, rest->size - size };
	return true;
}

static int get_field(struct byte_span *body, const struct field *field, void *member)
{
	struct byte_span text;
	uint64_t number;

	if (field->type == FIELD_TEXT) {
		char **target = member;

		if (!get_span(body, &text))
			return -EBADMSG;
		free(*target);
		*target = text.size ?
				  strndup((const char *)text.data, MIN(text.size, FACTS_MAX_TEXT)) :
				  NULL;
		return text.size && !*target ? -ENOMEM : 0;
	}

	if (!get_number(body, &number))
		return -EBADMSG;
	if (field->limit && number >= field->limit)
		number = 0;
	if (field->type == FIELD_BOOL)
		*(bool *)member = number;
	else if (field->type == FIELD_U32)
		*(uint32_t *)member = number;
	else
		*(uint64_t *)member = number;
	return 0;
}

static int fail_corrupt(struct ethosu_mon_error *error)
{
	return fail(error, EBADMSG, "the facts about a model are corrupt");
}

/* An entry of an earlier release may end early, and one of a later release late. */
static int get_fields(struct byte_span body, enum entry_tag tag, void *object,
		      struct ethosu_mon_error *error)
{
	for (const struct field *field = entry_fields[tag]; field->type && body.size; field++) {
		int ret = get_field(&body, field, (char *)object + field->offset);

		if (ret)
			return ret == -ENOMEM ? fail_memory(error) : fail_corrupt(error);
	}
	return 0;
}

static int get_cpu_operator(struct model_facts *facts, struct byte_span body,
			    struct ethosu_mon_error *error)
{
	struct cpu_operator op = { 0 };
	int ret = get_fields(body, ENTRY_CPU_OPERATOR, &op, error);

	if (!ret)
		ret = facts_add_cpu_operator(facts, &op, error);
	free(op.type);
	free(op.name);
	free(op.shape);
	return ret;
}

static int get_warning(struct model_facts *facts, struct byte_span body,
		       struct ethosu_mon_error *error)
{
	char *text = NULL;
	int ret = get_fields(body, ENTRY_WARNING, &text, error);

	if (!ret && text)
		ret = facts_add_warning(facts, error, "%s", text);
	free(text);
	return ret;
}

static int get_step(struct model_facts *facts, struct byte_span body,
		    struct ethosu_mon_error *error)
{
	uint32_t jobs_before = facts->num_steps ? facts->steps[facts->num_steps - 1].jobs_before :
						  0;
	struct mesa_step step = { 0 };
	int ret = get_fields(body, ENTRY_MESA_STEP, &step, error);

	if (ret)
		return ret;
	if (step.operator_index >= facts->num_cpu_operators || step.jobs_before < jobs_before ||
	    (uint64_t)step.jobs_before + step.on_npu > facts->num_mesa_jobs)
		return fail_corrupt(error);
	return facts_add_step(facts, &step, error);
}

int facts_decode(struct model_facts *facts, const uint8_t *bytes, size_t size,
		 struct ethosu_mon_error *error)
{
	struct byte_span rest = { bytes, size }, body;
	size_t memories = 0;
	uint64_t tag;
	int ret = 0;

	while (rest.size && !ret) {
		if (!get_number(&rest, &tag) || !get_span(&rest, &body))
			return fail_corrupt(error);
		if (tag == ENTRY_MODEL && !facts->num_steps)
			ret = get_fields(body, ENTRY_MODEL, facts, error);
		else if (tag == ENTRY_BUILD)
			ret = get_fields(body, ENTRY_BUILD, &facts->build, error);
		else if (tag == ENTRY_MEMORY && memories < NUM_PLAN_MEMORIES)
			ret = get_fields(body, ENTRY_MEMORY, &facts->build.plan[memories++], error);
		else if (tag == ENTRY_CPU_OPERATOR)
			ret = get_cpu_operator(facts, body, error);
		else if (tag == ENTRY_WARNING)
			ret = get_warning(facts, body, error);
		else if (tag == ENTRY_MESA_STEP)
			ret = get_step(facts, body, error);
	}
	return ret;
}
