// SPDX-License-Identifier: MIT
#include "application.h"

#include <math.h>

#include "cli/alloc.h"
#include "model_files.h"
#include "simulation.h"

#define INTERVAL_NS 4999
#define PAUSE_NS 50000

struct player {
	const struct application *application;
	struct recording_writer writer;
	struct ethosu_mon_events *events;
	struct ethosu_mon_status status;
	struct ethosu_mon_record record;
	struct ethosu_mon_inference job;
	uint64_t values[RECORDING_MAX_COUNTING];
	bool all[RECORDING_MAX_COUNTING];
	unsigned int seed;
};

static void emit(struct player *player, enum ethosu_mon_record_type type)
{
	player->record.type = type;
	player->record.cycles = player->record.time_ns;
	recording_put(&player->writer, &player->record, &player->status);
}

static void emit_app_event(struct player *player, enum app_event_type type, uint64_t id)
{
	struct app_event event = { .type = type,
				   .pid = player->job.pid,
				   .time_ns = player->record.time_ns,
				   .id = id,
				   .comm = "app" };

	if (type == APP_MODEL_USE || type == APP_STREAM_USE || !player->application->hides_frames)
		recording_put_app_event(&player->writer, &event);
}

static double rate_of(const struct player *player, const struct app_model *model, size_t event,
		      size_t op)
{
	const char *name = ethosu_mon_events_get(player->events, event)->name;

	if (!strcmp(name, "npu_active"))
		return 1;
	if (strstr(name, "axi1_rd_data"))
		return 0.2 * (1 + model->traffic) / (1 + model->slowdown);
	return simulated_rate(name, op) / (strstr(name, "axi") ? 5 : 1) / (1 + model->slowdown);
}

static void play_operation(struct player *player, const struct app_model *model, size_t op,
			   uint64_t cycles)
{
	struct ethosu_mon_record *record = &player->record;
	uint64_t before[RECORDING_MAX_COUNTING] = { 0 }, start_ns = record->time_ns;
	double rates[RECORDING_MAX_COUNTING] = { 0 };

	for (size_t i = 0; i < record->num_events; i++) {
		before[i] = player->values[i];
		rates[i] = rate_of(player, model, i, op);
	}
	while (record->time_ns < start_ns + cycles) {
		record->time_ns = MIN(roundup(record->time_ns + 1, INTERVAL_NS), start_ns + cycles);
		for (size_t i = 0; i < record->num_events; i++)
			player->values[i] =
				before[i] +
				(uint64_t)(rates[i] * (double)(record->time_ns - start_ns));
		if (record->time_ns % INTERVAL_NS == 0)
			emit(player, ETHOSU_MON_RECORD_SAMPLE);
	}
}

static void play_job(struct player *player, const struct app_model *model, size_t index,
		     uint64_t queued_ns)
{
	const struct application *application = player->application;
	const struct network_stream *stream = &model->network->streams[index];
	struct ethosu_mon_record *record = &player->record;
	bool spoilt = ++player->status.inferences == application->spoilt_job;

	player->job.queued_ns = application->hides_queue ? 0 : record->time_ns;
	player->job.qbase = (player->job.pid * NETWORK_MAX_STREAMS + index) << 20;
	player->job.length = stream->size;
	player->job.flags = spoilt ? application->spoilt_flags : 0;
	record->time_ns += queued_ns;
	emit(player, ETHOSU_MON_RECORD_BEGIN);

	record->time_ns += APP_DRIVER_NS;
	record->status = STATUS_RUNNING;
	for (size_t op = 0; op < stream->num_ops; op++) {
		double jitter = 0.98 + 0.04 * rand_r(&player->seed) / RAND_MAX;

		record->qread = stream->ops[op]->offset;
		play_operation(player, model, op,
			       llround(simulated_cycles(&(struct simulation){ 0 }, index, op) *
				       (1 + model->slowdown) * jitter));
	}
	record->status = 0;
	record->qread = stream->size;
	if (player->job.flags & ETHOSU_MON_INFERENCE_GAP) {
		player->status.gaps++;
		emit(player, ETHOSU_MON_RECORD_GAP);
	}
	emit(player, ETHOSU_MON_RECORD_END);
}

static void play_frame(struct player *player, size_t index, uint64_t number)
{
	const struct app_model *model = &player->application->models[index];
	bool stalls = model->stall_every && (number + 1) % model->stall_every == 0;

	player->job.pid = APP_FIRST_PID + index;
	if (!number) {
		recording_put_model(&player->writer, model->network);
		emit_app_event(player, APP_MODEL_USE, index);
	}
	player->record.time_ns += PAUSE_NS + rand_r(&player->seed) % INTERVAL_NS;
	emit_app_event(player, APP_FRAME_BEGIN, 1);
	for (size_t i = 0; i < model->network->num_streams; i++) {
		player->record.time_ns += model->cpu_ns;
		play_job(player, model, i, model->queued_ns + (stalls && !i ? model->stall_ns : 0));
	}
	player->record.time_ns += model->cpu_ns;
	emit_app_event(player, APP_FRAME_END, 1);
}

static void play_frames(struct player *player)
{
	const struct app_model *models = player->application->models;
	bool played = true;

	for (uint64_t frame = 0; played; frame++) {
		played = false;
		for (size_t i = 0; i < APP_MAX_MODELS && models[i].network; i++) {
			if (frame < (models[i].frames ?: 200)) {
				play_frame(player, i, frame);
				played = true;
			}
		}
	}
}

FILE *record_application(const struct application *application, FILE *file)
{
	struct player *player = must_new(1, sizeof(*player));
	const struct recording_source source = {
		.npu = "ethosu_0",
		.product = "u65",
		.owner = "mainline",
		.macs_per_cycle = application->macs_per_cycle ?: 256,
		.bytes_per_beat = 16,
		.flags = SOURCE_EXACT_BOUNDARIES | SOURCE_HAS_COMMAND,
		.warmup = application->warmup,
	};

	must_succeed(ethosu_mon_events_parse("u65", application->events ?: "npu_active",
					     &player->events, NULL));
	memset(player->all, true, sizeof(player->all));
	player->application = application;
	player->writer.fd = fileno(file);
	player->writer.max_size = application->max_size;
	player->writer.ending.how = application->ending.how ?: ENDING_EXITED;
	player->writer.ending.code = application->ending.code;
	player->status.interval_ns = INTERVAL_NS;
	player->status.clock_hz = application->clock_hz ?: 1000000000;
	player->job = (struct ethosu_mon_inference){ .comm = "app", .whole = player->all };
	player->record.num_events = ethosu_mon_events_get_count(player->events);
	player->record.values = player->values;
	player->record.counting = player->all;
	player->record.inference = &player->job;

	recording_start(&player->writer, &source, player->events);
	emit(player, ETHOSU_MON_RECORD_CHANGE);
	play_frames(player);
	player->status.lost_inferences = application->lost_jobs;
	if (application->lost_jobs)
		emit(player, ETHOSU_MON_RECORD_LOST);
	if (application->killed)
		recording_flush(&player->writer);
	else
		recording_finish(&player->writer, &player->status);

	must_succeed(player->writer.error || fseek(file, 0, SEEK_SET));
	ethosu_mon_events_free(player->events);
	free(player);
	return file;
}

void name_operations(struct network *network, const char *model_name, const char *prefix)
{
	must_succeed(layer_set_text(&network->model_name, model_name) ||
		     network_label_rest(network));
	network->named = true;
	for (size_t i = 0; i < network->num_layers; i++) {
		network->layers[i].name = text_printf("%s%zu", prefix, i);
		network->layers[i].source_index = (int64_t)i;
	}
}

void make_detector(struct network *network)
{
	const struct signature ops[] = {
		{ ETHOSU_MON_OPERATION_CONV, 7, 7, 24, 5, 3, 3 },
		{ ETHOSU_MON_OPERATION_CONV, 7, 7, 40, 24, 1, 1 },
		{ ETHOSU_MON_OPERATION_CONV, 3, 3, 56, 40, 3, 3 },
	};

	add_test_stream(network, ops, ARRAY_SIZE(ops));
	name_operations(network, "detector.tflite", "detector/conv");
}
