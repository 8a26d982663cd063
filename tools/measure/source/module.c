// SPDX-License-Identifier: MIT
#include "module.h"

#include "cli/alloc.h"

struct module_source {
	struct source source; /* first */
	struct ethosu_mon_monitor *monitor;
};

static struct ethosu_mon_monitor *monitor_of(struct source *source)
{
	return ((struct module_source *)source)->monitor;
}

static int module_set_option(struct source *source, enum ethosu_mon_option option, uint64_t value,
			     struct ethosu_mon_error *error)
{
	return ethosu_mon_monitor_set_option(monitor_of(source), option, value, error);
}

static int module_configure(struct source *source, const char *list,
			    const struct source_callback *callbacks, struct ethosu_mon_error *error)
{
	struct ethosu_mon_monitor *monitor = monitor_of(source);
	int ret;

	for (int type = 0; type < NUM_RECORD_TYPES; type++)
		ethosu_mon_monitor_set_callback(monitor, type, callbacks[type].function,
						callbacks[type].data, NULL);
	ret = ethosu_mon_monitor_configure(monitor, list, error);
	source->events = ethosu_mon_monitor_get_events(monitor);
	source->fd = ethosu_mon_monitor_get_fd(monitor);
	return ret;
}

static int module_process(struct source *source, struct ethosu_mon_error *error)
{
	return ethosu_mon_monitor_process(monitor_of(source), error);
}

static int module_release(struct source *source, struct ethosu_mon_error *error)
{
	return ethosu_mon_monitor_release(monitor_of(source), error);
}

static void module_free(struct source *source)
{
	ethosu_mon_monitor_free(monitor_of(source));
	free(source);
}

struct source *module_source_new(const struct ethosu_mon_npu *npu,
				 struct ethosu_mon_monitor *monitor)
{
	static const struct source_ops ops = { module_set_option, module_configure, module_process,
					       module_release, module_free };
	struct module_source *module = must_new(1, sizeof(*module));

	module->monitor = monitor;
	module->source.ops = &ops;
	module->source.info = ethosu_mon_npu_get_info(npu);
	module->source.status = ethosu_mon_monitor_get_status(monitor);
	return &module->source;
}
