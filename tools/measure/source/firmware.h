/* SPDX-License-Identifier: MIT */
/*
 * Records from NXP's firmware, with no module. It counts a job only if asked in
 * that job's request, so this sees the jobs of a model that it runs itself, or
 * those that the shim reports.
 */
#ifndef TOOLS_MEASURE_SOURCE_FIRMWARE_H
#define TOOLS_MEASURE_SOURCE_FIRMWARE_H

#include "firmware_records.h"
#include "measure/capture/app_hooks.h"
#include "stack/nxp/nxp_turns.h"

/* With @traced, samples come from the firmware's trace. -ENODEV if the driver is not NXP's. */
int firmware_source_open(bool traced, struct source **source, struct ethosu_mon_error *error);

/* Each call to process then runs one frame. Both must outlive the source. */
void firmware_run_model(struct source *source, const struct ethosu_mon_model *model,
			struct ethosu_mon_job *job);

/* What the firmware should count, once the source is configured. */
const struct nxp_wanted *firmware_wanted(const struct source *source);
void firmware_add_job(struct source *source, const struct firmware_job *job);
void firmware_lose_jobs(struct source *source, uint64_t count);

/* Says what the jobs lacked, and why. */
void firmware_explain(const struct source *source, const struct app_hooks *hooks);

#endif /* TOOLS_MEASURE_SOURCE_FIRMWARE_H */
