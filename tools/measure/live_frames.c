// SPDX-License-Identifier: MIT
#include "live_frames.h"

#include "cli/alloc.h"
#include "pmu/metrics.h"
#include "units.h"

static void renew(struct live_frames *live, uint64_t start_ns)
{
	frames_free(live->frames);
	live->frames = must(frames_new(&live->options, start_ns));
	live->totals = frames_totals(live->frames);
	for (size_t i = 0; i < live->num_models; i++)
		must_succeed(frames_add_model(live->frames, live->models[i]));
	if (live->captured)
		must_succeed(frames_set_captured(live->frames, live->captured));
}

void live_frames_start(struct live_frames *live, const struct measurement *m)
{
	live->m = m;
	live->active_event = find_event(m->events, "npu_active");
	live->options.product = m->info->product;
	live->options.saw_start = m->options->command;
	renew(live, monotonic_ns());
}

void live_frames_free(struct live_frames *live)
{
	frames_free(live->frames);
	free(live->models);
}

void live_frames_add_model(struct live_frames *live, const struct network *model)
{
	must_make_room(live->models, live->num_models);
	live->models[live->num_models++] = model;
	if (live->frames)
		must_succeed(frames_add_model(live->frames, model));
}

void live_frames_set_captured(struct live_frames *live, const struct network *captured)
{
	live->captured = captured;
	must_succeed(frames_set_captured(live->frames, captured));
}

void live_frames_add_app_event(struct live_frames *live, const struct app_event *event)
{
	must_succeed(frames_add_app_event(live->frames, event));
}

static void add_job(struct live_frames *live, const struct ethosu_mon_inference *inference)
{
	int active = live->active_event;
	struct job job = {
		.process.pid = inference->pid,
		.flags = inference->flags,
		.length = inference->length,
		.address = inference->qbase,
		.submit_ns = inference->queued_ns,
		.begin_ns = inference->begin_ns,
		.end_ns = inference->end_ns,
		.active_cycles =
			active >= 0 && inference->whole[active] ? inference->counts[active] : 0,
		.clock_hz = live->clock_since_ns <= inference->begin_ns ? live->clock_hz :
									  live->earlier_clock_hz,
	};

	memcpy(job.process.comm, inference->comm, sizeof(job.process.comm));
	must_succeed(frames_add_job(live->frames, &job));
}

void live_frames_add_record(struct live_frames *live, const struct ethosu_mon_record *record)
{
	/* A frame may have ended, and still wait for the END of its last job. */
	uint64_t sure_ns = record->inference ? record->inference->begin_ns : record->time_ns;
	uint64_t clock_hz = measure_clock_hz(live->m);

	if (clock_hz != live->clock_hz) {
		live->earlier_clock_hz = live->clock_hz ?: clock_hz;
		live->clock_hz = clock_hz;
		live->clock_since_ns = record->time_ns;
	}
	if (live->m->status->lost_inferences != live->lost_jobs) {
		live->lost_jobs = live->m->status->lost_inferences;
		must_succeed(frames_add_loss(live->frames));
	}

	if (record->type == ETHOSU_MON_RECORD_END && record->inference)
		add_job(live, record->inference);
	else if (record->type == ETHOSU_MON_RECORD_SAMPLE && record->flags & ETHOSU_MON_RECORD_LAST)
		must_succeed(frames_finish(live->frames, sure_ns));
	else if (record->type == ETHOSU_MON_RECORD_SAMPLE)
		must_succeed(frames_advance(live->frames, sure_ns));
}

bool live_frames_restart(struct live_frames *live)
{
	if (!live->totals->full) {
		frames_restart(live->frames);
		return false;
	}
	live->options.saw_start = false;
	renew(live, live->totals->start_ns);
	return true;
}
