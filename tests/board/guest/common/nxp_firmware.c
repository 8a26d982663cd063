// SPDX-License-Identifier: MIT
/* Starts, stops and crashes NXP's firmware, as a user of the real board would. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "npu.h"

#define REMOTEPROC "/sys/class/remoteproc/remoteproc0/"
/* While it is open, a program that finds the channel gone breaks no rule. */
#define EXCUSE "/sys/kernel/debug/npu_restarting"
#define RECOVERY_POLL_US 1000
#define RECOVERY_POLLS 5000

static int write_word(const char *path, const char *word)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	int ret;

	if (fd < 0)
		return errno == ENOENT ? -ENODEV : -errno;
	ret = write(fd, word, strlen(word)) < 0 ? -errno : 0;
	close(fd);
	return ret;
}

int npu_start_firmware(void)
{
	int fd = open(NXP_NODE, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return errno == ENOENT ? -ENODEV : -errno;
	close(fd);
	return 0;
}

static int stop(void)
{
	int ret = write_word(REMOTEPROC "state", "stop");

	/* It was not running. */
	return ret == -EINVAL ? 0 : ret;
}

int npu_start_other_firmware(void)
{
	int ret = stop();

	if (!ret)
		ret = write_word(REMOTEPROC "firmware", "other_firmware");
	return ret ?: write_word(REMOTEPROC "state", "start");
}

static int restart(void)
{
	return stop() ?: npu_start_firmware();
}

static int crash(void)
{
	uint64_t boots = npu_truth(0, "firmware_boots");
	int ret;

	if (!npu_truth(0, "firmware_on"))
		return -EAGAIN;
	ret = write_word("/sys/kernel/debug/remoteproc/remoteproc0/crash", "0");
	for (int i = 0; !ret && npu_truth(0, "firmware_boots") == boots; i++)
		ret = i < RECOVERY_POLLS ? usleep(RECOVERY_POLL_US) : -ETIMEDOUT;
	/* Opening waits for remoteproc's lock, which the recovery holds. */
	return ret ? ret : npu_start_firmware();
}

static int with_excuse(int (*disturb)(void))
{
	int excuse = open(EXCUSE, O_RDONLY | O_CLOEXEC), ret = disturb();

	if (excuse >= 0)
		close(excuse);
	return ret;
}

int npu_restart_firmware(void)
{
	return with_excuse(restart);
}

int npu_crash_firmware(void)
{
	return with_excuse(crash);
}
