/* SPDX-License-Identifier: GPL-2.0-only */
/* NXP's firmware: its view of memory, and the replies that need no NPU job */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "hw/irq.h"
#include "ethosu.h"
#include "ethosu-tflite.h"

/* The whole pool that the driver allocates from */
#define MAX_BUFFER_BYTES (256 << 20)

QEMU_BUILD_BUG_ON(sizeof(struct nxp_inference_request) !=
                  NXP_REQUEST_BYTES(false));
QEMU_BUILD_BUG_ON(sizeof(struct nxp_inference_reply) != 64);
QEMU_BUILD_BUG_ON(sizeof(struct nxp_capabilities_reply) != 64);
QEMU_BUILD_BUG_ON(sizeof(struct nxp_network_info_reply) != 312);
QEMU_BUILD_BUG_ON(sizeof(struct nxp_trace_record) != 48);

static const MemTxAttrs memory_only = { .memory = true };

/* Returns a copy to g_free(), or NULL. */
void *ethosu_firmware_load(struct nxp_range range)
{
    g_autofree void *copy = NULL;

    if (!range.size || range.size > MAX_BUFFER_BYTES) {
        return NULL;
    }
    copy = g_malloc(range.size);
    return address_space_read(&address_space_memory, range.address, memory_only,
                              copy, range.size) == MEMTX_OK ?
           g_steal_pointer(&copy) : NULL;
}

void ethosu_firmware_store(uint32_t address, const void *data, size_t size)
{
    address_space_write(&address_space_memory, address, memory_only, data,
                        size);
}

void ethosu_firmware_post(EthosuState *s, const struct ethosu_packet *packet)
{
    g_queue_push_tail(&s->firmware.outbox, g_memdup2(packet, sizeof(*packet)));
    qemu_irq_raise(s->firmware.outbox_irq);
}

void ethosu_firmware_reply(EthosuState *s, enum nxp_message_type type,
                           const void *payload, size_t size)
{
    struct nxp_header header = { NXP_MAGIC, type, size };
    struct ethosu_packet packet = { .length = sizeof(header) + size };

    /* A pong has no payload, yet claims one as long as its header. */
    if (type == NXP_MESSAGE_PONG) {
        header.length = sizeof(header);
    }
    memcpy(packet.data, &header, sizeof(header));
    memcpy(packet.data + sizeof(header), payload, size);
    ethosu_firmware_post(s, &packet);
}

static void send_capabilities(EthosuState *s, uint64_t id)
{
    static const uint8_t edges[NXP_ID_FIELDS + 1] = {
        0, 4, 8, 12, 16, 20, 28, 32,
    };
    uint32_t config = s->variant->config;
    struct nxp_capabilities_reply reply = {
        .id = id,
        .driver_version = { 0, 16, 0 },
        .config_fields = { extract32(config, 0, 4), extract32(config, 4, 4),
                           extract32(config, 27, 1) },
    };

    for (int i = 0; i < NXP_ID_FIELDS; i++) {
        reply.id_fields[i] = extract32(s->product->id, edges[i],
                                       edges[i + 1] - edges[i]);
    }
    ethosu_firmware_reply(s, NXP_MESSAGE_CAPABILITIES_REPLY, &reply,
                          sizeof(reply));
}

static void describe_tensors(const struct tflite *model,
                             struct tflite_vector list,
                             struct nxp_message_tensors *tensors)
{
    tensors->count = list.length;
    for (unsigned i = 0; i < MIN(list.length, NXP_MESSAGE_BUFFERS); i++) {
        struct tflite_tensor tensor = tflite_tensor(model, list, i);

        tensors->bytes[i] = tensor.bytes;
        tensors->types[i] = tensor.type;
        tensors->offsets[i] = tensor.arena_offset;
        tensors->ranks[i] = MIN(tensor.rank, NXP_MESSAGE_RANK);
        memcpy(tensors->shapes[i], tensor.shape, 4 * tensors->ranks[i]);
    }
}

static void send_network_info(EthosuState *s, const uint8_t *payload)
{
    struct nxp_network_info_request request;
    struct nxp_network_info_reply reply;
    g_autofree void *file = NULL;
    struct tflite model;

    memcpy(&request, payload, sizeof(request));
    memset(&reply, ETHOSU_GARBAGE, sizeof(reply));
    reply.id = request.id;
    reply.status = NXP_ERROR;
    file = ethosu_firmware_load(request.network.range);
    if (file && tflite_open(&model, file, request.network.range.size)) {
        snprintf(reply.description, sizeof(reply.description), "%.*s",
                 (int)model.description.length,
                 model.data + model.description.start);
        reply.is_vela = model.arena_plan.length != 0;
        describe_tensors(&model, model.inputs, &reply.inputs);
        describe_tensors(&model, model.outputs, &reply.outputs);
        reply.status = NXP_OK;
    }
    ethosu_firmware_reply(s, NXP_MESSAGE_NETWORK_INFO_REPLY, &reply,
                          sizeof(reply));
}

/* It ignores a type that it does not know, as that of the driver's greeting. */
void ethosu_firmware_answer(EthosuState *s, const struct nxp_header *header,
                            const uint8_t *payload)
{
    static const uint8_t version[4] = { 0, 2, 0 };

    switch (header->type) {
    case NXP_MESSAGE_PING:
        ethosu_firmware_reply(s, NXP_MESSAGE_PONG, "", 0);
        break;
    case NXP_MESSAGE_VERSION:
        ethosu_firmware_reply(s, NXP_MESSAGE_VERSION_REPLY, version,
                              sizeof(version));
        break;
    case NXP_MESSAGE_CAPABILITIES:
        /* The driver sends its request to cancel under this type. */
        if (header->length != sizeof(uint64_t)) {
            ethosu_breach(s, RULE_CANCEL, "a running inference was cancelled");
        }
        send_capabilities(s, ldq_le_p(payload));
        break;
    case NXP_MESSAGE_NETWORK_INFO:
        send_network_info(s, payload);
        break;
    }
}
