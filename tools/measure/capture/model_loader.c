// SPDX-License-Identifier: MIT
#include "model_loader.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "error.h"
#include "measure/child.h"
#include "measure/scheduling.h"
#include "model/load.h"
#include "recording/reader.h"
#include "recording/writer.h"

#define LONG_LOAD_NS (20 * NS_PER_S)

/* The child's only two descriptors. */
#define MODEL_FD 0
#define ANSWER_FD 1

struct answer {
	uint64_t content_id;
	int failed;
	struct ethosu_mon_error error;
};

/* A word at a time, since a model may be large and its application is starting. */
static uint64_t mix(uint64_t hash, const uint64_t *words, size_t size)
{
	for (size_t i = 0; i < howmany(size, sizeof(*words)); i++) {
		hash = (hash ^ words[i]) * 0x9e3779b97f4a7c15;
		hash ^= hash >> 32;
	}
	return hash + size;
}

uint64_t model_content_id(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	uint64_t block[8192] = { 0 };
	struct stat status;
	uint64_t id = 0;
	ssize_t size;

	if (fd < 0)
		return 0;
	while (!fstat(fd, &status) && S_ISREG(status.st_mode) &&
	       (size = read(fd, block, sizeof(block))) > 0)
		id = mix(id, block, size);
	close(fd);
	return id;
}

/* A process in a container or a chroot has other files under the same names. */
static const char *path_from_here(const struct model_file *file)
{
	char *inside = text_printf("/proc/%d/root%s", file->pid, file->path);
	struct stat ours, theirs;

	if (stat(inside, &theirs) || (!stat(file->path, &ours) && ours.st_dev == theirs.st_dev &&
				      ours.st_ino == theirs.st_ino))
		return file->path;
	return inside;
}

static int save(const struct network *network, const char *product)
{
	static struct recording_writer writer = { .fd = MODEL_FD };
	const struct recording_source source = { .npu = "", .product = product, .owner = "" };

	recording_start(&writer, &source, NULL);
	recording_put_model(&writer, network);
	return recording_finish(&writer, &(struct ethosu_mon_status){ 0 });
}

static int load_and_save(const struct model_file *file, const struct vela_files *files,
			 const char *product, struct answer *answer)
{
	struct network network = { 0 };
	const char *path;
	int ret;

	/* At a low priority, a busy application could make us miss the time limit. */
	scheduling_resume();
	if (syscall(SYS_close_range, ANSWER_FD + 1, ~0U, 0) || setsid() < 0 ||
	    user_become(file->user))
		return fail_errno(&answer->error, "cannot read %s as its user", file->path);
	path = path_from_here(file);
	ret = network_load(&network, path, files, NULL, &answer->error);
	if (ret)
		return ret;
	answer->content_id = model_content_id(path);
	errno = save(&network, product);
	return errno ? fail_errno(&answer->error, "cannot pass on %s", path) : 0;
}

static int restore(FILE *saved, const char *path, struct network *network,
		   struct ethosu_mon_error *error)
{
	struct recording *recording = must_new(1, sizeof(*recording));
	int ret;

	fseek(saved, 0, SEEK_SET);
	ret = recording_open(recording, saved, path, error);
	while (ret >= 0 && (ret = recording_next(recording, error)) > 0)
		;
	if (!ret && (recording->models.count != 1 || !recording->models.items[0]->model_name))
		ret = fail(error, EBADMSG, "%s was not passed on whole", path);
	if (!ret) {
		*network = *recording->models.items[0];
		*recording->models.items[0] = (struct network){ 0 };
	}
	recording_close(recording);
	free(recording);
	return ret;
}

static uint64_t time_limit_ns(const struct model_file *file)
{
	if (user_is_stranger(file->user.uid) || child_was_signalled())
		return SHORT_LOAD_NS;
	return LONG_LOAD_NS;
}

static int wait_for_answer(pid_t child, int pipe, const struct model_file *file,
			   uint64_t *content_id, struct ethosu_mon_error *error)
{
	struct pollfd ready = { .fd = pipe, .events = POLLIN };
	uint64_t start_ns = monotonic_ns();
	struct answer answer;
	bool answered;

	/* In short steps, since a signal lowers the limit. */
	while (poll(&ready, 1, 100) <= 0 && monotonic_ns() - start_ns < time_limit_ns(file))
		;
	answered = read(pipe, &answer, sizeof(answer)) == sizeof(answer);
	kill(child, SIGKILL);
	waitpid(child, NULL, answered ? 0 : WNOHANG);

	if (!answered)
		return fail(error, EIO, "%s: reading it crashed or took too long", file->path);
	if (answer.failed)
		return fail(error, EIO, "%.*s", (int)sizeof(answer.error.message),
			    answer.error.message);
	*content_id = answer.content_id;
	return 0;
}

int model_load_as_user(const struct model_file *file, const struct vela_files *files,
		       const char *product, struct network *network, uint64_t *content_id,
		       struct ethosu_mon_error *error)
{
	FILE *saved = fdopen(memfd_create("model", MFD_CLOEXEC), "r");
	int answers[2] = { -1, -1 }, ret;
	pid_t child = saved && !pipe2(answers, O_CLOEXEC | O_NONBLOCK) ? fork() : -1;

	if (!child) {
		struct answer answer = { 0 };

		if (dup2(fileno(saved), MODEL_FD) < 0 || dup2(answers[1], ANSWER_FD) < 0)
			_exit(EXIT_FAILURE);
		answer.failed = load_and_save(file, files, product, &answer);
		_exit(write(ANSWER_FD, &answer, sizeof(answer)) < 0);
	}

	ret = child < 0 ? fail_errno(error, "cannot start to read %s", file->path) : 0;
	close(answers[1]);
	if (!ret)
		ret = wait_for_answer(child, answers[0], file, content_id, error);
	if (!ret)
		ret = restore(saved, file->path, network, error);
	close(answers[0]);
	if (saved)
		fclose(saved);
	return ret;
}
