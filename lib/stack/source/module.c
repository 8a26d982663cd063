// SPDX-License-Identifier: MIT
#include "module.h"

#include <stdlib.h>

#include "error.h"

struct module_source {
	struct source source; /* first */
	struct ethosu_mon_npu *npu;
};

static int module_set_option(struct source *source, enum ethosu_mon_option option, uint64_t value,
			     struct ethosu_mon_error *error)
{
	return ethosu_mon_monitor_set_option(source->monitor, option, value, error);
}

static int module_configure(struct source *source, const char *list,
			    const struct source_callback *callbacks, struct ethosu_mon_error *error)
{
	struct ethosu_mon_monitor *monitor = source->monitor;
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
	return ethosu_mon_monitor_process(source->monitor, error);
}

static int module_release(struct source *source, struct ethosu_mon_error *error)
{
	return ethosu_mon_monitor_release(source->monitor, error);
}

static void module_free(struct source *source)
{
	ethosu_mon_monitor_free(source->monitor);
	ethosu_mon_npu_close(((struct module_source *)source)->npu);
	free(source);
}

int module_source_open(struct ethosu_mon_npu *npu, const struct stack_node *node,
		       const struct source_wishes *wishes, struct source **source,
		       struct ethosu_mon_error *error)
{
	static const struct source_ops ops = { module_set_option, module_configure, module_process,
					       module_release, module_free };
	struct module_source *module = calloc(1, sizeof(*module));
	struct ethosu_mon_monitor *monitor;
	int ret = !module ? fail_memory(error) :
			    ethosu_mon_monitor_create(npu, wishes->backend, wishes->output,
						      wishes->record_ids, wishes->num_record_ids,
						      &monitor, error);

	if (ret) {
		ethosu_mon_npu_close(npu);
		free(module);
		return ret;
	}
	module->npu = npu;
	module->source = (struct source){
		.ops = &ops,
		.info = ethosu_mon_npu_get_info(npu),
		.status = ethosu_mon_monitor_get_status(monitor),
		.monitor = monitor,
		.node = *node,
		.request = { .stack = node->stack ? node->stack->id : 0, .mode = JOBS_WATCH },
	};
	*source = &module->source;
	return 0;
}
