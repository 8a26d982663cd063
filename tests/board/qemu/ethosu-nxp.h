/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The messages between NXP's Linux driver and its Cortex-M33 firmware.
 *
 * Shared by the device, the board's kernel modules and the guest programs.
 * Include the fixed-width integer types first.
 */
#ifndef ETHOSU_NXP_H
#define ETHOSU_NXP_H

#define NXP_CHANNEL_NAME    "rpmsg-ethosu-channel"
#define NXP_CHANNEL_ADDRESS 30
#define NXP_MAGIC           0x41457631

#define NXP_COUNTERS        4
#define NXP_MESSAGE_BUFFERS 4
#define NXP_MESSAGE_RANK    4

enum nxp_message_type {
    NXP_MESSAGE_PING = 2,
    NXP_MESSAGE_PONG = 3,
    NXP_MESSAGE_INFERENCE = 4,
    NXP_MESSAGE_INFERENCE_REPLY = 5,
    NXP_MESSAGE_VERSION = 6,
    NXP_MESSAGE_VERSION_REPLY = 7,
    NXP_MESSAGE_CAPABILITIES = 8,
    NXP_MESSAGE_CAPABILITIES_REPLY = 9,
    NXP_MESSAGE_NETWORK_INFO = 10,
    NXP_MESSAGE_NETWORK_INFO_REPLY = 11,
    NXP_MESSAGE_POWER = 14,
};

enum nxp_status {
    NXP_OK,
    NXP_ERROR,
    NXP_RUNNING,
    NXP_REJECTED,
    NXP_ABORTED,
    NXP_ABORTING,
};

enum nxp_inference_type {
    NXP_MODEL,
    NXP_OP,
};

enum nxp_network_type {
    NXP_NETWORK_BUFFER = 1,
    NXP_NETWORK_INDEX,
};

enum nxp_power {
    NXP_SUSPEND,
    NXP_RESUME,
};

/* The payload follows at once, so its 64-bit fields are not aligned. */
struct nxp_header {
    uint32_t magic;
    uint32_t type;
    uint32_t length;
};

struct nxp_range {
    uint32_t address;
    uint32_t size;
};

struct nxp_network_place {
    uint32_t type;
    struct nxp_range range;
};

struct nxp_inference_request {
    uint64_t id;
    uint32_t ifm_count;
    struct nxp_range ifm[NXP_MESSAGE_BUFFERS];
    uint32_t ofm_count;
    struct nxp_range ofm[NXP_MESSAGE_BUFFERS];
    struct nxp_network_place network;
    uint8_t events[NXP_COUNTERS];
    uint32_t count_cycles;
    union {
        uint32_t old_type;
        uint32_t arena_offset;
    };
    /* The old ABI's request ends here. */
    uint32_t flash_offset;
    uint32_t type;
};

#define NXP_REQUEST_BYTES(old_abi) ((old_abi) ? 104 : 112)

struct nxp_inference_reply {
    uint64_t id;
    uint32_t ofm_count;
    uint32_t ofm_sizes[NXP_MESSAGE_BUFFERS];
    uint32_t status;
    uint8_t events[NXP_COUNTERS];
    uint32_t counts[NXP_COUNTERS];
    uint32_t count_cycles;
    uint64_t cycles;
};

/* The fields of the ID register, from its lowest bits up */
#define NXP_ID_FIELDS 7

struct nxp_capabilities_reply {
    uint64_t id;
    uint32_t id_fields[NXP_ID_FIELDS];
    /* Patch, minor, major */
    uint32_t driver_version[3];
    /* log2 of the MACs, stream version, custom DMA */
    uint32_t config_fields[3];
};

struct nxp_network_info_request {
    uint64_t id;
    struct nxp_network_place network;
};

struct nxp_message_tensors {
    uint32_t count;
    uint32_t bytes[NXP_MESSAGE_BUFFERS];
    uint32_t types[NXP_MESSAGE_BUFFERS];
    uint32_t offsets[NXP_MESSAGE_BUFFERS];
    uint32_t ranks[NXP_MESSAGE_BUFFERS];
    uint32_t shapes[NXP_MESSAGE_BUFFERS][NXP_MESSAGE_RANK];
};

struct nxp_network_info_reply {
    uint64_t id;
    char description[32];
    uint32_t is_vela;
    struct nxp_message_tensors inputs;
    struct nxp_message_tensors outputs;
    uint32_t status;
};

/* One slot of the trace that an OP inference writes to its only ofm buffer */
struct nxp_trace_record {
    uint64_t cycles;
    uint32_t qread;
    uint32_t status;
    struct {
        uint32_t event;
        uint32_t count;
    } counters[NXP_COUNTERS];
};

#endif
