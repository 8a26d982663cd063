// SPDX-License-Identifier: MIT

#include "sampler.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

int sampler_open_disabled(struct sampler *sampler, uint64_t interval_ns, uint64_t options,
			  size_t pages)
{
	struct perf_event_attr attr = pmu_attr(ETHOSU_PMU_EVENT_SAMPLER);
	size_t page = getpagesize();

	attr.config1 = interval_ns;
	attr.config2 = options;
	attr.disabled = 1;
	attr.pinned = 1;
	attr.aux_watermark = 1;
	*sampler = (struct sampler){ .size = pages * page, .watched = pmu_event("npu_active") };
	sampler->fd = pmu_open_attr(&attr, -1);
	if (sampler->fd < 0)
		return sampler->fd;

	sampler->control = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, sampler->fd, 0);
	if (sampler->control == MAP_FAILED)
		return -errno;
	sampler->control->aux_offset = page;
	sampler->control->aux_size = sampler->size;
	sampler->ring = mmap(NULL, sampler->size, PROT_READ | PROT_WRITE, MAP_SHARED, sampler->fd,
			     page);
	return sampler->ring == MAP_FAILED ? -errno : 0;
}

int sampler_open(struct sampler *sampler, uint64_t interval_ns, uint64_t options, size_t pages)
{
	int ret = sampler_open_disabled(sampler, interval_ns, options, pages);

	if (ret)
		return ret;
	return ioctl(sampler->fd, PERF_EVENT_IOC_ENABLE, 0) ? -errno : 0;
}

static void promise(struct sampler *sampler, bool kept, const char *fault)
{
	if (!kept && !sampler->fault)
		sampler->fault = fault;
}

static void add_counts(struct sampler *sampler, const struct ethosu_pmu_record *record, bool known)
{
	promise(sampler, record->time_ns >= sampler->last.time_ns, "time went back");
	promise(sampler, record->cycles >= sampler->last.cycles, "cycles went back");
	for (int i = 0; i < record->nr_counts; i++) {
		promise(sampler, record->counts[i] >= sampler->counts[i], "a count went back");
		if (known && sampler->setup.config[i] == sampler->watched)
			sampler->total += record->counts[i] - sampler->counts[i];
		sampler->counts[i] = record->counts[i];
	}
	sampler->last.time_ns = record->time_ns;
	sampler->last.cycles = record->cycles;
	sampler->last.flags = record->flags;
	sampler->last.qread = record->qread;
}

static void end_job(struct sampler *sampler, const struct ethosu_pmu_inference *info)
{
	struct sampler_job *job = &sampler->job;
	bool paired = sampler->in_job && info->sequence == job->info.sequence;

	promise(sampler, paired || sampler->records[ETHOSU_PMU_RECORD_LOST], "END without BEGIN");
	sampler->in_job = false;
	if (!paired)
		return;

	job->info = *info;
	job->length = sampler->last.qread;
	job->count = sampler->total - job->count;
	for (int i = 0; i < ETHOSU_PMU_MAX_COUNTERS; i++)
		job->counts[i] = sampler->counts[i] - job->counts[i];
	sampler->failed_jobs += !!(info->flags & ETHOSU_PMU_INFERENCE_FAILED);
	if (!(info->flags & ~ETHOSU_PMU_INFERENCE_APPROXIMATE)) {
		sampler->clean_jobs++;
		sampler->clean_total += job->count;
	}
	if (sampler->job_ended)
		sampler->job_ended(sampler, job);
}

static void take(struct sampler *sampler, const struct ethosu_pmu_record *record)
{
	const void *payload = &record->counts[record->nr_counts];
	const struct ethosu_pmu_lost *lost = payload;
	const struct ethosu_pmu_gap *gap = payload;
	bool is_lost = record->type == ETHOSU_PMU_RECORD_LOST;
	uint64_t total_before = sampler->total;

	promise(sampler, sampler->running || is_lost || record->type == ETHOSU_PMU_RECORD_SETUP,
		"the stream does not start with SETUP");
	add_counts(sampler, record, sampler->running && !(is_lost && lost->setups));
	sampler->records[record->type % SAMPLER_TYPES]++;

	switch (record->type) {
	case ETHOSU_PMU_RECORD_SAMPLE:
		sampler->samples_between_jobs += !sampler->in_job;
		sampler->samples_with_counts += sampler->total > total_before;
		break;
	case ETHOSU_PMU_RECORD_SETUP:
		memcpy(&sampler->setup, payload, sizeof(sampler->setup));
		for (int i = 0; i < ETHOSU_PMU_MAX_COUNTERS && sampler->in_job; i++) {
			if (sampler->job.configs[i] != sampler->setup.config[i])
				sampler->job.configs[i] = 0;
		}
		if (!sampler->running)
			sampler->start_ns = record->time_ns;
		sampler->running = true;
		break;
	case ETHOSU_PMU_RECORD_BEGIN:
		promise(sampler, !sampler->in_job || sampler->lost.inferences, "jobs overlap");
		memcpy(&sampler->job.info, payload, sizeof(sampler->job.info));
		sampler->job.begin_ns = record->time_ns;
		sampler->job.count = sampler->total;
		memcpy(sampler->job.configs, sampler->setup.config, sizeof(sampler->job.configs));
		memcpy(sampler->job.counts, sampler->counts, sizeof(sampler->job.counts));
		sampler->in_job = true;
		break;
	case ETHOSU_PMU_RECORD_END:
		end_job(sampler, payload);
		break;
	case ETHOSU_PMU_RECORD_GAP:
		promise(sampler, gap->since_ns <= record->time_ns, "a gap starts in the future");
		sampler->gaps[gap->cause % SAMPLER_CAUSES]++;
		break;
	case ETHOSU_PMU_RECORD_LOST:
		sampler->lost.samples += lost->samples;
		sampler->lost.inferences += lost->inferences;
		sampler->lost.gaps += lost->gaps;
		sampler->lost.setups += lost->setups;
		break;
	case ETHOSU_PMU_RECORD_STOP:
		memcpy(&sampler->stop, payload, sizeof(sampler->stop));
		sampler->running = false;
		sampler->in_job = false;
		break;
	default:
		promise(sampler, false, "a record of unknown type");
	}
}

static void copy_out(const struct sampler *sampler, uint64_t from, void *to, size_t size)
{
	size_t at = from % sampler->size;
	size_t first = size < sampler->size - at ? size : sampler->size - at;

	memcpy(to, sampler->ring + at, first);
	memcpy((char *)to + first, sampler->ring, size - first);
}

void sampler_drain(struct sampler *sampler)
{
	uint64_t head = __atomic_load_n(&sampler->control->aux_head, __ATOMIC_ACQUIRE);
	uint64_t tail = sampler->control->aux_tail;
	union {
		char bytes[256];
		struct ethosu_pmu_record record;
	} copy;

	for (; tail < head; tail += copy.record.size) {
		copy_out(sampler, tail, &copy, sizeof(copy.record));
		if (copy.record.size < sizeof(copy.record) || copy.record.size > sizeof(copy) ||
		    copy.record.size % 8 || copy.record.nr_counts > ETHOSU_PMU_MAX_COUNTERS) {
			promise(sampler, false, "a record has an impossible size");
			break;
		}
		copy_out(sampler, tail, &copy, copy.record.size);
		take(sampler, &copy.record);
	}
	promise(sampler, tail == head, "part of a record was published");
	__atomic_store_n(&sampler->control->aux_tail, head, __ATOMIC_RELEASE);
}

int sampler_follow(struct sampler *sampler, pid_t command)
{
	while (shell_running(command)) {
		poll(&(struct pollfd){ .fd = sampler->fd, .events = POLLIN }, 1, 20);
		sampler_drain(sampler);
	}
	return shell_wait(command);
}

const char *sampler_close(struct sampler *sampler)
{
	ioctl(sampler->fd, PERF_EVENT_IOC_DISABLE, 0);
	sampler_drain(sampler);
	promise(sampler, !sampler->running, "the stream does not end with STOP");
	munmap(sampler->ring, sampler->size);
	munmap(sampler->control, getpagesize());
	close(sampler->fd);
	return sampler->fault ?: "";
}

uint64_t sampler_gaps(const struct sampler *sampler)
{
	return sampler->records[ETHOSU_PMU_RECORD_GAP] + sampler->lost.gaps;
}
