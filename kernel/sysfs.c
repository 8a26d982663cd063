// SPDX-License-Identifier: GPL-2.0-only
/* The PMU's files in sysfs: see Documentation/ABI. */

#include <linux/device.h>
#include <linux/slab.h>

#include "ethosu_pmu.h"

static struct ethosu_npu *npu_of(struct device *dev)
{
	return to_ethosu_npu(dev_get_drvdata(dev));
}

static const char *state_name(struct ethosu_npu *npu)
{
	static const char * const names[] = {
		[ETHOSU_UNUSED] = "unused",
		[ETHOSU_OURS] = "ours",
		[ETHOSU_FOREIGN] = "foreign",
		[ETHOSU_GATED] = "gated",
		[ETHOSU_ABSENT] = "absent",
	};

	return names[READ_ONCE(npu->attached) ? READ_ONCE(npu->state) : ETHOSU_ABSENT];
}

static const char *boundaries_name(struct ethosu_npu *npu)
{
	return npu->owner->schedules_with_drm && ethosu_trace_available() ? "exact" : "approximate";
}

static u64 clock_hz(struct ethosu_npu *npu)
{
	unsigned long flags = ethosu_lock(npu);
	u64 hz = npu->clock_hz;

	ethosu_unlock(npu, flags);
	return hz;
}

#define NPU_ATTR(_name, _format, _value)						\
static ssize_t _name##_show(struct device *dev, struct device_attribute *attr, char *buf) \
{											\
	struct ethosu_npu *npu = npu_of(dev);						\
											\
	return sysfs_emit(buf, _format "\n", _value);					\
}											\
static DEVICE_ATTR_RO(_name)

NPU_ATTR(cpumask, "%d", READ_ONCE(npu->cpu));
NPU_ATTR(identifier, "ethos-%s", npu->product->name);
NPU_ATTR(owner, "%s", READ_ONCE(npu->attached) ? npu->owner->name : "none");
NPU_ATTR(state, "%s", state_name(npu));
NPU_ATTR(boundaries, "%s", boundaries_name(npu));

static struct attribute *top_attrs[] = {
	&dev_attr_cpumask.attr,
	&dev_attr_identifier.attr,
	&dev_attr_owner.attr,
	&dev_attr_state.attr,
	&dev_attr_boundaries.attr,
	NULL
};

static const struct attribute_group top_group = {
	.attrs = top_attrs,
};

NPU_ATTR(product, "%s", npu->product->name);
NPU_ATTR(macs_per_cycle, "%u", npu->macs_per_cycle);
NPU_ATTR(counters, "%u", npu->usable_counters);
NPU_ATTR(clock_hz, "%llu", clock_hz(npu));
NPU_ATTR(bytes_per_beat, "%u", npu->product->bytes_per_beat);
NPU_ATTR(id, "0x%08x", READ_ONCE(npu->id));
NPU_ATTR(config, "0x%08x", READ_ONCE(npu->config));

static struct attribute *caps_attrs[] = {
	&dev_attr_product.attr,
	&dev_attr_macs_per_cycle.attr,
	&dev_attr_counters.attr,
	&dev_attr_clock_hz.attr,
	&dev_attr_bytes_per_beat.attr,
	&dev_attr_id.attr,
	&dev_attr_config.attr,
	NULL
};

static const struct attribute_group caps_group = {
	.name = "caps",
	.attrs = caps_attrs,
};

struct format_attr {
	struct device_attribute attr;
	u32 mask;
};

/* The part of the term that this product has. */
static u32 format_mask(struct device *dev, struct attribute *attr)
{
	struct format_attr *format = container_of(attr, struct format_attr, attr.attr);

	return format->mask & npu_of(dev)->product->terms;
}

static ssize_t format_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	unsigned long mask = format_mask(dev, &attr->attr);

	return sysfs_emit(buf, "config:%*pbl\n", 32, &mask);
}

static umode_t format_visible(struct kobject *kobj, struct attribute *attr, int index)
{
	return format_mask(kobj_to_dev(kobj), attr) ? attr->mode : 0;
}

#define FORMAT_ATTR(_name, _mask) \
	(&(&(struct format_attr) { __ATTR(_name, 0444, format_show, NULL), _mask })->attr.attr)

static struct attribute *format_attrs[] = {
	FORMAT_ATTR(event, ETHOSU_PMU_CONFIG_EVENT),
	FORMAT_ATTR(exclude_ports, ETHOSU_PMU_CONFIG_EXCLUDE_PORTS),
	FORMAT_ATTR(axi_channel, ETHOSU_PMU_CONFIG_AXI_CHANNEL),
	FORMAT_ATTR(axi_port, ETHOSU_PMU_CONFIG_AXI_PORT),
	FORMAT_ATTR(axi_filter, ETHOSU_PMU_CONFIG_AXI_FILTER),
	NULL
};

static const struct attribute_group format_group = {
	.name = "format",
	.attrs = format_attrs,
	.is_visible = format_visible,
};

static ssize_t event_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "event=0x%llx\n",
			  container_of(attr, struct perf_pmu_events_attr, attr)->id);
}

static void add_event(struct ethosu_npu *npu, unsigned int index, const char *name, u32 code)
{
	struct perf_pmu_events_attr *event = &npu->event_attrs[index];

	sysfs_attr_init(&event->attr.attr);
	event->attr.attr.name = name;
	event->attr.attr.mode = 0444;
	event->attr.show = event_show;
	event->id = code;
	npu->event_list[index] = &event->attr.attr;
}

int ethosu_sysfs_create(struct ethosu_npu *npu)
{
	unsigned int count = 0;

	/* With room for "gaps", and for the list's end. */
	npu->event_attrs = kzalloc_objs(*npu->event_attrs, ethosu_nr_events + 1);
	npu->event_list = kzalloc_objs(*npu->event_list, ethosu_nr_events + 2);
	if (!npu->event_attrs || !npu->event_list) {
		ethosu_sysfs_free(npu);
		return -ENOMEM;
	}

	for (unsigned int i = 0; i < ethosu_nr_events; i++)
		if (ethosu_events[i].families & npu->product->family)
			add_event(npu, count++, ethosu_events[i].name, ethosu_events[i].code);
	add_event(npu, count, "gaps", ETHOSU_PMU_EVENT_GAPS);

	npu->event_group.name = "events";
	npu->event_group.attrs = npu->event_list;
	npu->groups[0] = &top_group;
	npu->groups[1] = &caps_group;
	npu->groups[2] = &format_group;
	npu->groups[3] = &npu->event_group;
	return 0;
}

void ethosu_sysfs_free(struct ethosu_npu *npu)
{
	kfree(npu->event_list);
	kfree(npu->event_attrs);
}
