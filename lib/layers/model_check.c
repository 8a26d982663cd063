// SPDX-License-Identifier: MIT
#include "model_check.h"

#include "error.h"
#include "frames/known_streams.h"
#include "units.h"

const struct network *named_model(const struct profile_source *source)
{
	const struct frame_totals *totals = frames_totals(source->frames);

	return totals->num_named_models ? totals->named_models[0] : NULL;
}

/* What the tracks of all sections say about a model's longest stream. */
struct evidence {
	bool ran, ended;
	bool may_have_run; /* among jobs that cannot be told apart, or as a whole model */
	uint32_t other_length;
};

static struct evidence find_evidence(const struct profile_source *source,
				     const struct network *model, size_t stream)
{
	const struct frame_totals *totals = frames_totals(source->frames);
	struct evidence evidence = { 0 };

	for (size_t i = 0; i < totals->num_sections; i++) {
		const struct section *section = totals->sections[i];

		for (size_t j = 0; j < section->num_tracks; j++) {
			const struct track *track = section->tracks[j];

			if (track->network == model && track->stream == stream) {
				evidence.ran = true;
				evidence.ended |= folding_saw_end(&source->folding, track);
			} else if (track->network != model) {
				evidence.may_have_run |= !track->length ||
							 (track->guessed &&
							  track->length ==
								  model->streams[stream].size);
				evidence.other_length = track->length;
			}
		}
	}
	return evidence;
}

static int check_compiled_model(const struct profile_source *source, const struct network *model,
				struct ethosu_mon_error *error)
{
	const struct recording *recording = &source->recording;
	const struct network *known = &recording->captured;
	const struct job *last_job = frames_last_job(source->frames);
	size_t longest = longest_stream(model);
	struct evidence evidence = find_evidence(source, model, longest);
	bool is_own = recording->source.flags & SOURCE_OWN_WORKLOAD;

	if (is_own && recording->models.count)
		known = recording->models.items[0];
	if (known->num_streams && !network_has_stream(known, &model->streams[longest]))
		return fail(error, EBADMSG, "%s is not the model that ran: %s has other commands",
			    model->model_name, recording->path);

	/* A run whose end was not seen fits any longer stream, so those that ended outweigh it. */
	if (evidence.ended || (evidence.ran && !evidence.other_length) || evidence.may_have_run ||
	    (is_own && known->num_streams) || recording->source.warmup)
		return 0;
	return fail(error, EBADMSG,
		    "%s is not the model that ran: no job in %s has its %u bytes of commands, and "
		    "the last other one had %u",
		    model->model_name, recording->path, model->streams[longest].size,
		    evidence.other_length ?: (last_job ? last_job->length : 0));
}

static int check_model_with_no_streams(const struct profile_source *source,
				       const struct network *model, struct ethosu_mon_error *error)
{
	const struct frame_totals *totals = frames_totals(source->frames);
	bool knows_commands = false;

	for (size_t i = 0; i < totals->num_sections; i++) {
		if (section_is_of(totals->sections[i], model))
			return 0;
		knows_commands |= !!totals->sections[i]->network;
	}
	if (model->facts.kind == MODEL_PLAIN && knows_commands)
		return fail(error, EBADMSG,
			    "%s is not the model that ran: its operators match no commands in %s. "
			    "If the application runs Vela's output, give that file",
			    model->model_name, source->recording.path);
	return 0;
}

static int fail_for_no_job(const struct profile_source *source, struct ethosu_mon_error *error)
{
	const struct frame_totals *totals = frames_totals(source->frames);
	const struct recording *recording = &source->recording;

	if (totals->hung_jobs)
		return fail(error, EBADMSG,
			    "no job in %s ended, and one had run for %s: the NPU seems to be hung",
			    recording->path, format_time((double)totals->unfinished_job_ns).text);
	if (totals->pid && totals->jobs && !(recording->source.flags & SOURCE_EXACT_BOUNDARIES))
		return fail(
			error, EBADMSG,
			"%s has no job that is known to be of process %u: polling does not show "
			"a job's process",
			recording->path, totals->pid);
	if (totals->pid && totals->jobs)
		return fail(
			error, EBADMSG,
			"%s has no job of process %u: without --pid, the report lists its processes",
			recording->path, totals->pid);
	if (totals->jobs)
		return fail(error, EBADMSG, "every frame in %s is part of its warm-up of %llu",
			    recording->path, (unsigned long long)recording->source.warmup);
	if (recording->damaged_chunks)
		return fail(error, EBADMSG, "%s is damaged, and what is left has no job",
			    recording->path);
	if (recording->source.flags & SOURCE_OWN_WORKLOAD)
		return fail(error, EBADMSG,
			    "%s ended before the model had run once: let `profile` run longer",
			    recording->path);
	return fail(error, EBADMSG, "%s has no job: did the application use the NPU?",
		    recording->path);
}

static bool has_frames(const struct frame_totals *totals)
{
	for (size_t i = 0; i < totals->num_sections; i++)
		if (totals->sections[i]->frames)
			return true;
	return false;
}

/* It is enough that one of them ran. A note tells of the others. */
static int check_named_models(const struct profile_source *source, struct ethosu_mon_error *error)
{
	const struct frame_totals *totals = frames_totals(source->frames);
	int ret = 0;

	for (size_t i = totals->num_named_models; i--;) {
		const struct network *model = totals->named_models[i];

		ret = model->num_streams ? check_compiled_model(source, model, error) :
					   check_model_with_no_streams(source, model, error);
		if (!ret)
			break;
	}
	return ret;
}

int check_what_ran(const struct profile_source *source, const struct profile_inputs *inputs,
		   struct ethosu_mon_error *error)
{
	const struct frame_totals *totals = frames_totals(source->frames);
	uint64_t jobs = totals->jobs - totals->left_out_jobs;
	const struct network *model = named_model(source);

	if (jobs == totals->failed_jobs) {
		/* A model may never reach the NPU. */
		if (inputs->allow_empty || has_frames(totals) ||
		    (!totals->jobs && model && !model->num_streams))
			return 0;
		if (!jobs)
			return fail_for_no_job(source, error);
		return fail(error, EBADMSG, "every job in %s failed: see dmesg on the board",
			    source->recording.path);
	}
	/* The process that was asked for need not be the one with the recorder's model. */
	return totals->pid && !inputs->model ? 0 : check_named_models(source, error);
}
