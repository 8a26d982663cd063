// SPDX-License-Identifier: MIT
#include "simulation.h"

#include <math.h>

#include "cli/alloc.h"
#include "common/demo_network.h"

#define START_DELAY_NS 7000
#define END_DELAY_NS 3000

#define MAINLINE_REGIONCFG 0xaa8a

struct simulator {
	struct simulation settings;
	struct recording_writer writer;
	struct ethosu_mon_events *events;
	struct ethosu_mon_status status;
	struct ethosu_mon_record record;
	struct ethosu_mon_inference inference;
	uint64_t values[RECORDING_MAX_COUNTING];
	double totals[RECORDING_MAX_COUNTING];
	double rates[RECORDING_MAX_COUNTING];
	bool yes[RECORDING_MAX_COUNTING];
	uint64_t sample_ns;
};

double simulated_cycles(const struct simulation *simulation, size_t stream, size_t op)
{
	double cycles = (double)(300 + (op * 7 + stream * 3) % 11 * 900);

	return cycles * (!stream && op == simulation->slow_op ? 1 + simulation->slowdown : 1);
}

double simulated_rate(const char *event, size_t op)
{
	return (double)((op * 3 + strlen(event)) % 5) / 5;
}

static void advance(struct simulator *simulator, uint64_t time_ns)
{
	struct ethosu_mon_record *record = &simulator->record;

	for (size_t i = 0; i < record->num_events; i++) {
		simulator->totals[i] += simulator->rates[i] * (double)(time_ns - record->time_ns);
		simulator->values[i] = (uint64_t)simulator->totals[i];
	}
	record->time_ns = time_ns;
	record->cycles = time_ns;
}

static void put(struct simulator *simulator, enum ethosu_mon_record_type type)
{
	simulator->record.type = type;
	recording_put(&simulator->writer, &simulator->record, &simulator->status);
}

static void spend(struct simulator *simulator, uint64_t ns)
{
	uint64_t end_ns = simulator->record.time_ns + ns;

	for (; simulator->sample_ns < end_ns;
	     simulator->sample_ns += simulator->status.interval_ns) {
		advance(simulator, simulator->sample_ns);
		put(simulator, ETHOSU_MON_RECORD_SAMPLE);
	}
	advance(simulator, end_ns);
}

static void run_operations(struct simulator *simulator, size_t index, double stretch)
{
	struct simulation *settings = &simulator->settings;
	const struct network_stream *stream = &settings->network->streams[index];

	simulator->record.status = STATUS_RUNNING;
	for (size_t op = 0; op < stream->num_ops; op++) {
		double jitter = 0.95 + 0.1 * rand_r(&settings->seed) / RAND_MAX;

		for (size_t i = 0; i < simulator->record.num_events; i++) {
			const char *event = ethosu_mon_events_get(simulator->events, i)->name;

			/* Only time varies: an operation's other counts are the same in each run. */
			simulator->rates[i] = strcmp(event, "npu_active") ?
						      settings->rate(event, op) / jitter :
						      1;
		}
		/* QREAD may rest on the operation's word, or on the commands before it. */
		simulator->record.qread = stream->ops[op]->offset - op % 2 * 8;
		spend(simulator, llround(simulated_cycles(settings, index, op) * jitter * stretch));
	}
	memset(simulator->rates, 0, sizeof(simulator->rates));
	simulator->record.status = 0;
	simulator->record.qread = stream->size;
}

static void run_stream(struct simulator *simulator, size_t index)
{
	const struct simulation *settings = &simulator->settings;
	struct ethosu_mon_inference *inference = &simulator->inference;
	uint64_t run = ++simulator->status.inferences;
	bool spoilt = settings->spoil_every && run % settings->spoil_every == 0;
	double phase = fmod((double)run * 0.6180339887, 1);

	inference->pid = settings->approximate ? 0 : 42;
	inference->qbase = settings->approximate ? 0 : (index + 1) << 20;
	inference->regioncfg = MAINLINE_REGIONCFG;
	inference->length = settings->network->streams[index].size;
	if (spoilt && settings->spoil_length)
		inference->length = settings->spoil_length;
	inference->flags = spoilt ? settings->spoil_flags : 0;
	simulator->sample_ns = simulator->record.time_ns +
			       (uint64_t)(phase * (double)simulator->status.interval_ns);

	put(simulator, ETHOSU_MON_RECORD_BEGIN);
	spend(simulator, START_DELAY_NS);
	run_operations(simulator, index, spoilt ? 10 : 1);
	if (inference->flags & ETHOSU_MON_INFERENCE_GAP) {
		simulator->status.gaps++;
		put(simulator, ETHOSU_MON_RECORD_GAP);
	}
	spend(simulator, END_DELAY_NS);
	put(simulator, ETHOSU_MON_RECORD_END);
	advance(simulator, simulator->record.time_ns + settings->idle_ns);
}

static void start(struct simulator *simulator)
{
	const struct simulation *settings = &simulator->settings;
	const struct network *network = settings->network;
	struct recording_source source = {
		.npu = "ethosu_0",
		.product = "u65",
		.owner = "mainline",
		.macs_per_cycle = 256,
		.bytes_per_beat = 16,
		.flags = settings->approximate ? 0 : SOURCE_EXACT_BOUNDARIES,
	};

	if (ethosu_mon_events_parse("u65", settings->events ?: "npu_active", &simulator->events,
				    NULL))
		abort();
	memset(simulator->yes, true, sizeof(simulator->yes));
	simulator->status.interval_ns = settings->interval_ns ?: 100000;
	simulator->status.clock_hz = settings->clock_hz ?: 1000000000;
	simulator->inference.whole = simulator->yes;
	simulator->record = (struct ethosu_mon_record){
		.num_events = ethosu_mon_events_get_count(simulator->events),
		.values = simulator->values,
		.counting = simulator->yes,
		.inference = &simulator->inference,
	};

	recording_start(&simulator->writer, &source, simulator->events);
	for (size_t i = 0; i < network->num_streams && settings->without_model; i++)
		recording_put_captured(&simulator->writer,
				       ethosu_mon_stream_get_commands(network->streams[i].decoded),
				       network->streams[i].size);
	if (!settings->without_model)
		recording_put_model(&simulator->writer, network);
	put(simulator, ETHOSU_MON_RECORD_CHANGE);
}

FILE *simulate(const struct simulation *simulation)
{
	struct simulator *simulator = must_new(1, sizeof(*simulator));
	size_t num_streams = simulation->network->num_streams;
	FILE *file = must(tmpfile());

	simulator->settings = *simulation;
	simulator->settings.rate = simulation->rate ?: simulated_rate;
	simulator->writer.fd = fileno(file);
	simulator->writer.max_size = simulation->max_size;
	start(simulator);
	for (size_t i = simulation->first_stream;
	     i < (simulation->inferences ?: 1000) * num_streams; i++)
		run_stream(simulator, i % num_streams);
	if (recording_finish(&simulator->writer, &simulator->status) || fseek(file, 0, SEEK_SET))
		abort();
	ethosu_mon_events_free(simulator->events);
	free(simulator);
	return file;
}

void add_demo_stream(struct network *network, uint64_t cycles)
{
	struct ethosu_mon_model *model;
	size_t size;
	void *file = must(demo_network_build("u65", 256, cycles, &size));

	free(network->model_name);
	if (ethosu_mon_model_open_memory(file, size, &model, NULL) ||
	    network_add_model(network, model, "demo.tflite", NULL))
		abort();
	ethosu_mon_model_close(model);
	free(file);
}
