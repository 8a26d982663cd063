/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Ethos-U: the true counts of each operation. Every active cycle is charged
 * to the oldest unfinished operation. A DMA copy shares the row of the next
 * compute operation, and the stream's STOP has the last row.
 */
#include "qemu/osdep.h"
#include "ethosu.h"

#define MAX_STREAMS 1024
#define MAX_ROWS    (512 * 1024)
#define EVENT_MAC_ACTIVE 0x30

typedef struct ethosu_operation_truth Row;

typedef struct Stream {
    uint64_t address;
    GBytes *commands;
    unsigned first_row;
} Stream;

struct EthosuLedger {
    GArray *streams;
    GArray *rows;
    bool overflowed;
    /* The running job's present row, if its stream is recorded */
    bool recording;
    unsigned row;
    /* The device's totals when a row was last charged */
    Row mark;
};

static const char *const kinds[] = {
    [OP_STOP] = "stop",
    [OP_CONV] = "conv",
    [OP_DEPTHWISE] = "depthwise",
    [OP_POOL] = "pool",
    [OP_ELEMENTWISE] = "elementwise",
    [OP_RESIZE] = "resize",
};

static void clear_stream(void *stream)
{
    g_bytes_unref(((Stream *)stream)->commands);
}

void ethosu_ledger_init(EthosuState *s)
{
    s->ledger = g_new0(EthosuLedger, 1);
    s->ledger->streams = g_array_new(false, false, sizeof(Stream));
    s->ledger->rows = g_array_new(false, false, sizeof(Row));
    g_array_set_clear_func(s->ledger->streams, clear_stream);
}

void ethosu_ledger_forget(EthosuState *s)
{
    g_array_set_size(s->ledger->streams, 0);
    g_array_set_size(s->ledger->rows, 0);
    s->ledger->overflowed = s->ledger->recording = false;
}

static Row device_totals(const EthosuState *s)
{
    Row totals = {
        .cycles = s->tallies[T_ACTIVE],
        .mac_active = ethosu_event_total(s, EVENT_MAC_ACTIVE, 0),
    };

    for (int side = 0; side < ETHOSU_SIDES; side++) {
        for (int write = 0; write < 2; write++) {
            totals.beats[side][write] = ethosu_beats(s, side, write);
        }
    }
    return totals;
}

/* The address tells apart equal streams within one model. */
static const Stream *find_stream(const EthosuState *s, uint64_t address)
{
    g_autoptr(GBytes) commands = g_bytes_new_static(s->job.stream->data,
                                                    s->job.stream->len);
    GArray *streams = s->ledger->streams;

    for (unsigned i = 0; i < streams->len; i++) {
        const Stream *stream = &g_array_index(streams, Stream, i);

        if (stream->address == address &&
            g_bytes_equal(stream->commands, commands)) {
            return stream;
        }
    }
    return NULL;
}

static const Stream *add_stream(EthosuState *s, uint64_t address)
{
    EthosuLedger *ledger = s->ledger;
    const EthosuJob *job = &s->job;
    unsigned number = ledger->streams->len;
    Stream stream = { .address = address, .first_row = ledger->rows->len };

    if (number == MAX_STREAMS ||
        ledger->rows->len + job->plan->operation_count > MAX_ROWS) {
        ledger->overflowed = true;
        return NULL;
    }
    for (unsigned i = 0; i < job->plan->operation_count; i++) {
        const EthosuOperation *op = ethosu_operation(job, i);
        Row row = { number, job->stream->len, op->offset };

        if (op->opcode != OP_DMA_START) {
            g_strlcpy(row.kind, kinds[op->opcode], sizeof(row.kind));
            g_array_append_val(ledger->rows, row);
        }
    }
    stream.commands = g_bytes_new(job->stream->data, job->stream->len);
    g_array_append_val(ledger->streams, stream);
    return &g_array_index(ledger->streams, Stream, number);
}

void ethosu_ledger_open_job(EthosuState *s, uint64_t address)
{
    const Stream *stream = find_stream(s, address) ?: add_stream(s, address);

    s->ledger->recording = stream;
    if (stream) {
        s->ledger->row = stream->first_row;
        s->ledger->mark = device_totals(s);
    }
}

/* Charges the oldest operation, as it finishes or the job is cut short. */
void ethosu_ledger_charge(EthosuState *s, bool finished)
{
    const EthosuOperation *op = ethosu_operation(&s->job, s->job.oldest);
    EthosuLedger *ledger = s->ledger;
    Row *row, now;

    if (!ledger->recording) {
        return;
    }
    row = &g_array_index(ledger->rows, Row, ledger->row);
    now = device_totals(s);
    row->cycles += now.cycles - ledger->mark.cycles;
    row->mac_active += now.mac_active - ledger->mark.mac_active;
    for (int side = 0; side < ETHOSU_SIDES; side++) {
        for (int write = 0; write < 2; write++) {
            row->beats[side][write] += now.beats[side][write] -
                                       ledger->mark.beats[side][write];
            row->own_beats[side][write] += finished ? op->beats[side][write]
                                                    : 0;
        }
    }
    ledger->mark = now;
    if (finished && op->opcode != OP_DMA_START) {
        row->runs++;
        ledger->row++;
    }
}

enum ethosu_answer ethosu_ledger_list(EthosuState *s,
                                      struct ethosu_request *request)
{
    GArray *rows = s->ledger->rows;
    unsigned first = MIN(request->arg[0], rows->len);

    request->count = MIN(rows->len - first, ETHOSU_REQUEST_OPERATIONS);
    for (unsigned i = 0; i < request->count; i++) {
        request->operations[i] = g_array_index(rows, Row, first + i);
    }
    return s->ledger->overflowed ? ETHOSU_TOO_MANY_STREAMS : ETHOSU_DONE;
}
