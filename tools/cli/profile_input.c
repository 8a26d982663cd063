// SPDX-License-Identifier: MIT
#include "profile_input.h"

#include "message.h"

int load_profile(struct profile *profile, const char *path, const struct profile_inputs *inputs)
{
	struct ethosu_mon_error error;
	int ret = library_status(profile_open(profile, path, inputs, &error), &error);

	print_warnings(&profile->warnings);
	return ret;
}

int check_strict(const struct profile *profile, bool strict)
{
	const struct recording *recording = &profile->recording;

	if (!strict || (recording->stopped && !recording->gaps && !recording->lost_samples &&
			!recording->lost_inferences && !recording->damaged_chunks))
		return 0;
	print_error("--strict: %s has a gap or lost records, or is damaged or cut short",
		    recording->path);
	return EXIT_GATE;
}
