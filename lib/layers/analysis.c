// SPDX-License-Identifier: MIT
#include "analysis.h"

#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "counts.h"
#include "error.h"

static int find_memories(struct profile *profile)
{
	const struct breakdown *breakdown = &profile->breakdown;
	struct role_counts total = role_counts_of(profile, &breakdown->total);
	bool *ran = array_new(breakdown->network->num_streams, sizeof(*ran));

	if (!ran)
		return -ENOMEM;
	for (size_t i = 0; breakdown->num_layers && i < breakdown->network->num_streams; i++)
		ran[i] = !isnan(breakdown->streams[i].cycles);
	profile->memory = map_memory(breakdown->npu, breakdown->network,
				     breakdown->num_layers ? ran : NULL, profile->fold.regioncfg,
				     &total);
	free(ran);
	return 0;
}

static int reach_verdict(struct profile *profile)
{
	const struct breakdown *breakdown = &profile->breakdown;
	const struct network *network = breakdown->network;
	struct judged_layer *layers = array_new(breakdown->num_layers, sizeof(*layers));
	struct verdict_input input = {
		.npu = breakdown->npu,
		.map = &profile->memory,
		.layers = layers,
		.num_layers = breakdown->num_layers,
		.total = role_counts_of(profile, &breakdown->total),
		.all_roles_asked = true,
		.counted_cycles = breakdown->counted_cycles,
		.traced = breakdown->npu->flags & (SOURCE_QREAD_LOG | SOURCE_QREAD_TRACE),
		.samples = profile->fold.samples,
		.frames = breakdown->frames,
		.all_on_cpu = network->facts.num_cpu_operators && !network->num_streams,
		.cpu_share = application_share(profile, FRAME_CPU),
	};
	int ret;

	if (!layers)
		return -ENOMEM;
	for (enum role role = 0; role < NUM_ROLES; role++)
		input.all_roles_asked &= breakdown->role_events[role] >= 0;
	for (size_t i = 0; i < breakdown->num_layers; i++) {
		const struct cost *cost = &breakdown->layers[i].cost;

		layers[i] = (struct judged_layer){ cost->share, cost->share_margin,
						   role_counts_of(profile, cost), cost->limit };
	}
	ret = verdict_reach(&profile->verdict, &input);
	free(layers);
	return ret;
}

int profile_judge(struct profile *profile)
{
	if (find_memories(profile) || profile_derive_costs(profile) || reach_verdict(profile) ||
	    profile_total_operators(profile) || profile_advise(profile))
		return -ENOMEM;
	return 0;
}

int profile_analyse(struct profile *profile, struct ethosu_mon_error *error)
{
	int ret = attribute(&profile->fold, profile->breakdown.network, &profile->breakdown, error);

	if (ret)
		return ret;
	if (profile_judge(profile))
		return fail_memory(error);
	return 0;
}

void profile_free_analysis(struct profile *profile)
{
	text_list_free(&profile->notes);
	note_list_free(&profile->note_list);
	advice_list_free(&profile->advice);
	free(profile->operators.items);
	verdict_free(&profile->verdict);
	breakdown_free(&profile->breakdown);
}
