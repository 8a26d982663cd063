/* SPDX-License-Identifier: GPL-2.0-only */
/* Exact jobs under the mainline owner, from the DRM scheduler's tracepoints. */
#ifndef ETHOSU_PMU_OWNER_DRM_TRACE_H
#define ETHOSU_PMU_OWNER_DRM_TRACE_H

#include <linux/types.h>

struct ethosu_drm_trace;
struct ethosu_npu;

#ifdef CONFIG_TRACEPOINTS

/* For while the owner is bound. Returns NULL if jobs cannot be followed. */
struct ethosu_drm_trace *ethosu_drm_trace_start(struct ethosu_npu *npu);
void ethosu_drm_trace_stop(struct ethosu_drm_trace *trace);

#else

static inline struct ethosu_drm_trace *ethosu_drm_trace_start(struct ethosu_npu *npu)
{
	return NULL;
}

static inline void ethosu_drm_trace_stop(struct ethosu_drm_trace *trace) {}

#endif

#endif /* ETHOSU_PMU_OWNER_DRM_TRACE_H */
