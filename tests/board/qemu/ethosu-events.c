/* SPDX-License-Identifier: GPL-2.0-only */
/* Ethos-U: each product's events, as sums of the device's tallies */
#include "qemu/osdep.h"
#include "qemu/bitops.h"
#include "ethosu.h"

typedef enum Source {
    FROM_NOTHING,
    FROM_TALLIES,
    FROM_BEATS,
    FROM_BURSTS,
    FROM_STALL,
    FROM_PORT_CLOCK,
    FROM_LATENCY,
} Source;

#define ALL_LANES 0xf

struct EthosuEvent {
    char *name;
    Source source;
    /* A set of tallies, a direction or a latency step, by source */
    uint32_t detail;
    unsigned side;
    /* The ports or weight decoders that it covers */
    unsigned lanes;
};

#define T(name) BIT(T_##name)
#define MAC_ACTIVE (T(MAC_8) | T(MAC_16) | T(MAC_32))
#define WD_STALLED (T(WD_NO_INPUT) | T(WD_NO_SPACE))

typedef struct CoreEvent {
    unsigned code;
    /* On U55 and U65, and on U85; NULL where the product lacks it */
    const char *names[2];
    uint32_t tallies;
} CoreEvent;

#define BOTH(name) { name, name }

static const CoreEvent core_events[] = {
    { 0x000, BOTH("no_event") },
    { 0x011, BOTH("cycle"), T(IDLE) | T(ACTIVE) },
    { 0x020, BOTH("npu_idle"), T(IDLE) },
    { 0x021, BOTH("cc_stalled_on_blockdep"), T(BLOCKDEP) },
    { 0x022, { "cc_stalled_on_shram_reconfig" }, T(RECONFIGURE) },
    { 0x023, BOTH("npu_active"), T(ACTIVE) },
    { 0x030, BOTH("mac_active"), MAC_ACTIVE },
    { 0x031, { "mac_active_8bit" }, T(MAC_8) },
    { 0x032, { "mac_active_16bit" }, T(MAC_16) },
    { 0x033, BOTH("mac_dpu_active"), T(MAC_UNPADDED) },
    { 0x034, { "mac_stalled_by_wd_acc", "mac_stalled_by_w_or_acc" },
      T(MAC_NO_WEIGHTS) | T(MAC_NO_ACCUMULATOR) },
    { 0x035, { "mac_stalled_by_wd", "mac_stalled_by_w" }, T(MAC_NO_WEIGHTS) },
    { 0x036, BOTH("mac_stalled_by_acc"), T(MAC_NO_ACCUMULATOR) },
    { 0x037, BOTH("mac_stalled_by_ib"), T(MAC_NO_INPUT) },
    { 0x038, { "mac_active_32bit" }, T(MAC_32) },
    { 0x039, { "mac_stalled_by_int_w" } },
    { 0x03a, { "mac_stalled_by_int_acc" } },
    { 0x040, BOTH("ao_active"), T(AO_8) | T(AO_16) | T(AO_32) },
    { 0x041, { "ao_active_8bit" }, T(AO_8) },
    { 0x042, { "ao_active_16bit" }, T(AO_16) },
    { 0x043, { "ao_stalled_by_ofmp_ob", "ao_stalled_by_bs_or_ob" },
      T(AO_NO_SCALES) | T(AO_NO_SPACE) },
    { 0x044, { "ao_stalled_by_ofmp", "ao_stalled_by_bs" }, T(AO_NO_SCALES) },
    { 0x045, BOTH("ao_stalled_by_ob"), T(AO_NO_SPACE) },
    { 0x046, { "ao_stalled_by_acc_ib", "ao_stalled_by_ab_or_cb" },
      T(AO_NO_ACCUMULATOR) | T(AO_NO_INPUT) },
    { 0x047, { "ao_stalled_by_acc", "ao_stalled_by_ab" },
      T(AO_NO_ACCUMULATOR) },
    { 0x048, { "ao_stalled_by_ib", "ao_stalled_by_cb" }, T(AO_NO_INPUT) },
    { 0x050, BOTH("wd_active"), T(WD_ACTIVE) },
    { 0x051, BOTH("wd_stalled"), WD_STALLED },
    { 0x052, { "wd_stalled_by_ws" }, T(WD_NO_INPUT) },
    { 0x053, BOTH("wd_stalled_by_wd_buf"), T(WD_NO_SPACE) },
    { 0x054, { "wd_parse_active" }, T(WD_ACTIVE) },
    { 0x054, { NULL, "wd_stalled_by_ws_fc" } },
    { 0x055, { "wd_parse_stalled" }, WD_STALLED },
    { 0x055, { NULL, "wd_stalled_by_ws_tc" } },
    { 0x056, { "wd_parse_stalled_in" }, T(WD_NO_INPUT) },
    { 0x057, { "wd_parse_stalled_out" }, T(WD_NO_SPACE) },
    { 0x058, { "wd_trans_ws" }, T(WD_WORDS_IN) },
    { 0x059, { "wd_trans_wb", "wd_trans_wblk" }, T(WD_BLOCKS_OUT) },
    { 0x05a, { "wd_trans_dw0" }, T(WD_ACTIVE) },
    { 0x05a, { NULL, "wd_trans_ws_fc" } },
    { 0x05b, { "wd_trans_dw1" }, T(WD_ACTIVE) },
    { 0x05b, { NULL, "wd_trans_ws_tc" }, T(WD_TENSOR_WORDS_IN) },
    { 0x0b0, BOTH("ecc_dma") },
    { 0x0b1, { "ecc_sb0", "ecc_mac_ib" } },
    { 0x0b2, { NULL, "ecc_mac_ab" } },
    { 0x0b3, { NULL, "ecc_ao_cb" } },
    { 0x0b4, { NULL, "ecc_ao_ob" } },
    { 0x0b5, { NULL, "ecc_ao_lut" } },
    { 0x1b1, { "ecc_sb1" } },
};

/* U85 has four of each, one for every weight decoder. */
static const struct {
    unsigned code;
    const char *stem;
    uint32_t tallies;
} decoder_events[] = {
    { 0x060, "wd_stalled_by_ws_sc", T(WD_NO_INPUT) },
    { 0x064, "wd_parse_active_sc", T(WD_ACTIVE) },
    { 0x068, "wd_parse_stall_sc", WD_STALLED },
    { 0x06c, "wd_parse_stall_in_sc", T(WD_NO_INPUT) },
    { 0x070, "wd_parse_stall_out_sc", T(WD_NO_SPACE) },
    { 0x074, "wd_trans_ws_sc", T(WD_WORDS_IN) },
    { 0x078, "wd_trans_wb", T(WD_BLOCKS_OUT) },
};

static const struct {
    unsigned code;
    const char *suffix;
    Source source;
    uint32_t detail;
} port_events[] = {
    { 0x0, "rd_trans_accepted", FROM_BURSTS, false },
    { 0x1, "rd_trans_completed", FROM_BURSTS, false },
    { 0x2, "rd_data_beat_received", FROM_BEATS, false },
    { 0x3, "rd_tran_req_stalled", FROM_STALL, false },
    { 0x4, "wr_trans_accepted", FROM_BURSTS, true },
    { 0x5, "wr_trans_completed_m", FROM_BURSTS, true },
    { 0x6, "wr_trans_completed_s", FROM_BURSTS, true },
    { 0x7, "wr_data_beat_written", FROM_BEATS, true },
    { 0x8, "wr_tran_req_stalled", FROM_NOTHING },
    { 0x9, "wr_data_beat_stalled", FROM_STALL, true },
    { 0xc, "enabled_cycles", FROM_PORT_CLOCK },
    { 0xe, "rd_stall_limit", FROM_NOTHING },
    { 0xf, "wr_stall_limit", FROM_NOTHING },
};

static const struct {
    unsigned code;
    const char *names[2];
    unsigned side;
    unsigned lanes;
} port_groups[] = {
    { 0x080, { "axi0", "sram" }, 0, ALL_LANES },
    { 0x180, { "axi1", "ext" }, 1, ALL_LANES },
    { 0x200, { NULL, "sram0" }, 0, BIT(0) },
    { 0x210, { NULL, "sram1" }, 0, BIT(1) },
    { 0x220, { NULL, "sram2" }, 0, BIT(2) },
    { 0x230, { NULL, "sram3" }, 0, BIT(3) },
    { 0x280, { NULL, "ext0" }, 1, BIT(0) },
    { 0x290, { NULL, "ext1" }, 1, BIT(1) },
};

#define FIRST_LATENCY_EVENT 0x0a0

static void add_port_events(EthosuState *s)
{
    for (int g = 0; g < ARRAY_SIZE(port_groups); g++) {
        const char *port = port_groups[g].names[ethosu_is_u85(s)];

        for (int e = 0; port && e < ARRAY_SIZE(port_events); e++) {
            s->events[port_groups[g].code + port_events[e].code] =
                (EthosuEvent) {
                    g_strdup_printf("%s_%s", port, port_events[e].suffix),
                    port_events[e].source, port_events[e].detail,
                    port_groups[g].side, port_groups[g].lanes,
                };
        }
    }
    for (int step = 0; step < ETHOSU_LATENCY_STEPS; step++) {
        s->events[FIRST_LATENCY_EVENT + step] = (EthosuEvent) {
            step ? g_strdup_printf("axi_latency_%d", 16 << step)
                 : g_strdup("axi_latency_any"),
            FROM_LATENCY, step, .lanes = ALL_LANES,
        };
    }
}

static void add_decoder_events(EthosuState *s)
{
    for (int e = 0; e < ARRAY_SIZE(decoder_events); e++) {
        for (int n = 0; n < 4; n++) {
            s->events[decoder_events[e].code + n] = (EthosuEvent) {
                g_strdup_printf("%s%d", decoder_events[e].stem, n),
                n < s->variant->decoders ? FROM_TALLIES : FROM_NOTHING,
                decoder_events[e].tallies,
            };
        }
    }
}

void ethosu_events_init(EthosuState *s)
{
    QEMU_BUILD_BUG_ON(T_FIRST_BEATS > 32);

    s->events = g_new0(EthosuEvent, EVENT_CODES);
    for (int e = 0; e < ARRAY_SIZE(core_events); e++) {
        const char *name = core_events[e].names[ethosu_is_u85(s)];

        if (name) {
            s->events[core_events[e].code] = (EthosuEvent) {
                g_strdup(name), FROM_TALLIES, core_events[e].tallies,
            };
        }
    }
    add_port_events(s);
    if (ethosu_is_u85(s)) {
        add_decoder_events(s);
    }
}

int ethosu_event_code(const EthosuState *s, const char *name)
{
    for (int code = 0; code < EVENT_CODES; code++) {
        if (s->events[code].name &&
            !g_ascii_strcasecmp(s->events[code].name, name)) {
            return code;
        }
    }
    return -1;
}

/* Arm's core driver numbers the events in the order of their codes. */
int ethosu_event_ordinal(const EthosuState *s, int code)
{
    int ordinal = 0;

    while (code--) {
        ordinal += s->events[code].name != NULL;
    }
    return ordinal;
}

/* The code of the event with this ordinal, or -1 */
int ethosu_event_at(const EthosuState *s, unsigned ordinal)
{
    for (int code = 0; code < EVENT_CODES; code++) {
        if (s->events[code].name && !ordinal--) {
            return code;
        }
    }
    return -1;
}

/* A side's ports take turns, so their counts add up to the side's exactly. */
static uint64_t on_ports(const EthosuState *s, unsigned side, unsigned lanes,
                         uint64_t total)
{
    unsigned ports = s->variant->ports[side];
    uint64_t sum = 0;

    for (unsigned port = 0; port < ports; port++) {
        if (lanes & BIT(port)) {
            sum += (total + ports - 1 - port) >> ctz32(ports);
        }
    }
    return sum;
}

static uint64_t traffic(const EthosuState *s, const EthosuEvent *event,
                        unsigned lanes, uint32_t axi_chan)
{
    bool filtered = axi_chan & R_PMCAXI_CHAN_FILTER_BANDWIDTH_MASK;
    unsigned chosen = FIELD_EX32(axi_chan, PMCAXI_CHAN, CHANNEL);
    unsigned side = event->side;
    uint64_t sum = 0;

    for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++) {
        if (CHANNEL_WRITES(channel) != event->detail ||
            (filtered && channel != chosen)) {
            continue;
        }
        sum += on_ports(s, side, lanes, event->source == FROM_BEATS
                        ? s->tallies[T_BEATS(side, channel)]
                        : s->tallies[T_BURSTS(2 * side, channel, 0)] +
                          s->tallies[T_BURSTS(2 * side + 1, channel, 0)]);
    }
    return sum;
}

static uint64_t slow_bursts(const EthosuState *s, unsigned step,
                            unsigned lanes, uint32_t axi_chan)
{
    unsigned channel = FIELD_EX32(axi_chan, PMCAXI_CHAN, CHANNEL);
    unsigned limit = ethosu_is_u85(s)
                     ? 2 * FIELD_EX32(axi_chan, PMCAXI_CHAN, EXT)
                     : FIELD_EX32(axi_chan, PMCAXI_CHAN, LIMIT);

    if (channel >= CHANNEL_COUNT) {
        return 0;
    }
    return on_ports(s, ethosu_side(limit), lanes,
                    s->tallies[T_BURSTS(limit, channel, step)]);
}

/* The total since boot that a counter with this PMEVTYPER would follow */
uint64_t ethosu_event_total(const EthosuState *s, uint32_t type,
                            uint32_t axi_chan)
{
    const EthosuEvent *event = &s->events[FIELD_EX32(type, PMEVTYPER, EVENT)];
    unsigned lanes = event->lanes & ~FIELD_EX32(type, PMEVTYPER, PORT_MASK);
    unsigned side = event->side;
    uint64_t sum = 0;

    switch (event->source) {
    case FROM_TALLIES:
        for (uint32_t left = event->detail; left; left &= left - 1) {
            sum += s->tallies[ctz32(left)];
        }
        return sum;
    case FROM_BEATS:
    case FROM_BURSTS:
        return traffic(s, event, lanes, axi_chan);
    case FROM_STALL:
        return on_ports(s, side, lanes,
                        s->tallies[T_STALL(side, event->detail)]);
    case FROM_PORT_CLOCK:
        return on_ports(s, side, lanes,
                        ethosu_cycles(s) * s->variant->ports[side]);
    case FROM_LATENCY:
        return slow_bursts(s, event->detail, lanes, axi_chan);
    default:
        return 0;
    }
}

uint64_t ethosu_beats(const EthosuState *s, unsigned side, bool write)
{
    EthosuEvent event = { .source = FROM_BEATS, .detail = write, .side = side };

    return traffic(s, &event, ALL_LANES, 0);
}
