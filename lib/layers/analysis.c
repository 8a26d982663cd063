// SPDX-License-Identifier: MIT
#include "analysis.h"

#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "profile.h"

int profile_judge(struct profile *profile)
{
	profile_map_memory(profile);
	if (profile_derive_costs(profile) || profile_reach_verdict(profile) ||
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
