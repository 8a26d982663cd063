/* SPDX-License-Identifier: GPL-2.0-only */
/* NXP's firmware: turns an inference request into a list of tasks */
#include "qemu/osdep.h"
#include "qemu/bitops.h"
#include "ethosu.h"
#include "ethosu-tflite.h"

#define COP1 0x31504f43
/* Product, custom DMA, stream version and MACs */
#define CHECKED_CONFIG_BITS 0xf80000ff
#define REGION_ALIGNMENT 16
#define BUILTIN_DEQUANTIZE 6

/* The speed of the Cortex-M33 is a guess. */
#define COPY_NS_PER_BYTE 4
#define CPU_OPERATOR_NS_PER_BYTE 40

enum {
    ACTION_CONFIG = 1,
    ACTION_STREAM = 2,
    ACTION_NOTHING = 5,
};

static void add_task(EthosuState *s, EthosuTask task)
{
    g_array_append_val(s->firmware.inference.tasks, task);
}

static void add_computing(EthosuState *s, int64_t ns)
{
    add_task(s, (EthosuTask) { TASK_COMPUTE, ns });
}

/* The functions that return text give the reason for a failure, or NULL. */
static const char *find_stream(const EthosuState *s, struct nxp_range payload,
                               struct nxp_range *stream)
{
    g_autofree uint32_t *words = ethosu_firmware_load(payload);
    uint32_t count = payload.size / 4, at = 1;

    if (!words || !count || payload.size % 4 || words[0] != COP1) {
        return "the network is not a COP1 payload";
    }
    while (at < count && (uint8_t)words[at] != ACTION_STREAM) {
        if ((uint8_t)words[at] == ACTION_NOTHING) {
            at++;
        } else if ((uint8_t)words[at] != ACTION_CONFIG || at + 2 >= count) {
            return "the payload has an unknown action";
        } else if ((words[at + 1] ^ s->variant->config) & CHECKED_CONFIG_BITS) {
            return "the payload is for another NPU";
        } else {
            at += 3;
        }
    }
    if (at == count) {
        return "the payload has no stream";
    }
    stream->address = payload.address + 4 * (at + 1);
    stream->size = 4 * (extract32(words[at], 8, 8) << 16 | words[at] >> 16);
    return stream->size / 4 < count - at ? NULL : "the stream is cut short";
}

static const char *add_stream(EthosuState *s, struct nxp_range payload,
                              const EthosuTask *regions, uint32_t fast_bytes)
{
    EthosuTask task = *regions;
    const char *fault = find_stream(s, payload, &task.stream);
    uint32_t addresses = task.stream.address;

    if (fault) {
        return fault;
    }
    if (fast_bytes > s->sram_bytes) {
        return "the fast scratch is larger than the SRAM";
    }
    task.kind = TASK_RUN_STREAM;
    task.regions[2] = s->sram_base;
    for (unsigned i = 0; i < task.region_count; i++) {
        addresses |= task.regions[i];
    }
    if (addresses % REGION_ALIGNMENT) {
        return "an address is not a multiple of 16";
    }
    add_task(s, task);
    return NULL;
}

/* The layout: two counts, a size for each tensor, and room for its address. */
static const char *plan_old_op(EthosuState *s,
                               const struct nxp_inference_request *request)
{
    struct nxp_range place = request->ifm[1];
    g_autofree uint32_t *layout = NULL;
    EthosuTask task = {};
    uint64_t tensors;

    if (request->ifm_count >= 2 && place.size >= 8) {
        layout = ethosu_firmware_load(place);
    }
    if (!layout) {
        return "there is no layout buffer";
    }
    tensors = 3ULL + layout[0] + layout[1];
    if (8 + 12 * tensors > place.size) {
        return "the layout buffer is too small";
    }

    task.region_count = MIN(tensors, ETHOSU_REGIONS);
    for (unsigned i = 0; i < tensors; i++) {
        uint64_t address =
            request->ifm[!i && request->ifm_count == 3 ? 2 : 0].address;

        if (i < ETHOSU_REGIONS) {
            task.regions[i] = address;
        }
        ethosu_firmware_store(place.address + 8 + 4 * tensors + 8 * i, &address,
                              sizeof(address));
    }
    return add_stream(s, request->network.range, &task, layout[4]);
}

/* Nothing tells this firmware how much fast scratch the stream needs. */
static const char *plan_new_op(EthosuState *s,
                               const struct nxp_inference_request *request)
{
    uint32_t arena = request->ifm[0].address + request->arena_offset;
    EthosuTask task = { .region_count = 3, .regions = { arena, arena } };

    if (request->ifm_count == 2) {
        task.regions[0] = request->ifm[1].address + request->flash_offset;
    }
    return add_stream(s, request->network.range, &task, 0);
}

static bool can_allocate(const struct tflite *model, uint32_t arena_bytes)
{
    for (uint32_t i = 0; i < model->operators.length; i++) {
        struct tflite_operator op = tflite_operator(model, i);
        bool fits = tflite_is_npu(model, &op) && arena_bytes >=
                    tflite_tensor(model, op.inputs, TFLITE_SCRATCH).bytes;

        if (!fits && op.builtin != BUILTIN_DEQUANTIZE &&
            !tflite_text_is(model, op.custom_name,
                            "TFLite_Detection_PostProcess")) {
            return false;
        }
    }
    return true;
}

/* With no buffers, Linux itself copies to and from the arena. */
static bool add_copies(EthosuState *s, const struct tflite *model,
                       struct tflite_vector list,
                       const struct nxp_range *buffers, uint32_t count,
                       bool may_be_larger)
{
    if (count && count != list.length) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bytes = tflite_tensor(model, list, i).bytes;

        if (buffers[i].size < bytes ||
            (buffers[i].size > bytes && !may_be_larger)) {
            return false;
        }
        add_computing(s, (int64_t)buffers[i].size * COPY_NS_PER_BYTE);
    }
    return true;
}

static bool add_operator(EthosuState *s, const struct tflite *model,
                         uint32_t index)
{
    const struct nxp_inference_request *request =
        &s->firmware.inference.request;
    struct tflite_operator op = tflite_operator(model, index);
    struct tflite_tensor first = tflite_tensor(model, op.inputs, 0);
    uint32_t file = request->network.range.address;
    struct nxp_range payload = { file + first.content.start,
                                 first.content.length };
    EthosuTask task = { .region_count = 3 };

    if (!tflite_is_npu(model, &op)) {
        add_computing(s, (int64_t)first.bytes * CPU_OPERATOR_NS_PER_BYTE);
        return true;
    }
    task.regions[0] = file +
        tflite_tensor(model, op.inputs, TFLITE_WEIGHTS).content.start;
    task.regions[1] = request->ifm[0].address;
    return !add_stream(s, payload, &task,
                       tflite_tensor(model, op.inputs,
                                     TFLITE_FAST_SCRATCH).bytes);
}

static bool plan_model(EthosuState *s,
                       const struct nxp_inference_request *request)
{
    g_autofree void *file = ethosu_firmware_load(request->network.range);
    struct tflite model;

    if (!file || !tflite_open(&model, file, request->network.range.size) ||
        !can_allocate(&model, request->ifm[0].size)) {
        return false;
    }
    add_task(s, (EthosuTask) { TASK_PROGRAM_PMU });
    if (!add_copies(s, &model, model.inputs, &request->ifm[1],
                    request->ifm_count - 1, false)) {
        return false;
    }
    for (uint32_t i = 0; i < model.operators.length; i++) {
        if (!add_operator(s, &model, i)) {
            return false;
        }
    }
    return add_copies(s, &model, model.outputs, request->ofm,
                      request->ofm_count, true);
}

static bool plan_op(EthosuState *s, const struct nxp_inference_request *request)
{
    const char *fault;

    add_task(s, (EthosuTask) { TASK_PROGRAM_PMU });
    fault = s->firmware.old_abi ? plan_old_op(s, request)
                                : plan_new_op(s, request);
    if (fault) {
        ethosu_breach(s, RULE_FAILED_OP, "%s", fault);
    }
    return !fault;
}

static bool plan(EthosuState *s, const struct nxp_inference_request *request)
{
    if (!request->ifm_count || request->ifm_count > NXP_MESSAGE_BUFFERS ||
        request->ofm_count > NXP_MESSAGE_BUFFERS) {
        ethosu_breach(s, RULE_BAD_REQUEST, "%u ifm and %u ofm buffers",
                      request->ifm_count, request->ofm_count);
        return false;
    }
    if (request->network.type != NXP_NETWORK_BUFFER) {
        ethosu_breach(s, RULE_BAD_REQUEST, "a network that is not in a buffer");
        return false;
    }
    return s->firmware.inference.is_op ? plan_op(s, request)
                                       : plan_model(s, request);
}

void ethosu_inference_plan(EthosuState *s, const uint8_t *payload)
{
    EthosuInference *inference = &s->firmware.inference;
    struct nxp_inference_request *request = &inference->request;
    struct nxp_inference_reply *reply = &inference->reply;
    bool is_good;

    memcpy(request, payload, sizeof(*request));
    inference->is_op = NXP_OP == (s->firmware.old_abi ? request->old_type
                                                      : request->type);
    inference->next_task = 0;
    g_array_set_size(inference->tasks, 0);
    is_good = plan(s, request);
    add_task(s, (EthosuTask) { is_good ? TASK_SUCCEED : TASK_FAIL });

    memset(reply, ETHOSU_GARBAGE, sizeof(*reply));
    reply->id = request->id;
    reply->count_cycles = request->count_cycles;
    reply->ofm_count = request->ofm_count;
    for (unsigned i = 0; i < MIN(reply->ofm_count, NXP_MESSAGE_BUFFERS); i++) {
        reply->ofm_sizes[i] = request->ofm[i].size;
    }
}
