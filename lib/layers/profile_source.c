// SPDX-License-Identifier: MIT
#include "profile_source.h"

#include "array.h"
#include "error.h"
#include "model/formats/file_kind.h"
#include "model/load.h"
#include "stack/log.h"

/* @ret is the failure to read the file as a log. Its start may show a better reason. */
static int explain_other_file(FILE *file, const char *path, int ret, struct ethosu_mon_error *error)
{
	char start[FILE_KIND_BYTES];
	const char *kind = NULL;

	if (!fseek(file, 0, SEEK_SET))
		kind = ethosu_file_kind(start, fread(start, 1, sizeof(start), file));
	return kind ? fail(error, EBADMSG, "%s is not a recording. It is %s", path, kind) : ret;
}

static int convert_log(struct profile_source *source, const char *path,
		       const struct ethosu_mon_model *model, struct ethosu_mon_error *error)
{
	FILE *converted = tmpfile();
	int ret;

	if (!converted)
		return fail_errno(error, "cannot create a temporary file");
	ret = stack_convert_log(source->file, path, model, fileno(converted), error);
	if (ret == -EBADMSG)
		ret = explain_other_file(source->file, path, ret, error);
	fclose(source->file);
	source->file = converted;
	if (!ret && fseek(converted, 0, SEEK_SET))
		return fail_errno(error, "cannot read a temporary file");
	return ret;
}

static int open_recording(struct profile_source *source, const char *path,
			  const struct ethosu_mon_model *model, struct ethosu_mon_error *error)
{
	int first = getc(source->file), ret;

	if (first == EOF)
		return ferror(source->file) ? fail_errno(error, "%s", path) :
					      fail(error, EBADMSG, "%s is empty", path);
	ungetc(first, source->file);
	if (first != (uint8_t)RECORDING_MAGIC[0]) {
		ret = convert_log(source, path, model, error);
		if (ret)
			return ret;
	}
	return recording_open(&source->recording, source->file, path, error);
}

static int check_target(struct recording_source *npu, const struct ethosu_mon_model *model,
			const char *model_path, struct ethosu_mon_error *error)
{
	if (!npu->macs_per_cycle)
		npu->macs_per_cycle = ethosu_mon_model_get_macs_per_cycle(model);
	return vela_check_target(model, model_path, npu->product, npu->macs_per_cycle, error);
}

/* The recording is opened with the first model, since a log cannot be read without it. */
static int add_model(struct profile_source *source, const char *path, const char *model_path,
		     const struct vela_files *files, struct ethosu_mon_error *error)
{
	struct ethosu_mon_model *model = NULL;
	int ret = network_load(&source->given[source->num_given++], model_path, files, &model,
			       error);

	if (!ret && source->num_given == 1)
		ret = open_recording(source, path, model, error);
	if (!ret && model)
		ret = check_target(&source->recording.source, model, model_path, error);
	ethosu_mon_model_close(model);
	return ret;
}

static int open_with_models(struct profile_source *source, const char *path,
			    const struct profile_inputs *inputs, struct ethosu_mon_error *error)
{
	const struct vela_files found_files = { .ignore = inputs->files.ignore };
	int ret;

	if (!inputs->model)
		return open_recording(source, path, NULL, error);
	source->given = array_new(1 + inputs->num_other_models, sizeof(*source->given));
	if (!source->given)
		return fail_memory(error);
	ret = add_model(source, path, inputs->model, &inputs->files, error);
	for (size_t i = 0; i < inputs->num_other_models && !ret; i++)
		ret = add_model(source, path, inputs->other_models[i], &found_files, error);
	return ret;
}

int profile_source_read(struct profile_source *source, const char *path,
			const struct profile_inputs *inputs, struct ethosu_mon_error *error)
{
	struct recording *recording = &source->recording;
	int ret = open_with_models(source, path, inputs, error);

	if (ret)
		return ret;
	source->options = (struct frame_options){
		.models = source->given,
		.num_models = source->num_given,
		.clock_hz = inputs->clock_hz,
		.pid = inputs->pid,
		.deadlines = inputs->deadlines,
		.num_deadlines = inputs->num_deadlines,
	};
	source->frames = frames_start(&recording->source, recording->active_event,
				      &source->options);
	if (!source->frames)
		return fail_memory(error);
	return fold_recording(&source->folding, recording, source->frames, error);
}

void profile_source_free(struct profile_source *source)
{
	folding_free(&source->folding);
	frames_free(source->frames);
	recording_close(&source->recording);
	for (size_t i = 0; i < source->num_given; i++)
		network_free(&source->given[i]);
	free(source->given);
	fclose(source->file);
}

int profile_source_rewind(const struct profile_source *source, struct ethosu_mon_error *error)
{
	if (fseek(source->file, 0, SEEK_SET))
		return fail_errno(error, "%s: this needs a file that can be read twice",
				  source->recording.path);
	return 0;
}

/* The first pass knows what became of each section. One drops its frames if it gets better edges. */
static void pass_on_frame(const struct frame *frame, void *data)
{
	const struct replay *replay = data;
	struct frame passed = *frame;

	for (size_t i = 0; i < replay->first_pass->num_sections; i++) {
		passed.section = replay->first_pass->sections[i];
		if (passed.section->serial == frame->section->serial &&
		    passed.section->source == frame->section->source)
			replay->on_frame(&passed, replay->data);
	}
}

int replay_open(struct replay *replay, const struct profile_source *source,
		void (*on_frame)(const struct frame *frame, void *data), void *data,
		struct ethosu_mon_error *error)
{
	struct frame_options options = source->options;
	int ret;

	*replay = (struct replay){
		.first_pass = frames_totals(source->frames),
		.on_frame = on_frame,
		.data = data,
	};
	options.on_frame = on_frame ? pass_on_frame : NULL;
	options.data = replay;
	ret = profile_source_rewind(source, error);
	if (ret)
		return ret;
	ret = recording_open(&replay->recording, source->file, source->recording.path, error);
	if (ret)
		return ret;
	replay->frames = frames_start(&replay->recording.source, replay->recording.active_event,
				      &options);
	return replay->frames ? 0 : fail_memory(error);
}

int replay_next(struct replay *replay, struct record *record, struct ethosu_mon_error *error)
{
	int ret = recording_read(&replay->recording, record, error);

	return ret > 0 && frames_add(replay->frames, record) ? fail_memory(error) : ret;
}

void replay_close(struct replay *replay)
{
	frames_free(replay->frames);
	recording_close(&replay->recording);
}
