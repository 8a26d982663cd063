// SPDX-License-Identifier: MIT
#include "sampler.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "error.h"
#include "group.h"

static uint64_t field(uint64_t mask, uint64_t value)
{
	return value << __builtin_ctzll(mask) & mask;
}

static int map_ring(struct ethosu_sampler *sampler, size_t wanted, struct ethosu_mon_error *error)
{
	size_t page = getpagesize(), size = page;
	struct perf_event_mmap_page *control;
	void *data;

	control = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, sampler->fd, 0);
	if (control == MAP_FAILED)
		return fail_errno(error, "cannot map the sampler");
	sampler->control = control;

	while (size < wanted)
		size *= 2;

	/* The ring is locked memory, of which a user may have little: take what there is. */
	control->aux_offset = page;
	for (;; size /= 2) {
		control->aux_size = size;
		data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, sampler->fd,
			    (off_t)page);
		if (data != MAP_FAILED)
			break;
		if (errno != EPERM || size == page)
			return fail_errno(error, "cannot map the sample buffer (see 'ulimit -l')");
	}

	sampler->ring = (struct ethosu_ring){ data, size, &control->aux_head, &control->aux_tail };
	return 0;
}

int ethosu_sampler_open(struct ethosu_sampler *sampler, const struct ethosu_pmu *pmu,
			const struct ethosu_sampler_settings *settings,
			struct ethosu_mon_error *error)
{
	struct perf_event_attr attr = {
		.config = ETHOSU_PMU_EVENT_SAMPLER,
		.config1 = settings->interval_ns,
		.config2 = field(ETHOSU_PMU_SAMPLER_LATENCY_US, settings->latency_ns / 1000),
		.aux_watermark = 1,
	};
	int fd;

	if (!pmu->has_sampler)
		return fail(
			error, ENOSYS,
			"the ethosu_pmu module was built without its sampler, so only perf and region counters work: build it with CONFIG_ARM_ETHOSU_PMU_SAMPLER");
	if (settings->inferences)
		attr.config2 |= ETHOSU_PMU_SAMPLER_INFERENCES |
				field(ETHOSU_PMU_SAMPLER_POLL_US, settings->poll_ns / 1000) |
				field(ETHOSU_PMU_SAMPLER_TURN_JOBS, settings->turn_jobs);
	if (settings->skip_idle)
		attr.config2 |= ETHOSU_PMU_SAMPLER_SKIP_IDLE;
	if (!settings->keep_awake)
		attr.config2 |= ETHOSU_PMU_SAMPLER_MAY_SLEEP;
	if (settings->inferences && settings->early)
		attr.config2 |= ETHOSU_PMU_SAMPLER_EARLY;

	fd = ethosu_perf_open(pmu, &attr, -1, "the sampler", error);
	if (fd == -EINVAL)
		return fail(
			error, EINVAL,
			"the ethosu_pmu module refuses the sampler's options, so it is older than this program: install and load the module of the same version");
	if (fd < 0)
		return fd;

	sampler->fd = fd;
	sampler->opener = getpid();
	return map_ring(sampler, settings->ring_size, error);
}

bool ethosu_sampler_is_inherited(const struct ethosu_sampler *sampler)
{
	return sampler->opener != getpid();
}

void ethosu_sampler_close(struct ethosu_sampler *sampler)
{
	if (sampler->fd < 0)
		return;

	if (!ethosu_sampler_is_inherited(sampler)) {
		if (sampler->ring.data)
			munmap((void *)sampler->ring.data, sampler->ring.size);
		if (sampler->control)
			munmap(sampler->control, getpagesize());
	}
	close(sampler->fd);
	*sampler = (struct ethosu_sampler){ .fd = -1 };
}

int ethosu_sampler_switch(const struct ethosu_sampler *sampler, bool on,
			  struct ethosu_mon_error *error)
{
	if (ioctl(sampler->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0))
		return fail_errno(error, "cannot %s the sampler", on ? "start" : "stop");
	return 0;
}

bool ethosu_sampler_is_evicted(const struct ethosu_sampler *sampler)
{
	char too_small;

	/* A live event refuses this read, and so takes no sample. */
	return read(sampler->fd, &too_small, 1) == 0;
}

int ethosu_sampler_sample(const struct ethosu_sampler *sampler, struct ethosu_mon_error *error)
{
	uint64_t count;
	ssize_t size = read(sampler->fd, &count, sizeof(count));

	if (size < 0)
		return fail_errno(error, "cannot take a sample");
	return size ? 0 : fail(error, EIO, "the kernel has stopped the sampler");
}
