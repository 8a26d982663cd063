// SPDX-License-Identifier: MIT
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio_ext.h>
#include <sys/file.h>
#include <unistd.h>

#include "alloc.h"
#include "output_guard.h"
#include "units.h"
#include "user.h"

#define OWN_DESCRIPTORS "/proc/self/fd"
#define MAX_OPEN_FILES 4
/* A service that fails and restarts must not fill the disk. */
#define MAX_KEPT 10

static const struct output *open_files[MAX_OPEN_FILES];

static bool is_stdout(const char *path)
{
	return !path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

static bool is_same_inode(int fd, const struct stat *other)
{
	struct stat status;

	return !fstat(fd, &status) && status.st_dev == other->st_dev &&
	       status.st_ino == other->st_ino;
}

static bool is_file(const struct place *place)
{
	return !place->status.st_mode || S_ISREG(place->status.st_mode);
}

bool output_is_file(const char *path)
{
	struct place place;
	bool result;

	if (is_stdout(path))
		return false;
	result = place_find(&place, path) || is_file(&place);
	close(place.folder);
	return result;
}

/* Opens the very thing that was found, even if another user has swapped it since. */
static int open_found(const struct place *place)
{
	int fd = openat(place->folder, place->name, O_WRONLY | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC);

	if (fd < 0 || is_same_inode(fd, &place->status))
		return fd;
	close(fd);
	errno = ESTALE;
	return -1;
}

/* One of our own is shared, so that its position and a shell's >> are respected. */
static int open_descriptor(const struct place *place)
{
	int fd = (int)strtol(place->name, NULL, 10);
	struct stat linked;

	if (!fstatat(place->folder, place->name, &linked, 0) && is_same_inode(fd, &linked))
		return fd == STDOUT_FILENO ? fd : fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return openat(place->folder, place->name, O_WRONLY | O_APPEND | O_CLOEXEC);
}

/* Hidden, so that a reader that takes *.prom does not find it. */
static const char *name_temporary(struct output *output)
{
	snprintf(output->temporary, sizeof(output->temporary), ".ethosu-mon.%d.%llx", getpid(),
		 (unsigned long long)monotonic_ns());
	return output->temporary;
}

/* A file with no name leaves nothing behind after kill -9, but not every file system has them. */
static int create_beside(struct output *output, mode_t mode)
{
	int folder = output->place.folder;
	int fd = access(OWN_DESCRIPTORS, F_OK) ?
			 -1 :
			 openat(folder, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, mode);

	if (fd < 0)
		fd = openat(folder, name_temporary(output), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC,
			    mode);
	return fd;
}

/* In a folder such as /tmp, anybody may have put the old file there to get the new one. */
static void choose_owner(const struct output *output, int fd)
{
	const struct stat *old = &output->place.status;
	struct user owner = { old->st_uid, old->st_gid };
	struct stat folder;
	bool inherits = old->st_mode && output->kind != OUTPUT_RECORDING &&
			!fstat(output->place.folder, &folder) &&
			!(folder.st_mode & S_IWOTH && user_is_stranger(old->st_uid));

	if (inherits)
		fchmod(fd, old->st_mode & ACCESSPERMS);
	/* It fails without privilege, and on FAT. The file is then ours. */
	if ((inherits || user_find_sudo_caller(&owner)) && fchown(fd, owner.uid, owner.gid))
		errno = 0;
}

/* Neither a file in a locked folder nor one that is mounted into a container can be renamed. */
static bool is_fixed(const struct place *place)
{
	struct statx status;

	return faccessat(place->folder, ".", W_OK, AT_EACCESS) ||
	       (!statx(place->folder, place->name, AT_SYMLINK_NOFOLLOW, 0, &status) &&
		status.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

static int create_file(struct output *output)
{
	const struct place *place = &output->place;
	int fd;

	if (place->status.st_mode && faccessat(place->folder, place->name, W_OK, AT_EACCESS))
		return -1;
	if (output->in_place)
		return open_found(place);
	fd = create_beside(output, output->kind == OUTPUT_RECORDING ? 0600 : 0666);
	if (fd >= 0)
		choose_owner(output, fd);
	return fd;
}

/* The marker is locked while a measurement runs, and removed only if that ends well. */
static int take_marker(struct output *output)
{
	int folder = output->place.folder, flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
	char *name = text_printf(".%s.unfinished", output->place.name);
	int fd = openat(folder, name, flags | O_CREAT | O_EXCL, 0600), ret = 0;
	struct stat status;
	struct user caller;

	output->last_run_failed = fd < 0 && errno == EEXIST;
	if (output->last_run_failed)
		fd = openat(folder, name, flags);
	else if (fd >= 0 && user_find_sudo_caller(&caller) && fchown(fd, caller.uid, caller.gid))
		errno = 0;
	if (fd < 0)
		ret = output_fail(output, errno);
	else if ((flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) ||
		 (!fstat(fd, &status) && !status.st_nlink))
		ret = usage_error("another measurement is writing to %s: choose another name",
				  output->name);
	if (ret) {
		close(fd);
		free(name);
		return ret;
	}
	output->marker = name;
	output->marker_fd = fd;
	return 0;
}

static int claim_file(struct output *output)
{
	const struct place *place = &output->place;
	bool is_recording = output->kind == OUTPUT_RECORDING;
	const char *precious = output_would_destroy(place->folder, place->name, is_recording);
	const struct output **slot = NULL;
	struct stat folder = { 0 };

	if (precious)
		return usage_error(
			"writing to %s would destroy %s: choose another name, or remove the file first",
			output->name, precious);
	fstat(place->folder, &folder);
	for (const struct output **other = open_files; other < open_files + MAX_OPEN_FILES;
	     other++) {
		if (!*other)
			slot = other;
		else if (!strcmp((*other)->place.name, place->name) &&
			 is_same_inode((*other)->place.folder, &folder))
			return usage_error("two outputs cannot both be %s", output->name);
	}
	if (slot)
		*slot = output;

	output->in_place = place->status.st_mode && is_fixed(place);
	if (output->in_place && is_recording)
		return failure("%s cannot be renamed, and so cannot be kept: choose another name",
			       output->name);
	return output->kind == OUTPUT_WHOLE || output->in_place ? 0 : take_marker(output);
}

static int open_path(struct output *output)
{
	struct place *place = &output->place;
	const char *problem = place_find(place, output->name);
	int ret, fd;

	output->has_place = true;
	if (problem)
		return failure("cannot write to %s: %s", output->name, problem);
	ret = is_file(place) ? claim_file(output) : 0;
	if (ret)
		return ret;

	if (is_file(place))
		fd = create_file(output);
	else
		fd = S_ISLNK(place->status.st_mode) ? open_descriptor(place) : open_found(place);
	if (fd >= 0)
		output->file = fd == STDOUT_FILENO ? stdout : fdopen(fd, "w");
	return output->file ? 0 : output_fail(output, errno);
}

int output_open_as(struct output *output, const char *path, enum output_kind kind)
{
	/* A batch of samples then takes one write. Only the first output needs that. */
	static char buffer[1 << 16];
	static bool buffer_taken;
	int ret;

	*output = is_stdout(path) ? (struct output){ stdout, "stdout", .kind = kind } :
				    (struct output){ NULL, path, .kind = kind };
	ret = output->file ? 0 : open_path(output);
	if (ret)
		return output_finish(output, ret);

	if (!buffer_taken)
		setvbuf(output->file, buffer, _IOFBF, sizeof(buffer));
	buffer_taken = true;
	return 0;
}

int output_open(struct output *output, const char *path)
{
	return output_open_as(output, path, OUTPUT_WHOLE);
}

/* The first failures stay, since they often tell the most. The last name goes to the latest. */
static char *name_to_keep(const struct output *output, bool *replaces)
{
	const struct place *place = &output->place;

	for (unsigned int number = 1;; number++) {
		char *name = text_printf("%s.kept-%u", place->name, number);
		struct stat taken;

		*replaces = !fstatat(place->folder, name, &taken, AT_SYMLINK_NOFOLLOW);
		if (!*replaces ||
		    (number >= MAX_KEPT && S_ISREG(taken.st_mode) &&
		     !output_would_destroy(place->folder, name, output->kind == OUTPUT_RECORDING)))
			return name;
		free(name);
	}
}

static int keep_old_file(const struct output *output)
{
	const struct place *place = &output->place;
	char *name = text_printf("%s.old", place->name);
	bool for_good = output->last_run_failed ||
			output_would_destroy(place->folder, name, output->kind == OUTPUT_RECORDING);
	bool replaces = false;
	int ret;

	if (for_good) {
		free(name);
		name = name_to_keep(output, &replaces);
	}
	ret = renameat(place->folder, place->name, place->folder, name);
	if (!ret && for_good)
		print_note("The old %s is kept as %s%s", output->name, name,
			   output->last_run_failed ? ", since its run did not end well" : "");
	if (!ret && replaces)
		print_warning("that replaced an earlier %s, since at most %d are kept", name,
			      MAX_KEPT);
	free(name);
	return ret;
}

static int publish(struct output *output)
{
	const struct place *place = &output->place;
	int fd = fileno(output->file);
	struct stat old;
	char link[32];

	if (output->in_place)
		return ftruncate(fd, lseek(fd, 0, SEEK_CUR)) ? output_fail(output, errno) : 0;

	snprintf(link, sizeof(link), OWN_DESCRIPTORS "/%d", fd);
	if ((!*output->temporary &&
	     linkat(AT_FDCWD, link, place->folder, name_temporary(output), AT_SYMLINK_FOLLOW)) ||
	    (output->marker && !fstatat(place->folder, place->name, &old, AT_SYMLINK_NOFOLLOW) &&
	     old.st_size && keep_old_file(output)) ||
	    renameat(place->folder, output->temporary, place->folder, place->name))
		return output_fail(output, errno);
	output->published = true;
	return 0;
}

static bool replaces_file(const struct output *output)
{
	return output->has_place && is_file(&output->place);
}

int output_begin(struct output *output)
{
	bool grows = output->kind == OUTPUT_LIVE || output->kind == OUTPUT_RECORDING;
	int ret = !output->begun && grows && replaces_file(output) ? publish(output) : 0;

	output->begun = !ret;
	return ret;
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

static int complete(struct output *output)
{
	int ret = output_flush(output), fd = fileno(output->file);

	if (output->failed || !output->begun || output->published || !replaces_file(output) ||
	    lseek(fd, 0, SEEK_CUR) <= 0)
		return ret;
	/* A network file system may report a full disk only now. */
	return fdatasync(fd) && errno != EINVAL ? output_fail(output, errno) : publish(output);
}

static void leave_place(struct output *output)
{
	bool file_is_of_failure = output->published ? output->failed || output->run_failed :
						      output->last_run_failed;

	if (*output->temporary && !output->published)
		unlinkat(output->place.folder, output->temporary, 0);
	if (output->marker && !file_is_of_failure)
		unlinkat(output->place.folder, output->marker, 0);
	if (output->marker)
		close(output->marker_fd);
	free(output->marker);
	close(output->place.folder);
	for (size_t i = 0; i < MAX_OPEN_FILES; i++)
		if (open_files[i] == output)
			open_files[i] = NULL;
	output->has_place = false;
}

int output_close(struct output *output)
{
	FILE *file = output->file;
	int ret = file ? complete(output) : 0;

	output->file = NULL;
	if (file && file != stdout && fclose(file) && !ret)
		ret = output_fail(output, errno);
	if (output->has_place)
		leave_place(output);
	return ret;
}

int output_finish(struct output *output, int status)
{
	if (output->kind == OUTPUT_WHOLE && (status == EXIT_FAILURE || status == EXIT_USAGE))
		output->begun = false;
	output->run_failed |= status != 0;
	return output_close(output) ?: status;
}
