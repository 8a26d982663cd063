/* SPDX-License-Identifier: GPL-2.0-only */
/* An NPU's samplers, as the counting driver sees them. All but create need the NPU's lock. */
#ifndef ETHOSU_PMU_SAMPLER_SAMPLERS_H
#define ETHOSU_PMU_SAMPLER_SAMPLERS_H

#include <linux/err.h>
#include <linux/types.h>

struct ethosu_npu;
struct ethosu_sampler;
struct ethosu_snapshot;
struct perf_event;

#if IS_ENABLED(CONFIG_ARM_ETHOSU_PMU_SAMPLER)

int ethosu_samplers_create(struct ethosu_npu *npu);
void ethosu_samplers_refresh(struct ethosu_npu *npu);
void ethosu_samplers_gap(struct ethosu_npu *npu, u32 cause);
void ethosu_samplers_begin(struct ethosu_npu *npu, struct ethosu_snapshot *at);
void ethosu_samplers_end(struct ethosu_npu *npu, struct ethosu_snapshot *at);

/* The result is to kfree(). */
struct ethosu_sampler *ethosu_sampler_create(struct perf_event *event);
void ethosu_sampler_start(struct ethosu_npu *npu, struct ethosu_sampler *sampler);
void ethosu_sampler_stop(struct ethosu_npu *npu, struct ethosu_sampler *sampler);
void ethosu_sampler_read(struct ethosu_npu *npu, struct ethosu_sampler *sampler);
u64 ethosu_sampler_count(const struct ethosu_sampler *sampler);

#else

static inline int ethosu_samplers_create(struct ethosu_npu *npu) { return 0; }
static inline void ethosu_samplers_refresh(struct ethosu_npu *npu) {}
static inline void ethosu_samplers_gap(struct ethosu_npu *npu, u32 cause) {}
static inline void ethosu_samplers_begin(struct ethosu_npu *npu, struct ethosu_snapshot *at) {}
static inline void ethosu_samplers_end(struct ethosu_npu *npu, struct ethosu_snapshot *at) {}

static inline struct ethosu_sampler *ethosu_sampler_create(struct perf_event *event)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline void ethosu_sampler_start(struct ethosu_npu *npu, struct ethosu_sampler *sampler) {}
static inline void ethosu_sampler_stop(struct ethosu_npu *npu, struct ethosu_sampler *sampler) {}
static inline void ethosu_sampler_read(struct ethosu_npu *npu, struct ethosu_sampler *sampler) {}
static inline u64 ethosu_sampler_count(const struct ethosu_sampler *sampler) { return 0; }

#endif

#endif /* ETHOSU_PMU_SAMPLER_SAMPLERS_H */
