// SPDX-License-Identifier: MIT
/* From a file to a profile, refusing a model that is not what ran. */
#include "profile.h"

#include <errno.h>
#include <math.h>

#include "array.h"
#include "recording/nxp_log.h"

int check_strict(const struct profile *profile, bool strict)
{
	const struct recording *recording = &profile->recording;

	if (!strict || (recording->stopped && !recording->gaps && !recording->lost_samples &&
			!recording->lost_inferences))
		return 0;
	print_error("--strict: %s has a gap or lost records, or was cut short", recording->path);
	return EXIT_GATE;
}

double margin_of(struct estimate estimate)
{
	return isnan(estimate.value) ? NAN : 2 * sqrt(estimate.variance);
}

double role_count(const struct profile *profile, const struct cost *cost, enum role role)
{
	return profile->role_events[role] < 0 ? NAN :
						cost->counts[profile->role_events[role]].value;
}

double profile_ns(const struct profile *profile, double cycles)
{
	return profile->clock_hz ? cycles * 1e9 / (double)profile->clock_hz : NAN;
}

static int convert_log(struct profile *profile, const char *path,
		       const struct ethosu_mon_model *model)
{
	FILE *converted = tmpfile();
	int ret;

	if (!converted)
		return failure("cannot create a temporary file: %s", strerror(errno));
	ret = nxp_log_convert(profile->file, path, model, fileno(converted));
	fclose(profile->file);
	profile->file = converted;
	if (!ret && fseek(converted, 0, SEEK_SET))
		return failure("cannot read a temporary file: %s", strerror(errno));
	return ret;
}

static int open_recording(struct profile *profile, const char *path, const char *model_path,
			  const struct ethosu_mon_model *model)
{
	const struct recording_source *source = &profile->recording.source;
	int first = getc(profile->file), ret = 0;

	if (first == EOF)
		return ferror(profile->file) ? failure("%s: %s", path, strerror(errno)) :
					       failure("%s is empty", path);
	ungetc(first, profile->file);
	if (first != (uint8_t)RECORDING_MAGIC[0])
		ret = convert_log(profile, path, model);
	ret = ret ?: recording_open(&profile->recording, profile->file, path);
	if (!ret && model)
		ret = vela_check_target(model, model_path, source->product, source->macs_per_cycle);
	return ret;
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

static int check_model_ran(const struct profile *profile)
{
	const struct recording *recording = &profile->recording;
	const struct network *network = profile->network, *ran = &recording->captured;
	const char *name = network->model_name;
	size_t longest = longest_stream(network);
	const struct folded_stream *folded = &profile->fold.streams[longest];

	if (recording->source.flags & SOURCE_OWN_WORKLOAD)
		ran = &recording->model;
	for (size_t i = 0; i < network->num_streams && ran->num_streams; i++)
		if (!network_has_stream(ran, &network->streams[i]))
			return failure("%s is not the model that ran: %s has other commands", name,
				       recording->path);
	/* A run whose end was not seen fits any longer stream, so those that ended outweigh it. */
	if (!folded->runs || (!folded->ended_runs && profile->fold.foreign))
		return failure(
			"%s is not the model that ran: no inference in %s has its %u bytes of "
			"commands, and the last other one had %u",
			name, recording->path, network->streams[longest].size,
			profile->fold.unmatched_length);
	return 0;
}

static int check_inferences(const struct profile *profile)
{
	const struct fold *fold = &profile->fold;
	const char *path = profile->recording.path;

	if (!fold->inferences)
		return failure("%s has no inference: did the application use the NPU?", path);
	if (fold->inferences == fold->failed)
		return failure("every inference in %s failed: see dmesg on the board", path);
	if (profile->network->model_name && profile->network->num_streams)
		return check_model_ran(profile);
	if (fold->inferences == fold->failed + fold->unmatched && profile->recording.hit_max_size)
		return failure(
			"%s reached --max-size before it held the commands that ran: give --model",
			path);
	if (fold->inferences == fold->failed + fold->unmatched)
		return failure(
			"%s lacks the commands that ran: give --model. They are captured only from a "
			"dynamically linked COMMAND that uses accel/ethosu",
			path);
	return 0;
}

static int choose_network(struct profile *profile, const struct profile_inputs *inputs)
{
	struct recording *recording = &profile->recording;
	int ret = 0;

	if (!inputs->model) {
		profile->network = recording->model.model_name ? &recording->model :
								 &recording->captured;
	} else if (!profile->given.named && same_streams(&profile->given, &recording->model)) {
		profile->network = &recording->model;
	} else {
		profile->network = &profile->given;
	}

	ret = check_inferences(profile);
	if (!ret && !inputs->model)
		ret = vela_name_layers(profile->network, NULL, &inputs->files);
	if (inputs->files.ignore)
		network_clear_layers(profile->network);
	network_label_rest(profile->network);
	return ret;
}

int profile_read(struct profile *profile, FILE *file, const char *path,
		 const struct profile_inputs *inputs)
{
	struct ethosu_mon_model *model = NULL;
	int ret = 0;

	profile->file = file;
	if (inputs->model)
		ret = vela_load(inputs->model, &inputs->files, &model, &profile->given);
	ret = ret ?: open_recording(profile, path, inputs->model, model);
	if (!ret && model && !profile->recording.source.macs_per_cycle)
		profile->recording.source.macs_per_cycle =
			ethosu_mon_model_get_macs_per_cycle(model);
	ethosu_mon_model_close(model);

	ret = ret   ?:
		      fold_recording(&profile->fold, &profile->recording,
				     inputs->model ? &profile->given : NULL);
	profile->clock_hz = inputs->clock_hz ?: profile->recording.clock_hz;
	if (ret || (inputs->allow_empty && profile->fold.inferences == profile->fold.failed))
		return ret;

	ret = choose_network(profile, inputs) ?: profile_attribute(profile);
	if (ret)
		return ret;
	profile_judge(profile);
	profile_add_notes(profile);
	return 0;
}

int profile_open(struct profile *profile, const char *path, const struct profile_inputs *inputs)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "rbe") : stdin;
	int ret;

	if (!file)
		return failure("%s: %s", path, strerror(errno));
	ret = profile_read(profile, file, path, inputs);
	if (profile->recording.at_end && !profile->recording.stopped)
		print_warning("%s was cut short, and is read up to its last whole record", path);
	return ret;
}

void profile_free(struct profile *profile)
{
	for (size_t i = 0; i < profile->num_notes; i++)
		free(profile->notes[i]);
	free(profile->notes);
	free(profile->verdict.text);
	free(profile->counts);
	free(profile->ops_by_layer);
	free(profile->layers);
	free(profile->ops);
	free(profile->streams);
	fold_free(&profile->fold);
	network_free(&profile->given);
	recording_close(&profile->recording);
	if (profile->file)
		fclose(profile->file);
	*profile = (struct profile){ 0 };
}
