// SPDX-License-Identifier: MIT
/* Requests to the emulated NPU's control window. */
#include "npu.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

int npu_open(unsigned int npu)
{
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/dev/npu-board%u", npu);
	fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return errno == ENOENT ? -ENODEV : -errno;
	return fd;
}

static int board_ioctl(unsigned int npu, unsigned long command, void *argument)
{
	int fd = npu_open(npu);
	int ret;

	if (fd < 0)
		return fd;
	ret = ioctl(fd, command, argument) ? -errno : 0;
	close(fd);
	return ret;
}

static int ask(unsigned int npu, struct ethosu_request *request)
{
	static const int errors[] = {
		[ETHOSU_BAD_REQUEST] = -EINVAL,
		[ETHOSU_UNKNOWN_NAME] = -ENOENT,
		[ETHOSU_IS_OFF] = -EAGAIN,
		[ETHOSU_TRY_LATER] = -EAGAIN,
		[ETHOSU_TOO_MANY_STREAMS] = -EOVERFLOW,
	};
	int ret = board_ioctl(npu, NPU_BOARD_REQUEST, request);

	return ret ? ret : errors[request->answer];
}

static int ask_by_name(unsigned int npu, struct ethosu_request *request, const char *const *names,
		       size_t count)
{
	if (count > ETHOSU_REQUEST_NAMES)
		return -EINVAL;
	request->count = count;
	for (size_t i = 0; i < count; i++)
		snprintf(request->names[i].name, ETHOSU_NAME_SIZE, "%s", names[i]);
	return ask(npu, request);
}

bool npu_is_emulated(unsigned int npu)
{
	int fd = npu_open(npu);

	return fd >= 0 && !close(fd);
}

int npu_truths(unsigned int npu, const char *const *names, size_t count, uint32_t axi_chan,
	       uint32_t port_mask, uint64_t *totals)
{
	struct ethosu_request request = { .command = ETHOSU_GET_TOTALS,
					  .arg = { axi_chan, port_mask } };
	int ret = ask_by_name(npu, &request, names, count);

	for (size_t i = 0; i < count && !ret; i++)
		totals[i] = request.names[i].value;
	return ret;
}

uint64_t npu_truth(unsigned int npu, const char *name)
{
	uint64_t total = 0;
	int ret = npu_truths(npu, &name, 1, 0, 0, &total);

	if (ret) {
		warnx("NPU %u has no truth for %s: %s", npu, name, strerror(-ret));
		abort();
	}
	return total;
}

static int look_up_event(unsigned int npu, enum ethosu_command command, const char *name)
{
	struct ethosu_request request = { .command = command };
	int ret = ask_by_name(npu, &request, &name, 1);

	return ret ? ret : (int)request.names[0].value;
}

int npu_event_code(unsigned int npu, const char *name)
{
	return look_up_event(npu, ETHOSU_GET_CODES, name);
}

int npu_event_ordinal(unsigned int npu, const char *name)
{
	return look_up_event(npu, ETHOSU_GET_ORDINALS, name);
}

long npu_operations(unsigned int npu, struct ethosu_operation_truth **rows)
{
	struct ethosu_request request = { .command = ETHOSU_GET_OPERATIONS };
	char *memory = NULL;
	size_t size;
	FILE *all = open_memstream(&memory, &size);
	int ret;

	if (!all)
		return -ENOMEM;
	while (!(ret = ask(npu, &request)) && request.count) {
		fwrite(request.operations, sizeof(**rows), request.count, all);
		request.arg[0] += request.count;
	}
	if (fclose(all) || ret) {
		free(memory);
		return ret ?: -ENOMEM;
	}
	*rows = (void *)memory;
	return (long)(size / sizeof(**rows));
}

int npu_tell(unsigned int npu, enum ethosu_command command, uint32_t first, uint32_t second)
{
	struct ethosu_request request = { .command = command, .arg = { first, second } };

	return ask(npu, &request);
}

int npu_forget_operations(unsigned int npu)
{
	return npu_tell(npu, ETHOSU_FORGET_OPERATIONS, 0, 0);
}

int npu_fault(unsigned int npu, enum ethosu_command fault)
{
	return npu_tell(npu, fault, 0, 0);
}

int npu_steal(unsigned int npu, const char *const *events, size_t count)
{
	struct ethosu_request request = { .command = ETHOSU_FAULT_STEAL };

	return ask_by_name(npu, &request, events, count);
}

int npu_slow_port(unsigned int npu, unsigned int port, unsigned int factor)
{
	return npu_tell(npu, ETHOSU_FAULT_SLOW_PORT, port, factor);
}

int npu_set_clock(unsigned int npu, uint64_t hz)
{
	if (hz < ETHOSU_CLOCK_MIN_HZ || hz > ETHOSU_CLOCK_MAX_HZ)
		return -EINVAL;
	return board_ioctl(npu, NPU_BOARD_SET_CLOCK, &hz);
}

int npu_stall(unsigned int npu, uint64_t ns)
{
	return board_ioctl(npu, NPU_BOARD_STALL, &ns);
}

int npu_set_round_trip(unsigned int npu, uint64_t ns)
{
	return npu_tell(npu, ETHOSU_FIRMWARE_SET_ROUND_TRIP, MIN(ns, UINT32_MAX), 0);
}

int npu_set_firmware_trace(unsigned int npu, bool on)
{
	return npu_tell(npu, ETHOSU_FIRMWARE_SET_TRACE, on, 0);
}

int npu_excuse_rules(unsigned int npu)
{
	return npu_tell(npu, ETHOSU_EXCUSE_BREACHES, true, 0);
}

int npu_enforce_rules(unsigned int npu, char broken_rule[ETHOSU_NAME_SIZE])
{
	struct ethosu_request request = { .command = ETHOSU_EXCUSE_BREACHES };
	int ret = ask(npu, &request);

	memcpy(broken_rule, request.breach.rule, ETHOSU_NAME_SIZE);
	return ret;
}

int npu_access(unsigned int npu, struct ethosu_access *access)
{
	struct ethosu_request request = { .command = ETHOSU_ACCESS_REGISTER, .access = *access };
	int ret = ask(npu, &request);

	*access = request.access;
	return ret;
}
