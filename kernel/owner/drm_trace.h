/* SPDX-License-Identifier: GPL-2.0-only */
/* Exact jobs under the mainline owner, from the DRM scheduler's tracepoints. */
#ifndef ETHOSU_PMU_OWNER_DRM_TRACE_H
#define ETHOSU_PMU_OWNER_DRM_TRACE_H

#include <linux/types.h>

struct ethosu_drm_trace;
struct ethosu_npu;

#ifdef CONFIG_TRACEPOINTS

struct ethosu_drm_trace *ethosu_drm_trace_create(struct ethosu_npu *npu);
void ethosu_drm_trace_destroy(struct ethosu_drm_trace *trace);
void ethosu_drm_trace_listen(struct ethosu_drm_trace *trace, bool listen);
void ethosu_drm_trace_settle(struct ethosu_drm_trace *trace);
bool ethosu_drm_trace_is_available(void);

#else

static inline struct ethosu_drm_trace *ethosu_drm_trace_create(struct ethosu_npu *npu)
{
	return NULL;
}

static inline void ethosu_drm_trace_destroy(struct ethosu_drm_trace *trace) {}
static inline void ethosu_drm_trace_listen(struct ethosu_drm_trace *trace, bool listen) {}
static inline void ethosu_drm_trace_settle(struct ethosu_drm_trace *trace) {}
static inline bool ethosu_drm_trace_is_available(void) { return false; }

#endif

#endif /* ETHOSU_PMU_OWNER_DRM_TRACE_H */
