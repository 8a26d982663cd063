// SPDX-License-Identifier: MIT
#include "output_guard.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "alloc.h"
#include "recording/reader.h"

/* Enough for the first line of Vela's tables, and the root element of its database. */
#define START_SIZE 512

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

/* By content, since files are renamed and Vela's are found without being named. */
static const char *name_precious(char start[START_SIZE])
{
	static const struct {
		size_t offset;
		const char *magic;
	} models[] = { { 4, "TFL3" }, { 4, "ET12" }, { 0, "COP1" }, { 0, "COP2" } };

	for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
		if (!memcmp(start + models[i].offset, models[i].magic, strlen(models[i].magic)))
			return "a model";
	}
	/* Vela's raw output is a zip of NumPy arrays. */
	if (!memcmp(start, "PK", 2) && memmem(start, START_SIZE, ".npy", strlen(".npy")))
		return "a model";
	if (strstr(start, "<debug"))
		return "one of Vela's files";

	start[strcspn(start, "\n")] = '\0';
	if (strcasestr(start, "NNG Operator") || strcasestr(start, "NNG_operator") ||
	    strcasestr(start, "accelerator_configuration"))
		return "one of Vela's files";
	return NULL;
}

static void read_start(const char *path, char start[START_SIZE])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	memset(start, 0, START_SIZE);
	if (fd < 0)
		return;
	if (read(fd, start, START_SIZE - 1) < 0)
		*start = '\0';
	close(fd);
}

int output_check_replaceable(const char *path, bool by_recording)
{
	char start[START_SIZE];
	struct stat status;
	const char *what;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return 0;

	read_start(path, start);
	if (!memcmp(start, RECORDING_MAGIC, RECORDING_MAGIC_SIZE)) {
		if (by_recording)
			return 0;
		what = "a recording";
	} else {
		what = name_precious(start);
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

bool is_good_recording(const char *path)
{
	struct recording *recording;
	FILE *file = fopen(path, "rbe");
	bool has_job = false, good;
	int tag;

	if (!file)
		return false;

	recording = must_new(1, sizeof(*recording));
	tag = recording_open(recording, file, path, NULL);
	while (tag >= 0 && (tag = recording_next(recording, NULL)) > 0)
		has_job |= tag == TAG_END;
	good = !tag && has_job && ended_well(recording);
	recording_close(recording);
	free(recording);
	fclose(file);
	return good;
}
