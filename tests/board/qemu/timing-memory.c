/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Ethos-U: when memory serves a transfer. Three things limit it. A channel
 * moves at most one buffer of data in each latency. A port carries only so
 * many unfinished bursts. A memory has only so many bytes a cycle.
 */
#include <stdlib.h>
#include <string.h>
#include "timing-planner.h"

/* Of a claim: a buffer that is exactly full has no room for it. */
#define FIRST_PART    0.01
#define PERIOD_CYCLES 128
/* Past this, transfers no longer get in each other's way. */
#define MAX_PERIODS   (4 << 20)

/* The way from a channel to the memory and back, beyond its own latency */
static const unsigned path_cycles[MEMORY_COUNT] = { 8, 28 };

void *ethosu_grow(void *array, size_t bytes)
{
    array = realloc(array, bytes);
    if (!array) {
        abort();
    }
    return array;
}

static float *period_at(Calendar *calendar, size_t period)
{
    if (period >= calendar->periods) {
        size_t periods = 2 * period + 1;

        calendar->booked = ethosu_grow(calendar->booked,
                                       periods * sizeof(float));
        memset(calendar->booked + calendar->periods, 0,
               (periods - calendar->periods) * sizeof(float));
        calendar->periods = periods;
    }
    return &calendar->booked[period];
}

/*
 * Books cycles, spread over the interval as far as earlier bookings allow.
 * Returns when the last of them ends.
 */
static double book(Calendar *calendar, Interval wanted, double cycles)
{
    double rate = cycles / larger(wanted.end - wanted.start, cycles);
    double end = wanted.start, left = cycles;

    if (larger(wanted.end, wanted.start + cycles) >
        (double)MAX_PERIODS * PERIOD_CYCLES) {
        return wanted.start + cycles;
    }
    for (size_t period = wanted.start / PERIOD_CYCLES; left > 0.01; period++) {
        double opens = (double)period * PERIOD_CYCLES;
        double closes = opens + PERIOD_CYCLES;
        double from = larger(opens, wanted.start);
        double due = left - excess(cycles, (closes - wanted.start) * rate);
        float *booked = period_at(calendar, period);
        double taken = smaller(due, smaller(closes - from,
                                            PERIOD_CYCLES - *booked));

        *booked += taken;
        left -= taken;
        end = larger(from + taken, opens + *booked);
    }
    return end;
}

void ethosu_free_calendars(Planner *p)
{
    for (int write = 0; write < 2; write++) {
        for (int side = 0; side < ETHOSU_SIDES; side++) {
            free(p->ports[side][write].booked);
        }
        for (int memory = 0; memory < MEMORY_COUNT; memory++) {
            free(p->buses[memory][write].booked);
        }
    }
}

static const EthosuMemory *memory_of(const Planner *p, EthosuRoute route)
{
    return &p->setup->system.memories[route.memory];
}

static double slowness(const Planner *p, EthosuRoute route)
{
    return p->setup->slowdown[ethosu_side(route.limit)] *
           (route.memory == MEMORY_FAR ? p->jitter : 1);
}

/* The mean time for a burst, with its wait while memory refuses it */
double ethosu_latency(const Planner *p, EthosuRoute route, bool write)
{
    const EthosuMemory *memory = memory_of(p, route);

    return (memory->latency[write] + path_cycles[route.memory]) *
           slowness(p, route) / (1 - memory->refusing);
}

/*
 * How much longer a unit takes that would use up its buffer in so many cycles.
 * However fast memory is otherwise, the buffer may not last through a refusal.
 */
double ethosu_refusal_factor(const Planner *p, EthosuRoute route, double lasts)
{
    const EthosuMemory *memory = memory_of(p, route);
    double latency = ethosu_latency(p, route, false) * (1 - memory->refusing);
    double lost = excess(memory->refusal_cycles, excess(lasts, latency));

    return lost ? 1 / (1 - memory->refusing * lost / memory->refusal_cycles)
                : 1;
}

/* How long the traffic fills all of its ports' places for unfinished bursts */
double ethosu_port_cycles(const Planner *p, Traffic traffic)
{
    bool write = CHANNEL_WRITES(traffic.channel);
    unsigned side = ethosu_side(traffic.route.limit);

    return traffic.bursts * ethosu_latency(p, traffic.route, write) /
           p->setup->system.ports[side].unfinished[write] /
           p->variant->ports[side];
}

static double bus_cycles(const Planner *p, Traffic traffic)
{
    return traffic.beats * p->variant->product->beat_bytes /
           memory_of(p, traffic.route)->bytes_per_cycle *
           slowness(p, traffic.route);
}

static void count_traffic(Planner *p, Traffic traffic, double latency,
                          double busy)
{
    unsigned side = ethosu_side(traffic.route.limit);
    double *tallies = p->counts.tallies;
    double *bursts = tallies +
                     T_BURSTS(traffic.route.limit, traffic.channel, 0);
    double refusing = memory_of(p, traffic.route)->refusing;
    /*
     * Memory holds a port up by being slow to serve, or by refusing addresses.
     * A part of each refusal is over before the next address is ready.
     */
    double stalled = larger(bus_cycles(p, traffic) - traffic.beats,
                            busy * refusing * (1 - refusing) *
                            p->variant->ports[side]);

    tallies[T_BEATS(side, traffic.channel)] += traffic.beats;
    p->counts.port_stalls[side][traffic.channel] += stalled;
    for (unsigned step = 0; step < ETHOSU_LATENCY_STEPS; step++) {
        if (!step || 16 << step <= latency) {
            bursts[step] += traffic.bursts;
        }
    }
}

/*
 * The first burst may be asked for at allowed.start, and the last at
 * allowed.end. Returns when they end. A write passes no buffer_beats.
 */
Interval ethosu_transfer(Planner *p, Traffic traffic, Interval allowed,
                         double buffer_beats)
{
    bool write = CHANNEL_WRITES(traffic.channel);
    unsigned side = ethosu_side(traffic.route.limit);
    bool own_bus = write && !memory_of(p, traffic.route)->one_bus;
    double latency = ethosu_latency(p, traffic.route, write);
    typeof(&p->channels[0]) channel = &p->channels[traffic.channel];
    double asked = larger(allowed.start, channel->asked);
    double first = larger(asked + latency, channel->served);
    double last = larger(allowed.end + latency, first + traffic.beats);

    if (!traffic.beats) {
        return (Interval) { allowed.start, allowed.start };
    }
    if (buffer_beats) {
        channel->paced = larger(channel->paced, asked) +
                         traffic.beats / buffer_beats * latency;
        last = larger(last, channel->paced);
    }
    /* Commands are few, and do not wait until a long copy is over. */
    if (traffic.channel != CHANNEL_COMMAND) {
        last = larger(last, book(&p->ports[side][write],
                                 (Interval) { asked, last - latency },
                                 ethosu_port_cycles(p, traffic)));
        last = larger(last, book(&p->buses[traffic.route.memory][own_bus],
                                 (Interval) { first, last },
                                 bus_cycles(p, traffic)));
    }
    count_traffic(p, traffic, latency, last - larger(asked, channel->served));
    /* Commands come before their operation has been issued. */
    if (traffic.channel != CHANNEL_COMMAND) {
        cover(p, phase_of_channel(traffic.channel), (Interval) { first, last });
    }
    channel->asked = last - latency;
    channel->served = last;
    return (Interval) { first, last };
}

/* The channels of a port wait at the same time, so the longest wait counts. */
void ethosu_count_port_stalls(Planner *p)
{
    for (unsigned side = 0; side < ETHOSU_SIDES; side++) {
        for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++) {
            double *stalled =
                &p->counts.tallies[T_STALL(side, CHANNEL_WRITES(channel))];

            *stalled = larger(*stalled, p->counts.port_stalls[side][channel]);
        }
    }
}

/*
 * When all that has been claimed fits. If that needs space which is still
 * to be freed, it is the time of the last free.
 */
double ethosu_buffer_room(const Buffer *buffer, double capacity)
{
    double spare = excess(buffer->freed, buffer->claimed - capacity);
    unsigned known = least(buffer->frees, BUFFER_HISTORY);
    double time = 0;

    for (unsigned age = 1; age <= known; age++) {
        typeof(&buffer->history[0]) entry =
            &buffer->history[(buffer->frees - age) % BUFFER_HISTORY];

        if (spare < entry->amount) {
            return partway(entry->when, 1 - spare / entry->amount);
        }
        spare -= entry->amount;
        time = entry->when.start;
    }
    return buffer->frees > BUFFER_HISTORY ? time : 0;
}

/* Returns when there is room for the first of it, and for the last. */
Interval ethosu_buffer_claim(Buffer *buffer, double amount, double capacity)
{
    double first = ethosu_buffer_room(buffer, capacity - amount * FIRST_PART);

    buffer->claimed += amount;
    return (Interval) { first, ethosu_buffer_room(buffer, capacity) };
}

void ethosu_buffer_free(Buffer *buffer, double amount, Interval when)
{
    if (amount) {
        buffer->history[buffer->frees % BUFFER_HISTORY].amount = amount;
        buffer->history[buffer->frees % BUFFER_HISTORY].when = when;
        buffer->frees++;
        buffer->freed += amount;
    }
}
