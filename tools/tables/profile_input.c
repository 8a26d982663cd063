// SPDX-License-Identifier: MIT
#include "profile_input.h"

#include "cli/message.h"

int profile_load(struct profile *profile, const char *path, const struct profile_inputs *inputs)
{
	struct ethosu_mon_error error;
	int ret = library_status(profile_open(profile, path, inputs, &error), &error);

	print_warnings(&profile->warnings);
	return ret;
}

static const char *strict_failure(const struct profile *profile)
{
	const struct recording *recording = &profile->recording;

	if (profile->frames->hung_jobs)
		return "ends in a job that hung";
	if (!recording->stopped || recording->damaged_chunks)
		return "is damaged or cut short";
	if (recording->gaps || recording->lost_samples || recording->lost_inferences)
		return "has a gap or lost records";
	if (profile->frames->missed_deadlines)
		return "has a frame that missed its deadline";
	if (profile->frames->unproven_deadlines)
		return "cannot show that every deadline was met";
	return NULL;
}

int profile_check_strictly(const struct profile *profile)
{
	const char *reason = strict_failure(profile);

	if (reason)
		print_error("--strict: %s %s", profile->recording.path, reason);
	return reason ? EXIT_GATE : 0;
}
