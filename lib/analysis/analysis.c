// SPDX-License-Identifier: MIT
#include "analysis.h"

#include "error.h"
#include "notes.h"
#include "profile.h"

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
	verdict_free(&profile->verdict);
	profile_free_attribution(profile);
}
