// SPDX-License-Identifier: MIT
// top on a terminal.
// board: --npu u65 --icount
#include <poll.h>
#include <pty.h>
#include <termios.h>
#include <time.h>

#include "kselftest_harness.h"

#define PATIENCE_MS 5000

FIXTURE(terminal)
{
	int master;
	pid_t top;
};

FIXTURE_SETUP(terminal)
{
	self->master = -1;
}

FIXTURE_TEARDOWN(terminal)
{
	close(self->master);
}

static pid_t start_top(int *master, const char *term)
{
	struct winsize size = { .ws_row = 24, .ws_col = 80 };
	pid_t pid = forkpty(master, NULL, NULL, &size);

	if (pid)
		return pid;
	setenv("TERM", term, 1);
	execlp("ethosu-mon", "ethosu-mon", "top", "-I", "100ms", "-t", "10s", NULL);
	_exit(127);
}

/* Reads up to the end of @text. */
static bool shows(int master, const char *text)
{
	struct pollfd input = { .fd = master, .events = POLLIN };
	static char seen[65536];
	size_t used = 0, length = strlen(text);

	while (used < sizeof(seen) && poll(&input, 1, PATIENCE_MS) == 1 &&
	       read(master, seen + used, 1) == 1) {
		used++;
		if (used >= length && !memcmp(seen + used - length, text, length))
			return true;
	}
	return false;
}

static bool ends_cleanly(int master, pid_t top)
{
	struct termios modes;
	int status;

	return waitpid(top, &status, 0) == top && status == 0 && !tcgetattr(master, &modes) &&
	       (modes.c_lflag & ECHO) && (modes.c_lflag & ICANON);
}

TEST_F(terminal, draws_helps_follows_a_resize_and_quits)
{
	struct winsize larger = { .ws_row = 40, .ws_col = 106 };
	time_t start = time(NULL);

	self->top = start_top(&self->master, "vt100");
	ASSERT_TRUE(shows(self->master, "Load"));
	/* The graph has a column for each interval, and all but 6 of the screen's. */
	ASSERT_TRUE(shows(self->master, "7.4 s ago"));
	ASSERT_TRUE(shows(self->master, "q: quit"));

	ASSERT_EQ(1, write(self->master, "h", 1));
	ASSERT_TRUE(shows(self->master, "whole"));
	ASSERT_EQ(1, write(self->master, " ", 1));
	ASSERT_TRUE(shows(self->master, "quit"));

	ASSERT_EQ(0, ioctl(self->master, TIOCSWINSZ, &larger));
	ASSERT_TRUE(shows(self->master, "10 s ago"));

	ASSERT_EQ(1, write(self->master, "q", 1));
	EXPECT_TRUE(ends_cleanly(self->master, self->top));
	EXPECT_LT(time(NULL) - start, 8);
}

TEST_F(terminal, survives_a_tiny_window_and_ctrl_c)
{
	struct winsize tiny = { .ws_row = 2, .ws_col = 4 };

	self->top = start_top(&self->master, "xterm");
	ASSERT_TRUE(shows(self->master, "q: quit"));
	ASSERT_EQ(0, ioctl(self->master, TIOCSWINSZ, &tiny));
	ASSERT_TRUE(shows(self->master, "etho"));
	ASSERT_EQ(1, write(self->master, "\003", 1));
	EXPECT_TRUE(ends_cleanly(self->master, self->top));
}

TEST_F(terminal, prints_lines_where_it_cannot_draw)
{
	self->top = start_top(&self->master, "dumb");
	ASSERT_TRUE(shows(self->master, "cannot draw on TERM=dumb"));
	ASSERT_TRUE(shows(self->master, "load%"));
	ASSERT_EQ(1, write(self->master, "\003", 1));
	EXPECT_TRUE(ends_cleanly(self->master, self->top));
}

TEST_HARNESS_MAIN
