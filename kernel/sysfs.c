// SPDX-License-Identifier: GPL-2.0-only
/* The PMU's files in sysfs: see Documentation/ABI. */

#include <linux/device.h>
#include <linux/math64.h>

#include "compat.h"
#include "jobs.h"
#include "lock.h"
#include "owner/owner.h"
#include "owner/power.h"
#include "pmu.h"
#include "products.h"
#include "state.h"
#include "sysfs.h"

#define HAS_SAMPLER	IS_ENABLED(CONFIG_ARM_ETHOSU_PMU_SAMPLER)

/* Other names for events, with which perf prints a quantity in place of a count. */
static const struct ethosu_quantity {
	const char *name, *scale_name, *unit_name;
	u16 code;
} quantities[] = {
#define QUANTITY(_name, _code) { #_name, #_name ".scale", #_name ".unit", _code }
	QUANTITY(npu_active_time, EVENT_NPU_ACTIVE),
	QUANTITY(busy_time, ETHOSU_PMU_EVENT_BUSY_TIME),
	QUANTITY(axi0_read_bytes, EVENT_AXI0_READ_BEATS),
	QUANTITY(axi0_write_bytes, EVENT_AXI0_WRITE_BEATS),
	QUANTITY(axi1_read_bytes, EVENT_AXI1_READ_BEATS),
	QUANTITY(axi1_write_bytes, EVENT_AXI1_WRITE_BEATS),
};

/* The other events that the hardware's table does not have. */
static const struct ethosu_alias {
	const char *name;
	u16 code;
} aliases[] = {
	{ "cycles", EVENT_CYCLE },
	{ "gaps", ETHOSU_PMU_EVENT_GAPS },
	{ "jobs", ETHOSU_PMU_EVENT_JOBS },
};

struct ethosu_sysfs {
	const struct attribute_group *groups[5];
	const struct attribute_group *task_groups[3];
	struct attribute_group event_group;
	unsigned int nr_event_files;
	struct perf_pmu_events_attr event_files[];
};

static struct ethosu_npu *ethosu_npu_of(struct device *dev)
{
	return to_ethosu_pmu(dev_get_drvdata(dev))->npu;
}

static const char *ethosu_use_name(struct ethosu_npu *npu)
{
	static const char * const names[] = {
		[ETHOSU_UNUSED] = "unused",
		[ETHOSU_OURS] = "ours",
		[ETHOSU_FOREIGN] = "foreign",
		[ETHOSU_GATED] = "gated",
		[ETHOSU_ABSENT] = "absent",
		[ETHOSU_ASLEEP] = "asleep",
	};

	return names[ethosu_power_is_attached(npu) ? READ_ONCE(npu->state->use) : ETHOSU_ABSENT];
}

static u64 ethosu_busy_time_us(struct ethosu_npu *npu)
{
	unsigned long flags = ethosu_lock(npu);
	u64 busy_ns = ethosu_jobs_busy_ns(npu->state, ktime_get_ns());

	ethosu_unlock(npu, flags);
	return div_u64(busy_ns, NSEC_PER_USEC);
}

static u64 ethosu_clock_hz(struct ethosu_npu *npu)
{
	unsigned long flags = ethosu_lock(npu);
	u64 hz = npu->state->clock_hz;

	ethosu_unlock(npu, flags);
	return hz;
}

#define NPU_ATTR(_name, _format, _value)						\
static ssize_t _name##_show(struct device *dev, struct device_attribute *attr, char *buf) \
{											\
	struct ethosu_npu *npu __maybe_unused = ethosu_npu_of(dev);			\
											\
	return sysfs_emit(buf, _format "\n", _value);					\
}											\
static DEVICE_ATTR_RO(_name)

NPU_ATTR(cpumask, "%d", READ_ONCE(to_ethosu_pmu(dev_get_drvdata(dev))->cpu));
NPU_ATTR(identifier, "ethos-%s", npu->board.product->name);
NPU_ATTR(owner, "%s", ethosu_power_is_attached(npu) ? npu->owner->name : "none");
NPU_ATTR(state, "%s", ethosu_use_name(npu));
NPU_ATTR(boundaries, "%s", npu->state->exact_jobs ? "exact" : "approximate");
NPU_ATTR(busy_time_us, "%llu", ethosu_busy_time_us(npu));

static struct attribute *top_attrs[] = {
	&dev_attr_cpumask.attr,
	&dev_attr_identifier.attr,
	&dev_attr_owner.attr,
	&dev_attr_state.attr,
	&dev_attr_boundaries.attr,
	&dev_attr_busy_time_us.attr,
	NULL
};

static umode_t ethosu_top_is_visible(struct kobject *kobj, struct attribute *attr, int index)
{
	bool times_jobs = ethosu_npu_of(kobj_to_dev(kobj))->board.times_jobs;

	return attr != &dev_attr_busy_time_us.attr || times_jobs ? attr->mode : 0;
}

static const struct attribute_group top_group = {
	.attrs = top_attrs,
	.is_visible = ethosu_top_is_visible,
};

NPU_ATTR(product, "%s", npu->board.product->name);
NPU_ATTR(macs_per_cycle, "%u", npu->board.macs_per_cycle);
NPU_ATTR(counters, "%u", hweight32(npu->board.slots));
NPU_ATTR(clock_hz, "%llu", ethosu_clock_hz(npu));
NPU_ATTR(bytes_per_beat, "%u", npu->board.product->bytes_per_beat);
NPU_ATTR(id, "0x%08x", READ_ONCE(npu->board.id));
NPU_ATTR(config, "0x%08x", READ_ONCE(npu->board.config));
NPU_ATTR(sram_bytes, "%u", npu->board.sram_bytes);
NPU_ATTR(idle_cycles, "%d", npu->board.idle_cycles);
NPU_ATTR(channel_filter, "%d", npu->board.channel_filter);
NPU_ATTR(free_active, "%d", npu->board.spare_event == EVENT_NPU_ACTIVE);
NPU_ATTR(firmware_trace, "%d", npu->board.firmware_trace);
NPU_ATTR(samples_in_jobs, "%d", HAS_SAMPLER && npu->board.samples_in_jobs);
NPU_ATTR(processes, "%d", HAS_SAMPLER && npu->state->exact_jobs);
NPU_ATTR(sampler_version, "%d", HAS_SAMPLER ? ETHOSU_PMU_SAMPLER_VERSION : 0);

static struct attribute *caps_attrs[] = {
	&dev_attr_product.attr,
	&dev_attr_macs_per_cycle.attr,
	&dev_attr_counters.attr,
	&dev_attr_clock_hz.attr,
	&dev_attr_bytes_per_beat.attr,
	&dev_attr_id.attr,
	&dev_attr_config.attr,
	&dev_attr_sram_bytes.attr,
	&dev_attr_idle_cycles.attr,
	&dev_attr_channel_filter.attr,
	&dev_attr_free_active.attr,
	&dev_attr_firmware_trace.attr,
	&dev_attr_samples_in_jobs.attr,
	&dev_attr_processes.attr,
	&dev_attr_sampler_version.attr,
	NULL
};

static const struct attribute_group caps_group = {
	.name = "caps",
	.attrs = caps_attrs,
};

struct ethosu_format_attr {
	struct device_attribute attr;
	const char *sampler_field;	/* NULL for a term in config */
	u64 mask;
};

static struct ethosu_format_attr *to_ethosu_format(struct attribute *attr)
{
	return container_of(attr, struct ethosu_format_attr, attr.attr);
}

/* The part of the term that this NPU has. */
static u64 ethosu_format_mask(struct device *dev, const struct ethosu_format_attr *format)
{
	const struct pmu *pmu = dev_get_drvdata(dev);

	if (format->sampler_field)
		return pmu->setup_aux ? format->mask : 0;
	return format->mask & ethosu_npu_of(dev)->board.product->terms;
}

static ssize_t ethosu_format_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct ethosu_format_attr *format = to_ethosu_format(&attr->attr);
	DECLARE_BITMAP(bits, 64);

	bitmap_from_u64(bits, ethosu_format_mask(dev, format));
	return sysfs_emit(buf, "%s:%*pbl\n", format->sampler_field ?: "config", 64, bits);
}

static umode_t ethosu_format_is_visible(struct kobject *kobj, struct attribute *attr, int index)
{
	return ethosu_format_mask(kobj_to_dev(kobj), to_ethosu_format(attr)) ? attr->mode : 0;
}

#define FORMAT_ATTR(_name, _sampler_field, _mask)					\
	(&(&(struct ethosu_format_attr) {						\
		__ATTR(_name, 0444, ethosu_format_show, NULL), _sampler_field, _mask	\
	})->attr.attr)

static struct attribute *format_attrs[] = {
	FORMAT_ATTR(event, NULL, ETHOSU_PMU_CONFIG_EVENT),
	FORMAT_ATTR(exclude_ports, NULL, ETHOSU_PMU_CONFIG_EXCLUDE_PORTS),
	FORMAT_ATTR(axi_channel, NULL, ETHOSU_PMU_CONFIG_AXI_CHANNEL),
	FORMAT_ATTR(axi_port, NULL, ETHOSU_PMU_CONFIG_AXI_PORT),
	FORMAT_ATTR(axi_filter, NULL, ETHOSU_PMU_CONFIG_AXI_FILTER),
	FORMAT_ATTR(sampler_interval_ns, "config1", U64_MAX),
	FORMAT_ATTR(sampler_inferences, "config2", ETHOSU_PMU_SAMPLER_INFERENCES),
	FORMAT_ATTR(sampler_skip_idle, "config2", ETHOSU_PMU_SAMPLER_SKIP_IDLE),
	FORMAT_ATTR(sampler_may_sleep, "config2", ETHOSU_PMU_SAMPLER_MAY_SLEEP),
	FORMAT_ATTR(sampler_early, "config2", ETHOSU_PMU_SAMPLER_EARLY),
	FORMAT_ATTR(sampler_turn_jobs, "config2", ETHOSU_PMU_SAMPLER_TURN_JOBS),
	FORMAT_ATTR(sampler_poll_us, "config2", ETHOSU_PMU_SAMPLER_POLL_US),
	FORMAT_ATTR(sampler_latency_us, "config2", ETHOSU_PMU_SAMPLER_LATENCY_US),
	NULL
};

static const struct attribute_group format_group = {
	.name = "format",
	.attrs = format_attrs,
	.is_visible = ethosu_format_is_visible,
};

static u64 ethosu_event_code_of(struct device_attribute *attr)
{
	return container_of(attr, struct perf_pmu_events_attr, attr)->id;
}

static ssize_t ethosu_event_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "event=0x%llx\n", ethosu_event_code_of(attr));
}

static ssize_t ethosu_scale_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct ethosu_npu *npu = ethosu_npu_of(dev);

	if (ethosu_event_code_of(attr) == ETHOSU_PMU_EVENT_BUSY_TIME)
		return sysfs_emit(buf, "1e-6\n");
	if (ethosu_event_code_of(attr) != EVENT_NPU_ACTIVE)
		return sysfs_emit(buf, "%u\n", npu->board.product->bytes_per_beat);

	/* The milliseconds in a cycle. perf reads this once, as it starts. */
	return sysfs_emit(buf, "%llue-15\n",
			  div64_u64(NSEC_PER_SEC * 1000000000ULL, ethosu_clock_hz(npu) ?: 1));
}

static ssize_t ethosu_unit_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	u64 code = ethosu_event_code_of(attr);
	bool is_time = code == EVENT_NPU_ACTIVE || code == ETHOSU_PMU_EVENT_BUSY_TIME;

	return sysfs_emit(buf, "%s\n", is_time ? "msec" : "Bytes");
}

static void ethosu_sysfs_add_file(struct ethosu_sysfs *sysfs, const char *name, u32 code,
				  ssize_t (*show)(struct device *, struct device_attribute *,
						  char *))
{
	struct perf_pmu_events_attr *file = &sysfs->event_files[sysfs->nr_event_files];

	sysfs_attr_init(&file->attr.attr);
	file->attr.attr.name = name;
	file->attr.attr.mode = 0444;
	file->attr.show = show;
	file->id = code;
	sysfs->event_group.attrs[sysfs->nr_event_files++] = &file->attr.attr;
}

static void ethosu_sysfs_add_events(struct ethosu_sysfs *sysfs, struct ethosu_npu *npu)
{
	for (unsigned int i = 0; i < ethosu_event_table_size; i++) {
		const struct ethosu_event *event = &ethosu_event_table[i];

		if (event->ordinal[npu->board.product->family] >= 0 &&
		    !ethosu_board_check_config(&npu->board, event->code))
			ethosu_sysfs_add_file(sysfs, event->name, event->code, ethosu_event_show);
	}

	for (unsigned int i = 0; i < ARRAY_SIZE(aliases); i++) {
		const struct ethosu_alias *alias = &aliases[i];

		if (!ethosu_board_check_config(&npu->board, alias->code))
			ethosu_sysfs_add_file(sysfs, alias->name, alias->code, ethosu_event_show);
	}

	for (unsigned int i = 0; i < ARRAY_SIZE(quantities); i++) {
		const struct ethosu_quantity *quantity = &quantities[i];
		u32 code = quantity->code;

		if (ethosu_board_check_config(&npu->board, code) ||
		    (code == EVENT_NPU_ACTIVE && !ethosu_clock_hz(npu)))
			continue;
		ethosu_sysfs_add_file(sysfs, quantity->name, code, ethosu_event_show);
		ethosu_sysfs_add_file(sysfs, quantity->scale_name, code, ethosu_scale_show);
		ethosu_sysfs_add_file(sysfs, quantity->unit_name, code, ethosu_unit_show);
	}
}

int ethosu_sysfs_create(struct ethosu_pmu *pmu)
{
	unsigned int most_files = ethosu_event_table_size + ARRAY_SIZE(aliases) +
				  3 * ARRAY_SIZE(quantities);
	struct ethosu_sysfs *sysfs;

	sysfs = kzalloc(struct_size(sysfs, event_files, most_files), GFP_KERNEL);
	if (!sysfs)
		return -ENOMEM;

	sysfs->event_group.name = "events";
	sysfs->event_group.attrs = kzalloc_objs(*sysfs->event_group.attrs, most_files + 1,
						GFP_KERNEL);
	if (!sysfs->event_group.attrs) {
		kfree(sysfs);
		return -ENOMEM;
	}
	ethosu_sysfs_add_events(sysfs, pmu->npu);

	sysfs->groups[0] = &top_group;
	sysfs->groups[1] = &caps_group;
	sysfs->groups[2] = &format_group;
	sysfs->groups[3] = &sysfs->event_group;
	sysfs->task_groups[0] = &format_group;
	sysfs->task_groups[1] = &sysfs->event_group;
	pmu->pmu.attr_groups = sysfs->groups;
	pmu->sysfs = sysfs;
	return 0;
}

const struct attribute_group **ethosu_sysfs_task_groups(struct ethosu_pmu *pmu)
{
	return pmu->sysfs->task_groups;
}

void ethosu_sysfs_free(struct ethosu_pmu *pmu)
{
	kfree(pmu->sysfs->event_group.attrs);
	kfree(pmu->sysfs);
}
