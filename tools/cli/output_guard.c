// SPDX-License-Identifier: MIT
#include "output_guard.h"

#include <sys/stat.h>
#include <unistd.h>

#include "alloc.h"
#include "model/formats/file_kind.h"
#include "recording/reader.h"

static const char **protected_paths;
static size_t num_protected;

void output_protect(const char *path)
{
	must_make_room(protected_paths, num_protected);
	protected_paths[num_protected++] = path;
}

static const char *find_protected(const char *path, const struct stat *file)
{
	struct stat other;

	for (size_t i = 0; i < num_protected; i++) {
		const char *name = protected_paths[i];

		if (name != path &&
		    !(strcmp(name, "-") ? stat(name, &other) : fstat(STDIN_FILENO, &other)) &&
		    other.st_dev == file->st_dev && other.st_ino == file->st_ino)
			return name;
	}
	return NULL;
}

static size_t read_start(const char *path, char start[FILE_KIND_BYTES])
{
	FILE *file = fopen(path, "rbe");
	size_t size = file ? fread(start, 1, FILE_KIND_BYTES, file) : 0;

	if (file)
		fclose(file);
	return size;
}

int output_check_replaceable(const char *path, bool by_recording)
{
	char start[FILE_KIND_BYTES] = "";
	const char *what = NULL;
	struct stat status;
	size_t size;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return 0;

	/* By content, since files are renamed and Vela's are found without being named. */
	size = read_start(path, start);
	if (!memcmp(start, RECORDING_MAGIC, RECORDING_MAGIC_SIZE)) {
		if (by_recording)
			return 0;
		what = "a recording";
	} else if (ethosu_file_is_of_a_model(start, size)) {
		what = "a model, or one of its compiler's files";
	}
	if (what)
		return usage_error(
			"writing to %s would destroy %s: choose another name, or remove the file first",
			path, what);

	what = find_protected(path, &status);
	if (what)
		return usage_error("writing to %s would destroy %s, which this command also uses",
				   path, strcmp(what, "-") ? what : "its input");
	return 0;
}

static bool ended_well(const struct recording *recording)
{
	const struct recording_ending *ending = &recording->ending;

	return recording->stopped && !recording->damaged_chunks &&
	       ending->how != ENDING_SIGNALLED && (ending->how != ENDING_EXITED || !ending->code);
}

enum recording_worth recording_worth_of(const char *path)
{
	enum recording_worth worth = RECORDING_UNREADABLE;
	struct recording *recording;
	FILE *file = fopen(path, "rbe");
	bool has_job = false;
	int tag;

	if (!file)
		return worth;

	recording = must_new(1, sizeof(*recording));
	tag = recording_open(recording, file, path, NULL);
	while (tag >= 0 && (tag = recording_next(recording, NULL)) > 0)
		has_job |= tag == TAG_END;
	if (!tag)
		worth = has_job && ended_well(recording) ? RECORDING_GOOD : RECORDING_FAILED;
	recording_close(recording);
	free(recording);
	fclose(file);
	return worth;
}
