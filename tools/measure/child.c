// SPDX-License-Identifier: MIT
#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/user.h"
#include "descendants.h"
#include "units.h"

/* After a signal, how long a write may block; and how long COMMAND has to end. */
#define STALL_SECONDS 2
#define GRACE_SECONDS 5
/* The end of a grandchild sends us no signal. */
#define LOOK_AGAIN_MS 20

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNALLED 128

static void on_stop_signal(int signal, siginfo_t *info, void *context);
static void on_wake_signal(int signal, siginfo_t *info, void *context);

static struct watched {
	int signal;
	int flags;
	void (*handler)(int signal, siginfo_t *info, void *context);
	struct sigaction inherited;
} watched[] = {
	{ .signal = SIGINT, .flags = SA_RESTART, .handler = on_stop_signal },
	{ .signal = SIGTERM, .flags = SA_RESTART, .handler = on_stop_signal },
	{ .signal = SIGHUP, .flags = SA_RESTART, .handler = on_stop_signal },
	{ .signal = SIGCHLD, .flags = SA_RESTART | SA_NOCLDSTOP, .handler = on_wake_signal },
	{ .signal = SIGALRM, .handler = on_wake_signal },
	/* These become errors from write(). */
	{ .signal = SIGPIPE, .flags = SA_RESTART, .handler = on_wake_signal },
	{ .signal = SIGXFSZ, .flags = SA_RESTART, .handler = on_wake_signal },
};

static int wake_fd = -1;
static volatile sig_atomic_t stop_signal;
static volatile sig_atomic_t running_pid;
static const char *child_name;
static int wait_status;
static bool child_ended;
static struct child_end last_end;

static void on_wake_signal(int signal, siginfo_t *info, void *context)
{
	int saved = errno;

	(void)info;
	(void)context;
	if (signal == SIGALRM)
		alarm(STALL_SECONDS);
	eventfd_write(wake_fd, 1);
	errno = saved;
}

static void on_stop_signal(int signal, siginfo_t *info, void *context)
{
	int saved = errno;

	stop_signal = signal;
	/* A terminal's Ctrl-C has reached COMMAND already. */
	if (running_pid && (signal != SIGINT || info->si_code != SI_KERNEL))
		kill(running_pid, signal);
	errno = saved;
	on_wake_signal(SIGALRM, info, context);
}

int child_watch_signals(void)
{
	if (wake_fd >= 0)
		return wake_fd;

	wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (wake_fd < 0) {
		print_error("cannot watch for signals: %s", strerror(errno));
		return -1;
	}

	for (struct watched *entry = watched; entry < watched + ARRAY_SIZE(watched); entry++) {
		struct sigaction action = {
			.sa_sigaction = entry->handler,
			.sa_flags = entry->flags | SA_SIGINFO,
		};

		/* nohup is obeyed. */
		sigaction(entry->signal, NULL, &entry->inherited);
		if (entry->signal != SIGHUP || entry->inherited.sa_handler != SIG_IGN)
			sigaction(entry->signal, &action, NULL);
	}
	return wake_fd;
}

/* Or it could type into root's shell. It keeps its descriptors, and Ctrl-C still reaches it. */
static void give_up_terminal(void)
{
	int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);

	if (terminal >= 0 && ioctl(terminal, TIOCNOTTY))
		_exit(EXIT_CANNOT_RUN);
}

/* Waits for a byte from @parent, and sends it the errno of an exec that fails. */
static __attribute__((noreturn)) void run_child(const struct child_spec *spec, int parent)
{
	int code;
	char go;

	for (size_t i = 0; wake_fd >= 0 && i < ARRAY_SIZE(watched); i++)
		sigaction(watched[i].signal, &watched[i].inherited, NULL);
	if (spec->stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (read(parent, &go, 1) != 1)
		_exit(EXIT_FAILURE);

	if (spec->function) {
		close(parent);
		code = spec->function(spec->data);
		fflush(NULL);
		_exit(code);
	}

	if (user_chosen() && user_is_stranger(user_chosen()->uid))
		give_up_terminal();
	if (!user_become_chosen())
		execvp(spec->command[0], spec->command);
	code = errno;
	send(parent, &code, sizeof(code), MSG_NOSIGNAL);
	_exit(EXIT_CANNOT_RUN);
}

/* Orphans of COMMAND come to us too. */
static void reap(int flags)
{
	int status;
	pid_t pid;

	while ((pid = TEMP_FAILURE_RETRY(waitpid(-1, &status, running_pid ? flags : WNOHANG))) >
	       0) {
		if (pid == running_pid) {
			wait_status = status;
			running_pid = 0;
			child_ended = true;
		}
	}
}

static int release_child(const struct child_spec *spec, int channel)
{
	int ret = spec->before_exec ? spec->before_exec(running_pid, spec->data) : 0;
	int code;

	if (ret)
		return ret;

	send(channel, "", 1, MSG_NOSIGNAL);
	if (TEMP_FAILURE_RETRY(read(channel, &code, sizeof(code))) != sizeof(code))
		return 0;

	print_error("cannot run '%s': %s", child_name, strerror(code));
	return code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int child_start(const struct child_spec *spec)
{
	int channel[2], ret;
	pid_t pid;

	child_name = spec->function ? "the workload" : spec->command[0];
	child_ended = false;
	last_end = (struct child_end){ 0 };
	descendants_watch();
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel))
		return failure("cannot start %s: %s", child_name, strerror(errno));

	fflush(NULL);
	pid = fork();
	if (!pid) {
		close(channel[0]);
		run_child(spec, channel[1]);
	}

	ret = pid < 0 ? failure("cannot start %s: %s", child_name, strerror(errno)) : 0;
	close(channel[1]);
	if (!ret) {
		running_pid = pid;
		if (stop_signal)
			kill(pid, stop_signal);
		ret = release_child(spec, channel[0]);
	}
	close(channel[0]);

	if (ret) {
		reap(0);
		child_ended = false;
	}
	return ret;
}

bool child_should_stop(void)
{
	eventfd_t count;

	eventfd_read(wake_fd, &count);
	reap(WNOHANG);
	return stop_signal || child_ended;
}

bool child_was_signalled(void)
{
	return stop_signal;
}

static bool wait_for_end(uint64_t deadline_ns, bool with_descendants)
{
	struct pollfd wake = { .fd = wake_fd, .events = POLLIN };

	while (running_pid || (with_descendants && descendants_signal(0, 0))) {
		if (monotonic_ns() >= deadline_ns)
			return false;
		poll(&wake, 1, LOOK_AGAIN_MS);
		child_should_stop();
	}
	return true;
}

/* Returns the signal that COMMAND was given last. */
static int end_child(void)
{
	uint64_t deadline_ns = monotonic_ns() + GRACE_SECONDS * NS_PER_S;
	/* A shell starts its background jobs with SIGINT ignored. */
	bool deaf = stop_signal == SIGINT && watched[0].inherited.sa_handler == SIG_IGN;
	int signal = stop_signal && !deaf ? stop_signal : SIGTERM;

	if (running_pid && signal != stop_signal)
		kill(running_pid, signal);
	/* Ctrl-C has reached the others too, so they get some time to tidy up. */
	if (signal == SIGINT)
		wait_for_end(deadline_ns - NS_PER_S, false);
	descendants_signal(SIGTERM, running_pid);
	if (wait_for_end(deadline_ns, true))
		return signal;

	print_warning("%s%s did not end within %d s, so it is being killed",
		      running_pid ? "" : "a child of ", child_name, GRACE_SECONDS);
	if (running_pid) {
		signal = SIGKILL;
		kill(running_pid, signal);
	}
	descendants_signal(SIGKILL, 0);
	reap(0);
	return signal;
}

int child_finish(void)
{
	int asked, status;

	reap(WNOHANG);
	asked = running_pid || (child_ended && stop_signal) ? end_child() : 0;
	if (!child_ended)
		return 0;

	child_ended = false;
	status = WIFSIGNALED(wait_status) ? EXIT_SIGNALLED + WTERMSIG(wait_status) :
					    WEXITSTATUS(wait_status);
	if (asked && (status == EXIT_SIGNALLED + asked ||
		      (stop_signal && status == EXIT_SIGNALLED + stop_signal)))
		status = 0;
	last_end = (struct child_end){
		.ran = true,
		.stopped_by_us = asked && !status,
		.exit_code = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 0,
		.signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0,
	};

	if (status && WIFSIGNALED(wait_status))
		print_error("%s was killed by signal %d (%s)", child_name, WTERMSIG(wait_status),
			    strsignal(WTERMSIG(wait_status)));
	return status;
}

struct child_end child_get_end(void)
{
	return last_end;
}
