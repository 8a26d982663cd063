// SPDX-License-Identifier: MIT
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio_ext.h>
#include <unistd.h>

#include "alloc.h"
#include "output_guard.h"

/* Where the open outputs will go. */
static struct text_list claims;

static bool is_stdout(const char *path)
{
	return !path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

static bool is_same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* One of our own is shared, so that its position and a shell's >> are respected. */
static int open_descriptor(const char *link)
{
	int fd = (int)strtol(strrchr(link, '/') ? strrchr(link, '/') + 1 : link, NULL, 10);
	struct stat linked, ours;

	if (!stat(link, &linked) && !fstat(fd, &ours) && is_same_inode(&linked, &ours))
		return fd == STDOUT_FILENO ? fd : fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return open(link, O_WRONLY | O_APPEND | O_CLOEXEC);
}

bool output_is_file(const char *path)
{
	struct replacement replacement;
	struct stat status;

	if (is_stdout(path) || replacement_follow_links(&replacement, path) == 1)
		return false;
	return stat(path, &status) || S_ISREG(status.st_mode);
}

/* Two outputs with one name: the file need not exist yet, so the folder is compared. */
static int claim_target(struct output *output)
{
	char *folder_name = must(strdup(output->replacement.target));
	const char *slash = strrchr(output->replacement.target, '/');
	struct stat folder = { 0 };
	char *claim;

	stat(dirname(folder_name), &folder);
	free(folder_name);
	claim = text_printf("%llu %llu %s", (unsigned long long)folder.st_dev,
			    (unsigned long long)folder.st_ino,
			    slash ? slash + 1 : output->replacement.target);
	for (size_t i = 0; i < claims.count; i++) {
		if (!strcmp(claims.lines[i], claim)) {
			free(claim);
			return usage_error("two outputs cannot both be %s", output->name);
		}
	}
	must_make_room(claims.lines, claims.count);
	claims.lines[claims.count++] = claim;
	output->claim = claim;
	return 0;
}

static void release_target(const struct output *output)
{
	for (size_t i = 0; i < claims.count; i++) {
		if (claims.lines[i] == output->claim)
			claims.lines[i] = claims.lines[--claims.count];
	}
	free(output->claim);
}

static bool has_content(const char *path)
{
	struct stat status;

	return !stat(path, &status) && status.st_size;
}

/* A run that failed must not push out the last recording that is good. */
static int choose_old_name(struct output *output)
{
	const char *target = output->replacement.target;
	enum recording_worth worth;

	if (access(target, F_OK))
		return 0;
	if (output->replacement.by_copy)
		return failure(
			"cannot keep %s as %s.old, since it cannot be renamed: choose another name",
			output->name, target);

	output->kept_as = text_printf("%s.old", target);
	if (access(output->kept_as, F_OK))
		return 0;
	worth = has_content(target) ? recording_worth_of(target) : RECORDING_FAILED;
	if (worth == RECORDING_GOOD || recording_worth_of(output->kept_as) != RECORDING_GOOD)
		return output_check_replaceable(output->kept_as, true);
	if (worth == RECORDING_UNREADABLE)
		return usage_error(
			"writing to %s would destroy that file or the recording %s: choose another name",
			output->name, output->kept_as);

	print_note("%s stays as it is, since the run in %s failed", output->kept_as, output->name);
	free(output->kept_as);
	output->kept_as = NULL;
	return 0;
}

static int fail_open(const struct output *output)
{
	return failure("cannot write to %s: %s", output->name, strerror(errno));
}

static int open_replacement(struct output *output)
{
	int ret = output_check_replaceable(output->name, output->kind == OUTPUT_RECORDING), fd;

	if (ret)
		return ret;
	ret = claim_target(output);
	if (ret)
		return ret;

	output->replaces = true;
	fd = replacement_create(&output->replacement);
	if (fd < 0)
		return fail_open(output);
	output->file = must(fdopen(fd, "w"));
	return output->kind == OUTPUT_RECORDING ? choose_old_name(output) : 0;
}

static int open_path(struct output *output, const char *path)
{
	struct stat status;
	bool exists = !stat(path, &status);
	int is_descriptor, fd;

	output->name = path;
	if (!exists && errno != ENOENT)
		return fail_open(output);
	is_descriptor = replacement_follow_links(&output->replacement, path);
	if (is_descriptor < 0)
		return fail_open(output);
	if (!is_descriptor && (!exists || S_ISREG(status.st_mode)))
		return open_replacement(output);

	fd = is_descriptor ? open_descriptor(output->replacement.target) :
			     open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	if (fd >= 0)
		output->file = fd == STDOUT_FILENO ? stdout : fdopen(fd, "w");
	return output->file ? 0 : fail_open(output);
}

int output_open_as(struct output *output, const char *path, enum output_kind kind)
{
	/* A batch of samples then takes one write. Only the first output needs that. */
	static char buffer[1 << 16];
	static bool buffer_taken;
	int ret = 0;

	*output = (struct output){ .name = "stdout", .kind = kind };
	if (is_stdout(path))
		output->file = stdout;
	else
		ret = open_path(output, path);
	if (ret) {
		output_close(output);
		return ret;
	}

	if (!buffer_taken)
		setvbuf(output->file, buffer, _IOFBF, sizeof(buffer));
	buffer_taken = true;
	return 0;
}

int output_open(struct output *output, const char *path)
{
	return output_open_as(output, path, OUTPUT_WHOLE);
}

int output_begin(struct output *output)
{
	struct replacement *replacement = &output->replacement;

	if (output->begun)
		return 0;
	if (output->replaces && output->kind != OUTPUT_WHOLE) {
		if (output->kind == OUTPUT_LIVE && !replacement->by_copy &&
		    has_content(replacement->target))
			output->kept_as = text_printf("%s.old-%d", replacement->target, getpid());
		if (replacement_publish(replacement, fileno(output->file), output->kept_as))
			return output_fail(output, errno);
	}
	output->begun = true;
	return 0;
}

int output_fail(struct output *output, int code)
{
	bool known = output->failed;

	output->failed = true;
	if (output->file)
		__fpurge(output->file);
	if (known || code == EPIPE)
		return 0;
	if (code == EINTR)
		return failure("gave up writing to %s: its reader has stalled", output->name);
	return failure("cannot write to %s: %s", output->name, strerror(code ?: EIO));
}

int output_flush(struct output *output)
{
	if (output->failed || fflush(output->file) || ferror(output->file))
		return output_fail(output, errno);
	return 0;
}

static int publish_whole(struct output *output)
{
	int fd = fileno(output->file);

	if (lseek(fd, 0, SEEK_CUR) <= 0)
		return 0;
	/* A network file system may report a full disk only now. */
	if ((fdatasync(fd) && errno != EINVAL) ||
	    replacement_publish(&output->replacement, fd, NULL))
		return output_fail(output, errno);
	return 0;
}

/* What was measured before a write failed is worth keeping too. */
static void bring_back_old(const struct output *output)
{
	const char *target = output->replacement.target;
	char *part = text_printf("%s.part-%d", target, getpid());

	if (has_content(target) && !rename(target, part))
		print_note("What could be written is in %s", part);
	rename(output->kept_as, target);
	free(part);
}

static void end_replacement(struct output *output)
{
	if (output->kind == OUTPUT_LIVE && output->kept_as && output->begun) {
		if (output->failed)
			bring_back_old(output);
		else
			unlink(output->kept_as);
	}
	replacement_discard(&output->replacement);
	free(output->kept_as);
	output->kept_as = NULL;
	release_target(output);
	output->replaces = false;
}

int output_close(struct output *output)
{
	FILE *file = output->file;
	int ret = file ? output_flush(output) : 0;

	if (file && output->replaces && output->kind == OUTPUT_WHOLE && output->begun &&
	    !output->failed)
		ret = publish_whole(output);
	output->file = NULL;
	if (file && file != stdout && fclose(file) && !ret)
		ret = output_fail(output, errno);
	if (output->replaces)
		end_replacement(output);
	return ret;
}

int output_finish(struct output *output, int status)
{
	int closed;

	if (output->kind == OUTPUT_WHOLE && (status == EXIT_FAILURE || status == EXIT_USAGE))
		output->begun = false;
	closed = output_close(output);
	return closed ? closed : status;
}
