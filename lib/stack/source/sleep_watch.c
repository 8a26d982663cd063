// SPDX-License-Identifier: MIT
#include "sleep_watch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "units.h"

/* A longer time between two checks may mean that this process was frozen. */
#define LONG_PAUSE_NS (250 * NS_PER_MS)
/* The kernel counts a suspend only after it has thawed the processes. */
#define COUNTING_DELAY_US 50000

static uint64_t count_suspends(void)
{
	int fd = open("/sys/power/suspend_stats/success", O_RDONLY | O_CLOEXEC);
	char text[24] = "";
	ssize_t length;

	if (fd < 0)
		return 0;
	length = read(fd, text, sizeof(text) - 1);
	close(fd);
	return length > 0 ? strtoull(text, NULL, 10) : 0;
}

bool sleep_watch_check(struct sleep_watch *watch)
{
	uint64_t suspends = count_suspends(), now_ns = monotonic_ns();
	bool slept;

	if (watch->checked_ns && suspends == watch->suspends &&
	    now_ns - watch->checked_ns > LONG_PAUSE_NS) {
		usleep(COUNTING_DELAY_US);
		suspends = count_suspends();
	}
	slept = watch->checked_ns && suspends != watch->suspends;
	if (slept) {
		watch->since_ns = watch->checked_ns;
		watch->until_ns = now_ns;
	}
	watch->suspends = suspends;
	watch->checked_ns = now_ns;
	return slept;
}
