// SPDX-License-Identifier: MIT
/* Finds NPUs in sysfs, and reads what the driver says about them. */
#include "npu.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "array.h"
#include "error.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"
#define PMU_PREFIX "ethosu_"
#define MODULE_FOLDER "/sys/module/ethosu_pmu"
#define MAX_ATTRIBUTE_PATH (PATH_MAX + 32)

static int read_text(const struct ethosu_pmu *pmu, const char *attribute, char *text, size_t size,
		     struct ethosu_mon_error *error)
{
	char path[MAX_ATTRIBUTE_PATH];
	bool got_line;
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", pmu->path, attribute);
	file = fopen(path, "re");
	if (!file)
		return fail_errno(error, "cannot read %s", path);

	got_line = fgets(text, (int)size, file);
	fclose(file);
	if (!got_line)
		return fail(error, EIO, "cannot read %s", path);

	text[strcspn(text, "\n")] = '\0';
	return 0;
}

static int read_number(const struct ethosu_pmu *pmu, const char *attribute, int base,
		       uint64_t *number, struct ethosu_mon_error *error)
{
	char text[32], *end;
	int ret;

	ret = read_text(pmu, attribute, text, sizeof(text), error);
	if (ret)
		return ret;

	*number = strtoull(text, &end, base);
	if (end == text)
		return fail(error, EPROTO, "%s/%s holds no number", pmu->path, attribute);
	return 0;
}

int ethosu_pmu_get_cpu(const struct ethosu_pmu *pmu, struct ethosu_mon_error *error)
{
	uint64_t cpu = 0;
	int ret = read_number(pmu, "cpumask", 10, &cpu, error);

	return ret ? ret : (int)(cpu & INT_MAX);
}

int ethosu_pmu_choose_task_pmu(struct ethosu_pmu *pmu, struct ethosu_mon_error *error)
{
	char attribute[64];
	uint64_t type = 0;
	int ret;

	snprintf(attribute, sizeof(attribute), "../" PMU_PREFIX "task_%s/type",
		 pmu->name + strlen(PMU_PREFIX));
	ret = read_number(pmu, attribute, 10, &type, error);
	pmu->type = (uint32_t)type;
	return ret;
}

static int read_numbers(struct ethosu_mon_npu *npu, struct ethosu_mon_error *error)
{
	const struct {
		const char *attribute;
		int base;
		uint32_t *target;
	} numbers[] = {
		{ "type", 10, &npu->pmu.type },
		{ "caps/counters", 10, &npu->info.num_counters },
		{ "caps/macs_per_cycle", 10, &npu->info.macs_per_cycle },
		{ "caps/bytes_per_beat", 10, &npu->info.bytes_per_beat },
		{ "caps/id", 16, &npu->info.id },
		{ "caps/config", 16, &npu->info.config },
		{ "caps/sampler_version", 10, &npu->info.sampler_version },
	};
	int ret;

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		uint64_t number = 0;

		ret = read_number(&npu->pmu, numbers[i].attribute, numbers[i].base, &number, error);
		if (ret)
			return ret;
		*numbers[i].target = (uint32_t)number;
	}
	ret = read_number(&npu->pmu, "caps/sram_bytes", 10, &npu->info.sram_bytes, error);
	return ret ?: read_number(&npu->pmu, "caps/clock_hz", 10, &npu->info.clock_hz, error);
}

static void find_accel_node(struct ethosu_mon_npu *npu)
{
	char path[MAX_ATTRIBUTE_PATH];
	const struct dirent *entry;
	DIR *folder;

	snprintf(path, sizeof(path), "%s/device/accel", npu->pmu.path);
	folder = opendir(path);
	if (!folder)
		return;

	while ((entry = readdir(folder))) {
		if (!strncmp(entry->d_name, "accel", strlen("accel")))
			snprintf(npu->accel_path, sizeof(npu->accel_path), "/dev/accel/%.32s",
				 entry->d_name);
	}
	closedir(folder);
}

static int read_abilities(struct ethosu_mon_npu *npu, struct ethosu_mon_error *error)
{
	const struct {
		const char *attribute;
		bool *target;
	} abilities[] = {
		{ "caps/idle_cycles", &npu->info.idle_cycles },
		{ "caps/samples_in_jobs", &npu->info.samples_in_jobs },
		{ "caps/processes", &npu->info.processes },
		{ "caps/channel_filter", &npu->info.channel_filters },
		{ "caps/free_active", &npu->info.free_active },
		{ "caps/firmware_trace", &npu->info.firmware_trace },
	};

	for (size_t i = 0; i < ARRAY_SIZE(abilities); i++) {
		uint64_t number = 0;
		int ret = read_number(&npu->pmu, abilities[i].attribute, 10, &number, error);

		if (ret)
			return ret;
		*abilities[i].target = number;
	}
	return 0;
}

static int read_info(struct ethosu_mon_npu *npu, struct ethosu_mon_error *error)
{
	struct ethosu_mon_npu_info *info = &npu->info;
	struct ethosu_pmu *pmu = &npu->pmu;
	char boundaries[16];
	const struct {
		const char *attribute;
		char *target;
		size_t size;
	} texts[] = {
		{ "caps/product", pmu->product, sizeof(pmu->product) },
		{ "owner", npu->owner, sizeof(npu->owner) },
		{ "state", npu->state, sizeof(npu->state) },
		{ "boundaries", boundaries, sizeof(boundaries) },
	};
	int ret;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		ret = read_text(pmu, texts[i].attribute, texts[i].target, texts[i].size, error);
		if (ret)
			return ret;
	}
	ret = read_numbers(npu, error) ?: read_abilities(npu, error);
	if (ret)
		return ret;

	find_accel_node(npu);
	info->name = pmu->name;
	info->path = pmu->path;
	info->product = pmu->product;
	info->owner = npu->owner;
	info->state = npu->state;
	info->accel_path = npu->accel_path;
	info->exact_boundaries = !strcmp(boundaries, "exact");
	pmu->can = ethosu_abilities_of(info);
	pmu->has_sampler = info->sampler_version;
	return 0;
}

static int open_path(const char *path, struct ethosu_mon_npu **result,
		     struct ethosu_mon_error *error)
{
	struct ethosu_mon_npu *npu = calloc(1, sizeof(*npu));
	char *end;
	int ret;

	if (!npu)
		return fail_memory(error);

	snprintf(npu->pmu.path, sizeof(npu->pmu.path), "%s", path);
	end = strchr(npu->pmu.path, '\0');
	while (end > npu->pmu.path + 1 && end[-1] == '/')
		*--end = '\0';
	snprintf(npu->pmu.name, sizeof(npu->pmu.name), "%.31s", basename(npu->pmu.path));

	ret = read_info(npu, error);
	if (ret) {
		free(npu);
		return ret;
	}
	*result = npu;
	return 0;
}

static int is_npu(const struct dirent *entry)
{
	return !fnmatch(PMU_PREFIX "[0-9]*", entry->d_name, 0);
}

static int fail_no_npu(struct ethosu_mon_error *error)
{
	if (access(MODULE_FOLDER, F_OK))
		return fail(error, ENODEV,
			    "the ethosu_pmu module is not loaded: run 'modprobe ethosu_pmu'");

	return fail(error, ENODEV,
		    "no NPU found, though ethosu_pmu is loaded: an NPU appears once its own "
		    "driver has bound it ('modprobe ethosu'). 'ethosu-mon doctor' says more");
}

/* Opens the NPU called @name or, if that is NULL, the one at @index. */
static int open_listed(const char *name, size_t index, struct ethosu_mon_npu **npu,
		       struct ethosu_mon_error *error)
{
	char path[PATH_MAX] = "", known[128] = "";
	struct dirent **entries;
	int count;

	count = scandir(PMU_FOLDER, &entries, is_npu, versionsort);
	if (count < 0 && errno == ENOENT)
		return fail(error, ENODEV,
			    PMU_FOLDER " is missing: mount sysfs, on a kernel built with "
				       "CONFIG_PERF_EVENTS and the ethosu_pmu module");
	if (count < 0)
		return fail_errno(error, "cannot list " PMU_FOLDER);

	for (int i = 0; i < count; i++) {
		const char *entry = entries[i]->d_name;
		size_t used = strlen(known);

		if (name ? !strcasecmp(name, entry) : (size_t)i == index)
			snprintf(path, sizeof(path), PMU_FOLDER "/%s", entry);
		snprintf(known + used, sizeof(known) - used, " %.31s", entry);
		free(entries[i]);
	}
	free((void *)entries);

	if (!count)
		return fail_no_npu(error);
	if (*path)
		return open_path(path, npu, error);
	if (name)
		return fail(error, ENODEV, "no NPU is called '%s'; this board has%s", name, known);
	return fail(error, ENODEV, "there is no NPU at index %zu; this board has%s", index, known);
}

int ethosu_mon_npu_open_index(size_t index, struct ethosu_mon_npu **npu,
			      struct ethosu_mon_error *error)
{
	return open_listed(NULL, index, npu, error);
}

int ethosu_mon_npu_open(const char *name, struct ethosu_mon_npu **npu,
			struct ethosu_mon_error *error)
{
	char numbered[32];

	if (name && strchr(name, '/')) {
		int ret = open_path(name, npu, error);

		if (ret == -ENOENT || ret == -ENOTDIR)
			return fail(error, ENODEV,
				    "%s is not the folder of an NPU's PMU: give a name such as "
				    "ethosu_0",
				    name);
		return ret;
	}

	if (name && isdigit((unsigned char)*name)) {
		snprintf(numbered, sizeof(numbered), PMU_PREFIX "%.16s", name);
		name = numbered;
	}
	return open_listed(name, 0, npu, error);
}

void ethosu_mon_npu_close(struct ethosu_mon_npu *npu)
{
	free(npu);
}

const struct ethosu_mon_npu_info *ethosu_mon_npu_get_info(const struct ethosu_mon_npu *npu)
{
	return &npu->info;
}
