// SPDX-License-Identifier: MIT
#include "child.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "message.h"
#include "units.h"

/* After a signal, how long a write may block; and how long COMMAND has to end. */
#define STALL_SECONDS 2
#define GRACE_SECONDS 5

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

	execvp(spec->command[0], spec->command);
	code = errno;
	send(parent, &code, sizeof(code), MSG_NOSIGNAL);
	_exit(EXIT_CANNOT_RUN);
}

static void reap(int flags)
{
	pid_t pid = running_pid;

	if (pid && TEMP_FAILURE_RETRY(waitpid(pid, &wait_status, flags)) == pid) {
		running_pid = 0;
		child_ended = true;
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

/* Returns the signal that ended it. */
static int end_child(void)
{
	uint64_t deadline_ns = monotonic_ns() + GRACE_SECONDS * NS_PER_S, now_ns;
	struct pollfd wake = { .fd = wake_fd, .events = POLLIN };

	/* A shell starts its background jobs with SIGINT ignored. */
	bool deaf = stop_signal == SIGINT && watched[0].inherited.sa_handler == SIG_IGN;
	int signal = stop_signal && !deaf ? stop_signal : SIGTERM;

	if (signal != stop_signal)
		kill(running_pid, signal);

	while (running_pid && (now_ns = monotonic_ns()) < deadline_ns) {
		poll(&wake, 1, (int)((deadline_ns - now_ns) / NS_PER_MS) + 1);
		child_should_stop();
	}
	if (!running_pid)
		return signal;

	print_warning("%s did not end within %d s, so it is being killed", child_name,
		      GRACE_SECONDS);
	kill(running_pid, SIGKILL);
	reap(0);
	return SIGKILL;
}

int child_finish(void)
{
	int asked, status;

	reap(WNOHANG);
	asked = running_pid ? end_child() : stop_signal;
	if (!child_ended)
		return 0;

	child_ended = false;
	status = WIFSIGNALED(wait_status) ? EXIT_SIGNALLED + WTERMSIG(wait_status) :
					    WEXITSTATUS(wait_status);
	if (asked && status == EXIT_SIGNALLED + asked)
		return 0;

	if (WIFSIGNALED(wait_status))
		print_error("%s was killed by signal %d (%s)", child_name, WTERMSIG(wait_status),
			    strsignal(WTERMSIG(wait_status)));
	return status;
}
