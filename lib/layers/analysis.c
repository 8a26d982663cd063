// SPDX-License-Identifier: MIT
#include "analysis.h"

#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "notes.h"
#include "profile.h"

static void find_roles(struct profile *profile)
{
	const struct recording *recording = &profile->recording;

	for (unsigned int role = 0; role < NUM_ROLES; role++) {
		const char *name = role_event(role, recording->source.product);
		int event = (int)recording->num_events - 1;

		while (event >= 0 && strcmp(recording->event_names[event], name) != 0)
			event--;
		profile->role_events[role] = event;
	}
}

int profile_judge(struct profile *profile)
{
	find_roles(profile);
	profile_map_memory(profile);
	if (profile_derive_costs(profile) || profile_reach_verdict(profile) ||
	    profile_total_operators(profile) || profile_advise(profile))
		return -ENOMEM;
	return 0;
}

int profile_analyse(struct profile *profile, struct ethosu_mon_error *error)
{
	int ret = profile_attribute(profile, error);

	if (ret)
		return ret;
	if (profile_judge(profile) || profile_add_notes(profile))
		return fail_memory(error);
	return 0;
}

void profile_free_analysis(struct profile *profile)
{
	text_list_free(&profile->notes);
	advice_list_free(&profile->advice);
	free(profile->operators.items);
	verdict_free(&profile->verdict);
	profile_free_attribution(profile);
}
