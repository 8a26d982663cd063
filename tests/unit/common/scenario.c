// SPDX-License-Identifier: MIT
#include "scenario.h"

#include "cli/alloc.h"
#include "units.h"

static const bool both[2] = { true, true };

static void deliver(struct scenario *scenario, struct record record)
{
	recording_write(&scenario->writer, &record);
	if (scenario->live)
		must_succeed(frames_add(scenario->live, &record));
}

static void put(struct scenario *scenario, enum ethosu_mon_record_type type)
{
	scenario->record.type = type;
	deliver(scenario, monitor_record(&scenario->record, &scenario->status));
}

struct scenario *scenario_new_last(uint32_t source_flags, uint64_t warmup, uint64_t keep_ns)
{
	struct scenario *scenario = must_new(1, sizeof(*scenario));
	const struct recording_source source = {
		.npu = "ethosu_0",
		.product = "u65",
		.owner = "mainline",
		.macs_per_cycle = 256,
		.bytes_per_beat = 16,
		.flags = source_flags,
		.start_ns = SCENARIO_START_NS,
		.warmup = warmup,
	};
	struct ethosu_mon_events *events;

	must_succeed(ethosu_mon_events_parse("u65", "npu_active,mac_active", &events, NULL));
	scenario->source_flags = source_flags;
	scenario->file = must(tmpfile());
	scenario->writer.fd = fileno(scenario->file);
	scenario->writer.ending.how = ENDING_EXITED;
	scenario->writer.keep_ns = keep_ns;
	scenario->source = source;
	scenario->inference.whole = both;
	scenario->inference.counts = scenario->counts;
	scenario->status.exact_boundaries = source_flags & SOURCE_EXACT_BOUNDARIES;
	scenario->status.interval_ns = source_flags & SOURCE_QREAD_TRACE ? 0 : 10000;
	scenario->record = (struct ethosu_mon_record){
		.time_ns = SCENARIO_START_NS,
		.num_events = 2,
		.values = scenario->values,
		.counting = both,
		.inference = &scenario->inference,
	};
	recording_start(&scenario->writer, &source, events);
	ethosu_mon_events_free(events);
	scenario_set_clock(scenario, NS_PER_S);
	return scenario;
}

struct scenario *scenario_new(uint32_t source_flags, uint64_t warmup)
{
	return scenario_new_last(source_flags, warmup, 0);
}

void scenario_add_model(struct scenario *scenario, const struct network *model)
{
	deliver(scenario, (struct record){ .kind = RECORD_MODEL, .network = model });
}

void scenario_suspend(struct scenario *scenario, uint64_t ns)
{
	scenario->record.gap_cause = ETHOSU_MON_GAP_SLEEP;
	scenario->record.gap_since_ns = scenario->record.time_ns;
	scenario->record.time_ns += ns;
	scenario->status.gaps++;
	put(scenario, ETHOSU_MON_RECORD_GAP);
	scenario->record.gap_cause = 0;
}

void scenario_set_clock(struct scenario *scenario, uint64_t clock_hz)
{
	scenario->status.clock_hz = clock_hz;
	put(scenario, ETHOSU_MON_RECORD_CHANGE);
}

void scenario_wait(struct scenario *scenario, uint64_t ns)
{
	scenario->record.time_ns += ns;
	scenario->record.cycles += ns * (scenario->status.clock_hz / 1000000) / 1000;
}

static void work(struct scenario *scenario, uint64_t cycles)
{
	scenario->values[0] += cycles;
	scenario_wait(scenario, cycles * NS_PER_S / scenario->status.clock_hz);
}

static void run_operations(struct scenario *scenario, const struct network_stream *commands,
			   uint64_t cycles)
{
	scenario->record.status = STATUS_RUNNING;
	for (size_t op = 0; op < commands->num_ops; op++) {
		scenario->record.qread = commands->ops[op]->offset;
		put(scenario, ETHOSU_MON_RECORD_SAMPLE);
		scenario->values[1] += 10 * (op + 1);
		work(scenario,
		     cycles * (op + 1) / commands->num_ops - cycles * op / commands->num_ops);
	}
	scenario->record.status = 0;
	scenario->record.qread = commands->size;
	put(scenario, ETHOSU_MON_RECORD_SAMPLE);
}

void scenario_run(struct scenario *scenario, const struct scenario_stream *stream)
{
	const struct network *network = stream->network;
	struct ethosu_mon_inference *inference = &scenario->inference;
	bool exact = scenario->source_flags & SOURCE_EXACT_BOUNDARIES;

	inference->pid = exact ? stream->pid : 0;
	inference->tid = exact ? scenario->tid : 0;
	inference->wake_ns = scenario->wake_ns;
	snprintf(inference->comm, sizeof(inference->comm), "%s",
		 exact ? stream->comm ?: "app" : "");
	inference->qbase = exact ? stream->address : 0;
	inference->queued_ns = exact ? scenario->record.time_ns - scenario->queued_ns : 0;
	inference->length = network ? network->streams[stream->index].size : stream->length;
	inference->flags = scenario->job_flags | (exact ? 0 : ETHOSU_MON_INFERENCE_APPROXIMATE);
	if (inference->flags & ETHOSU_MON_INFERENCE_GAP) {
		scenario->status.gaps++;
		put(scenario, ETHOSU_MON_RECORD_GAP);
	}

	put(scenario, ETHOSU_MON_RECORD_BEGIN);
	scenario_wait(scenario, SCENARIO_DRIVER_NS);
	if (network && !scenario->has_no_samples)
		run_operations(scenario, &network->streams[stream->index], stream->cycles);
	else
		work(scenario, stream->cycles);
	scenario->counts[0] = stream->cycles;
	put(scenario, ETHOSU_MON_RECORD_END);
	scenario->wake_ns = 0;
	scenario->queued_ns = 0;
	scenario->job_flags = 0;
	scenario->has_no_samples = false;
}

void scenario_sample_idle(struct scenario *scenario)
{
	scenario->record.inference = NULL;
	put(scenario, ETHOSU_MON_RECORD_SAMPLE);
	scenario->record.inference = &scenario->inference;
}

void scenario_begin_job(struct scenario *scenario)
{
	scenario->inference.queued_ns = 0;
	put(scenario, ETHOSU_MON_RECORD_BEGIN);
}

void scenario_lose_job(struct scenario *scenario, const struct scenario_stream *stream)
{
	work(scenario, stream->cycles);
	scenario->status.lost_inferences++;
	put(scenario, ETHOSU_MON_RECORD_LOST);
}

void scenario_put_event(struct scenario *scenario, struct app_event event)
{
	event.time_ns = scenario->record.time_ns;
	event.tid = scenario->tid;
	strcpy(event.comm, "app");
	deliver(scenario, (struct record){ .kind = RECORD_APP, .app = &event });
}

void scenario_event(struct scenario *scenario, enum app_event_type type, uint32_t pid, uint64_t id)
{
	scenario_put_event(scenario, (struct app_event){ .type = type, .pid = pid, .id = id });
}

static const void *commands_in(const struct scenario_stream *stream, size_t *size)
{
	const struct network_stream *commands = &stream->network->streams[stream->index];

	*size = commands->size;
	return ethosu_mon_stream_get_commands(commands->decoded);
}

void scenario_use(struct scenario *scenario, const struct scenario_stream *stream)
{
	size_t size;
	const void *bytes = commands_in(stream, &size);

	recording_put_captured(&scenario->writer, bytes, size);
	scenario_event(scenario, APP_STREAM_USE, stream->pid, stream_id(bytes, size));
}

void scenario_submit(struct scenario *scenario, const struct scenario_stream *stream)
{
	size_t size;
	const void *bytes = commands_in(stream, &size);

	scenario_event(scenario, APP_JOB_SUBMIT, stream->pid, stream_id(bytes, size));
}

FILE *scenario_finish(struct scenario *scenario)
{
	struct recording_writer *writer = &scenario->writer;
	const struct recording_ending ending = writer->ending;
	FILE *file = scenario->file;

	deliver(scenario, (struct record){ .kind = RECORD_STOP,
					   .status = &scenario->status,
					   .ending = &ending });
	if (writer->keep_ns)
		must_succeed(recording_save(writer, fileno(file), &scenario->status));
	if (writer->error || fseek(file, 0, SEEK_SET))
		abort();
	recording_writer_free(writer);
	free(scenario);
	return file;
}
