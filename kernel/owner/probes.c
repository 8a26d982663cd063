// SPDX-License-Identifier: GPL-2.0-only
/* Probes on tracepoints that are known only by name, in the kernel or in a module. */

#include <linux/module.h>
#include <linux/tracepoint.h>

#include "probes.h"

struct ethosu_search {
	struct notifier_block modules;
	struct ethosu_probes *probes;
};

static void ethosu_probes_try(struct tracepoint *tracepoint, void *data)
{
	struct ethosu_probes *probes = data;

	for (int i = 0; i < ETHOSU_MAX_PROBES && probes->table[i].name; i++) {
		const struct ethosu_probe *probe = &probes->table[i];

		if (!probes->found[i] && !strcmp(tracepoint->name, probe->name) &&
		    !tracepoint_probe_register(tracepoint, probe->function, probes->data))
			probes->found[i] = tracepoint;
	}
}

/* Called for every module as the notifier is registered. */
static int ethosu_probes_try_module(struct notifier_block *nb, unsigned long action, void *data)
{
#ifdef CONFIG_MODULES
	struct ethosu_probes *probes = container_of(nb, struct ethosu_search, modules)->probes;
	struct module *mod = ((struct tp_module *)data)->mod;

	for (unsigned int i = 0; action == MODULE_STATE_COMING && i < mod->num_tracepoints; i++)
		ethosu_probes_try(tracepoint_ptr_deref(&mod->tracepoints_ptrs[i]), probes);
#endif
	return NOTIFY_OK;
}

/*
 * Adds all of @table, or returns false having added none. A module that has one of the
 * tracepoints must stay until they are removed, as those that a bound owner uses do.
 */
bool ethosu_probes_add(struct ethosu_probes *probes,
		       const struct ethosu_probe table[ETHOSU_MAX_PROBES], void *data)
{
	struct ethosu_search search = {
		.modules.notifier_call = ethosu_probes_try_module,
		.probes = probes,
	};

	probes->table = table;
	probes->data = data;
	for_each_kernel_tracepoint(ethosu_probes_try, probes);
	if (!register_tracepoint_module_notifier(&search.modules))
		unregister_tracepoint_module_notifier(&search.modules);

	for (int i = 0; i < ETHOSU_MAX_PROBES && table[i].name; i++) {
		if (!probes->found[i]) {
			ethosu_probes_remove(probes);
			return false;
		}
	}
	return true;
}

/* Once this returns, none of them is running. */
void ethosu_probes_remove(struct ethosu_probes *probes)
{
	bool removed = false;

	for (int i = 0; i < ETHOSU_MAX_PROBES; i++) {
		if (!probes->found[i])
			continue;
		tracepoint_probe_unregister(probes->found[i], probes->table[i].function,
					    probes->data);
		probes->found[i] = NULL;
		removed = true;
	}
	if (removed)
		tracepoint_synchronize_unregister();
}
