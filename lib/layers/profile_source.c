// SPDX-License-Identifier: MIT
#include "profile_source.h"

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

static int open_recording(struct profile_source *source, const char *path, const char *model_path,
			  const struct ethosu_mon_model *model, struct ethosu_mon_error *error)
{
	struct recording_source *npu = &source->recording.source;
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
	ret = recording_open(&source->recording, source->file, path, error);
	if (ret || !model)
		return ret;

	if (!npu->macs_per_cycle)
		npu->macs_per_cycle = ethosu_mon_model_get_macs_per_cycle(model);
	return vela_check_target(model, model_path, npu->product, npu->macs_per_cycle, error);
}

int profile_source_read(struct profile_source *source, const char *path,
			const struct profile_inputs *inputs, struct ethosu_mon_error *error)
{
	const struct job_reader_options options = {
		.model = inputs->model ? &source->given : NULL,
		.clock_hz = inputs->clock_hz,
		.pid = inputs->pid,
		.deadline_ns = inputs->deadline_ns,
	};
	struct ethosu_mon_model *model = NULL;
	int ret = 0;

	if (inputs->model)
		ret = network_load(&source->given, inputs->model, &inputs->files, &model, error);
	if (!ret)
		ret = open_recording(source, path, inputs->model, model, error);
	ethosu_mon_model_close(model);
	if (ret)
		return ret;

	ret = job_reader_open(&source->reader, &source->recording, &options, error);
	if (ret)
		return ret;
	return fold_recording(&source->folding, &source->reader, error);
}

void profile_source_free(struct profile_source *source)
{
	folding_free(&source->folding);
	job_reader_close(&source->reader);
	recording_close(&source->recording);
	network_free(&source->given);
	fclose(source->file);
}

int profile_source_rewind(const struct profile_source *source, struct ethosu_mon_error *error)
{
	if (fseek(source->file, 0, SEEK_SET))
		return fail_errno(error, "%s: this needs a file that can be read twice",
				  source->recording.path);
	return 0;
}

/* A section drops its earlier frames when the runtime's calls are first seen. */
static void pass_on_frame(const struct frame *frame, void *data)
{
	const struct section *section = frame->section;
	const struct replay *replay = data;

	/* The file may have grown since the first pass. */
	if (section->index < replay->first_pass->num_sections &&
	    section->source == replay->first_pass->sections[section->index]->source)
		replay->on_frame(frame, replay->data);
}

int replay_open(struct replay *replay, const struct profile_source *source,
		void (*on_frame)(const struct frame *frame, void *data), void *data,
		struct ethosu_mon_error *error)
{
	struct job_reader_options options = source->reader.options;
	int ret;

	*replay = (struct replay){
		.first_pass = frames_totals(source->reader.frames),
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
	return job_reader_open(&replay->reader, &replay->recording, &options, error);
}

void replay_close(struct replay *replay)
{
	job_reader_close(&replay->reader);
	recording_close(&replay->recording);
}
