// SPDX-License-Identifier: MIT
/* From a file to a profile, refusing a model that is not what ran. */
#include "profile.h"

#include <errno.h>
#include <math.h>

#include "analysis.h"
#include "array.h"
#include "error.h"
#include "recording/nxp_log.h"

static int convert_log(struct profile *profile, const char *path,
		       const struct ethosu_mon_model *model, struct ethosu_mon_error *error)
{
	FILE *converted = tmpfile();
	int ret;

	if (!converted)
		return fail_errno(error, "cannot create a temporary file");
	ret = nxp_log_convert(profile->file, path, model, fileno(converted), error);
	fclose(profile->file);
	profile->file = converted;
	if (!ret && fseek(converted, 0, SEEK_SET))
		return fail_errno(error, "cannot read a temporary file");
	return ret;
}

static int open_recording(struct profile *profile, const char *path, const char *model_path,
			  const struct ethosu_mon_model *model, struct ethosu_mon_error *error)
{
	struct recording_source *source = &profile->recording.source;
	int first = getc(profile->file), ret;

	if (first == EOF)
		return ferror(profile->file) ? fail_errno(error, "%s", path) :
					       fail(error, EBADMSG, "%s is empty", path);
	ungetc(first, profile->file);
	if (first != (uint8_t)RECORDING_MAGIC[0]) {
		ret = convert_log(profile, path, model, error);
		if (ret)
			return ret;
	}
	ret = recording_open(&profile->recording, profile->file, path, error);
	if (ret || !model)
		return ret;

	if (!source->macs_per_cycle)
		source->macs_per_cycle = ethosu_mon_model_get_macs_per_cycle(model);
	return vela_check_target(model, model_path, source->product, source->macs_per_cycle, error);
}

static bool same_streams(const struct network *a, const struct network *b)
{
	bool same = a->num_streams == b->num_streams;

	for (size_t i = 0; i < a->num_streams && same; i++)
		same = network_streams_equal(&a->streams[i], &b->streams[i]);
	return same;
}

static size_t longest_stream(const struct network *network)
{
	size_t longest = 0;

	for (size_t i = 0; i < network->num_streams; i++)
		if (network->streams[i].size > network->streams[longest].size)
			longest = i;
	return longest;
}

static int check_model_ran(const struct profile *profile, struct ethosu_mon_error *error)
{
	const struct recording *recording = &profile->recording;
	const struct network *network = profile->network, *ran = &recording->captured;
	const char *name = network->model_name;
	size_t longest = longest_stream(network);
	const struct folded_stream *folded = &profile->fold.streams[longest];

	if (recording->source.flags & SOURCE_OWN_WORKLOAD)
		ran = recording->models.count ? recording->models.items[0] : ran;
	for (size_t i = 0; i < network->num_streams && ran->num_streams; i++)
		if (!network_has_stream(ran, &network->streams[i]))
			return fail(error, EBADMSG,
				    "%s is not the model that ran: %s has other commands", name,
				    recording->path);
	/* A run whose end was not seen fits any longer stream, so those that ended outweigh it. */
	if (!folded->runs || (!folded->ended_runs && profile->fold.foreign))
		return fail(error, EBADMSG,
			    "%s is not the model that ran: no inference in %s has its %u bytes of "
			    "commands, and the last other one had %u",
			    name, recording->path, network->streams[longest].size,
			    profile->fold.unmatched_length);
	return 0;
}

static int check_inferences(const struct profile *profile, struct ethosu_mon_error *error)
{
	const struct fold *fold = &profile->fold;
	const char *path = profile->recording.path;

	if (!fold->inferences)
		return fail(error, EBADMSG, "%s has no inference: did the application use the NPU?",
			    path);
	if (fold->inferences == fold->failed)
		return fail(error, EBADMSG, "every inference in %s failed: see dmesg on the board",
			    path);
	if (profile->network->model_name && profile->network->num_streams)
		return check_model_ran(profile, error);
	if (fold->inferences == fold->failed + fold->unmatched && profile->recording.hit_max_size)
		return fail(
			error, EBADMSG,
			"%s reached --max-size before it held the commands that ran: give --model",
			path);
	if (fold->inferences == fold->failed + fold->unmatched)
		return fail(
			error, EBADMSG,
			"%s lacks the commands that ran: give --model. They are captured only from a "
			"dynamically linked COMMAND that uses accel/ethosu",
			path);
	return 0;
}

static int choose_network(struct profile *profile, const struct profile_inputs *inputs,
			  struct ethosu_mon_error *error)
{
	struct recording *recording = &profile->recording;
	struct network *model = recording->models.count ? recording->models.items[0] : NULL;
	int ret;

	if (!inputs->model) {
		profile->network = model ?: &recording->captured;
	} else if (!profile->given.named && model && same_streams(&profile->given, model)) {
		profile->network = model;
	} else {
		profile->network = &profile->given;
	}

	ret = check_inferences(profile, error);
	if (!ret && !inputs->model)
		ret = vela_name_layers(profile->network, NULL, &inputs->files, &profile->warnings,
				       error);
	if (ret)
		return ret;
	if (inputs->files.ignore)
		network_clear_layers(profile->network);
	return network_label_rest(profile->network) ? fail_memory(error) : 0;
}

int profile_read(struct profile *profile, FILE *file, const char *path,
		 const struct profile_inputs *inputs, struct ethosu_mon_error *error)
{
	struct ethosu_mon_model *model = NULL;
	int ret = 0;

	profile->file = file;
	if (inputs->model)
		ret = vela_load(inputs->model, &inputs->files, &model, &profile->given,
				&profile->warnings, error);
	if (!ret)
		ret = open_recording(profile, path, inputs->model, model, error);
	ethosu_mon_model_close(model);
	if (ret)
		return ret;

	ret = fold_recording(&profile->fold, &profile->recording,
			     inputs->model ? &profile->given : NULL, error);
	profile->clock_hz = inputs->clock_hz ?: profile->recording.clock_hz;
	if (ret || (inputs->allow_empty && profile->fold.inferences == profile->fold.failed))
		return ret;

	ret = choose_network(profile, inputs, error);
	if (ret)
		return ret;
	return profile_analyse(profile, error);
}

int profile_open(struct profile *profile, const char *path, const struct profile_inputs *inputs,
		 struct ethosu_mon_error *error)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "rbe") : stdin;
	int ret;

	if (!file)
		return fail_errno(error, "%s", path);
	ret = profile_read(profile, file, path, inputs, error);
	if (profile->recording.at_end && !profile->recording.stopped &&
	    text_list_add(&profile->warnings,
			  "%s was cut short, and is read up to its last whole record", path))
		return fail_memory(error);
	return ret;
}

void profile_free(struct profile *profile)
{
	profile_free_analysis(profile);
	text_list_free(&profile->warnings);
	fold_free(&profile->fold);
	network_free(&profile->given);
	recording_close(&profile->recording);
	if (profile->file)
		fclose(profile->file);
	*profile = (struct profile){ 0 };
}
