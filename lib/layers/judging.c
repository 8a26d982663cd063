// SPDX-License-Identifier: MIT
#include "judging.h"

#include <errno.h>

#include "array.h"

int find_memories(const struct breakdown *breakdown, const struct fold *fold,
		  struct memory_map *memory)
{
	struct role_counts total = breakdown_roles(breakdown, &breakdown->total);
	bool *ran = array_new(breakdown->network->num_streams, sizeof(*ran));

	if (!ran)
		return -ENOMEM;
	for (size_t i = 0; breakdown->num_layers && i < breakdown->network->num_streams; i++)
		ran[i] = !isnan(breakdown->streams[i].cycles);
	*memory = map_memory(breakdown->npu, breakdown->network, breakdown->num_layers ? ran : NULL,
			     fold->has_regioncfg ? &fold->regioncfg : NULL, &total);
	free(ran);
	return 0;
}

int reach_verdict(const struct breakdown *breakdown, const struct fold *fold,
		  const struct memory_map *memory, struct verdict *verdict)
{
	const struct network *network = breakdown->network;
	struct judged_layer *layers = array_new(breakdown->num_layers, sizeof(*layers));
	struct verdict_input input = {
		.npu = breakdown->npu,
		.map = memory,
		.layers = layers,
		.num_layers = breakdown->num_layers,
		.total = breakdown_roles(breakdown, &breakdown->total),
		.all_roles_asked = true,
		.counted_cycles = breakdown->counted_cycles,
		.traced = fold->exact_trace || fold->jobs_are_layers,
		.samples = fold->samples,
		.frames = breakdown->frames,
		.all_on_cpu = network->facts.num_cpu_operators && !network->num_streams,
		.cpu_share = fold->section->workload == WORKLOAD_APPLICATION ?
				     section_steady_share(fold->section, FRAME_CPU) :
				     NAN,
	};
	int ret;

	if (!layers)
		return -ENOMEM;
	for (enum role role = 0; role < NUM_ROLES; role++)
		input.all_roles_asked &= breakdown->role_events[role] >= 0;
	for (size_t i = 0; i < breakdown->num_layers; i++) {
		const struct cost *cost = &breakdown->layers[i].cost;

		layers[i] = (struct judged_layer){ cost->share, cost->share_margin,
						   breakdown_roles(breakdown, cost), cost->limit };
	}
	ret = verdict_reach(verdict, &input);
	free(layers);
	return ret;
}
