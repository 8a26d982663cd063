/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What NXP's firmware and delegate read from a .tflite file. It is apart from
 * the product's reader, so that each checks the other. Whatever is absent or
 * lies outside the file reads as 0.
 *
 * Shared by the device and the guest programs, both little-endian. Include
 * the standard types and string.h first.
 */
#ifndef ETHOSU_TFLITE_H
#define ETHOSU_TFLITE_H

#define TFLITE_MAX_RANK 8

/* The first inputs of an NPU operator */
enum {
    TFLITE_PAYLOAD,
    TFLITE_WEIGHTS,
    TFLITE_SCRATCH,
    TFLITE_FAST_SCRATCH,
    TFLITE_FIXED_INPUTS,
};

struct tflite_vector {
    uint64_t start;
    uint32_t length;
};

struct tflite {
    const uint8_t *data;
    size_t size;
    struct tflite_vector codes, buffers, description, arena_plan;
    /* Of the first subgraph */
    struct tflite_vector tensors, inputs, outputs, operators;
};

struct tflite_tensor {
    uint32_t type;
    uint32_t bytes;
    uint32_t rank;
    uint32_t shape[TFLITE_MAX_RANK];
    /* UINT32_MAX if Vela gave it no place */
    uint32_t arena_offset;
    struct tflite_vector content;
};

struct tflite_operator {
    uint32_t builtin;
    struct tflite_vector custom_name, inputs, outputs;
};

static inline uint32_t tflite_load(const struct tflite *file, uint64_t at,
                                   size_t size)
{
    uint32_t value = 0;

    if (at && at < file->size && size <= file->size - at) {
        memcpy(&value, file->data + at, size);
    }
    return value;
}

static inline uint64_t tflite_follow(const struct tflite *file, uint64_t at)
{
    uint32_t distance = tflite_load(file, at, 4);

    return distance ? at + distance : 0;
}

static inline uint64_t tflite_field(const struct tflite *file, uint64_t table,
                                    unsigned field)
{
    uint64_t slots = table - (int32_t)tflite_load(file, table, 4);
    uint32_t offset = tflite_load(file, slots + 4 + 2 * field, 2);

    return offset && 4 + 2 * field < tflite_load(file, slots, 2) ?
           table + offset : 0;
}

static inline uint32_t tflite_number(const struct tflite *file, uint64_t table,
                                     unsigned field, size_t size)
{
    return tflite_load(file, tflite_field(file, table, field), size);
}

static inline struct tflite_vector tflite_vector(const struct tflite *file,
                                                 uint64_t table, unsigned field)
{
    uint64_t at = tflite_follow(file, tflite_field(file, table, field));
    struct tflite_vector vector = { at + 4, tflite_load(file, at, 4) };

    return vector.start + vector.length <= file->size ?
           vector : (struct tflite_vector) { 0 };
}

static inline uint64_t tflite_item(struct tflite_vector vector, uint64_t index)
{
    return index < vector.length ? vector.start + 4 * index : 0;
}

static inline uint64_t tflite_table(const struct tflite *file,
                                    struct tflite_vector vector, uint32_t index)
{
    return tflite_follow(file, tflite_item(vector, index));
}

static inline bool tflite_text_is(const struct tflite *file,
                                  struct tflite_vector text, const char *wanted)
{
    return text.length == strlen(wanted) &&
           !memcmp(file->data + text.start, wanted, text.length);
}

static inline struct tflite_vector tflite_buffer(const struct tflite *file,
                                                 uint32_t index)
{
    return tflite_vector(file, tflite_table(file, file->buffers, index), 0);
}

static inline bool tflite_open(struct tflite *file, const void *data,
                               size_t size)
{
    struct tflite_vector metadata;
    uint32_t model;
    uint64_t graph;

    *file = (struct tflite) { .data = data, .size = size };
    if (size < 8 || memcmp(file->data + 4, "TFL3", 4) != 0) {
        return false;
    }
    memcpy(&model, data, sizeof(model));
    file->codes = tflite_vector(file, model, 1);
    graph = tflite_table(file, tflite_vector(file, model, 2), 0);
    file->description = tflite_vector(file, model, 3);
    file->buffers = tflite_vector(file, model, 4);
    metadata = tflite_vector(file, model, 6);

    file->tensors = tflite_vector(file, graph, 0);
    file->inputs = tflite_vector(file, graph, 1);
    file->outputs = tflite_vector(file, graph, 2);
    file->operators = tflite_vector(file, graph, 3);
    for (uint32_t i = 0; i < metadata.length; i++) {
        uint64_t entry = tflite_table(file, metadata, i);

        if (tflite_text_is(file, tflite_vector(file, entry, 0),
                           "OfflineMemoryAllocation")) {
            file->arena_plan = tflite_buffer(file,
                                             tflite_number(file, entry, 1, 4));
        }
    }
    return graph;
}

/* The tensor that item @index of @list names */
static inline struct tflite_tensor tflite_tensor(const struct tflite *file,
                                                 struct tflite_vector list,
                                                 uint32_t index)
{
    /* By type: float32, float16, int32, uint8, int64, string, bool, int16 */
    static const uint8_t widths[] = { 4, 2, 4, 1, 8, 1, 1, 2 };
    uint32_t number = tflite_load(file, tflite_item(list, index), 4);
    uint64_t table = tflite_table(file, file->tensors, number);
    struct tflite_vector shape = tflite_vector(file, table, 0);
    /* The plan has three words before its offsets. */
    uint64_t planned = 4 * (3ULL + number);
    struct tflite_tensor tensor = {
        .type = tflite_number(file, table, 1, 1),
        .arena_offset = UINT32_MAX,
        .content = tflite_buffer(file, tflite_number(file, table, 2, 4)),
    };

    tensor.bytes = tensor.type < sizeof(widths) ? widths[tensor.type] : 1;
    while (tensor.rank < shape.length && tensor.rank < TFLITE_MAX_RANK) {
        uint32_t side = tflite_load(file, tflite_item(shape, tensor.rank), 4);

        tensor.shape[tensor.rank++] = side;
        tensor.bytes *= side;
    }
    if (planned < file->arena_plan.length) {
        tensor.arena_offset =
            tflite_load(file, file->arena_plan.start + planned, 4);
    }
    return tensor;
}

static inline struct tflite_operator tflite_operator(const struct tflite *file,
                                                     uint32_t index)
{
    uint64_t table = tflite_table(file, file->operators, index);
    uint64_t code = tflite_table(file, file->codes,
                                 tflite_number(file, table, 0, 4));

    return (struct tflite_operator) {
        .builtin = tflite_number(file, code, 3, 4) ?:
                   tflite_number(file, code, 0, 1),
        .custom_name = tflite_vector(file, code, 1),
        .inputs = tflite_vector(file, table, 1),
        .outputs = tflite_vector(file, table, 2),
    };
}

static inline bool tflite_is_npu(const struct tflite *file,
                                 const struct tflite_operator *op)
{
    return tflite_text_is(file, op->custom_name, "ethos-u");
}

#endif
