/* SPDX-License-Identifier: GPL-2.0-only */
/* The owner is the driver that runs inferences. Each kind is a table of operations. */
#ifndef ETHOSU_PMU_OWNER_OWNER_H
#define ETHOSU_PMU_OWNER_OWNER_H

#include <linux/types.h>

struct ethosu_npu;
struct ethosu_slots;

/* How far to check that the PMU is still programmed as we left it. */
enum ethosu_check {
	ETHOSU_CHECK_QUICK,
	ETHOSU_CHECK_FULL,
	ETHOSU_CHECK_JOB_START,	/* in full, while the owner is known not to write */
	ETHOSU_CHECK_JOB_END,	/* in full, at the owner's interrupt */
};

/**
 * struct ethosu_owner - how to count beside one kind of owner
 * @name: as sysfs shows it
 * @create: Sets npu->owner_data. The owner may not be bound yet.
 * @destroy: Undoes that, once no event is left.
 * @identify: Fills in npu->board when the owner has bound. Returns -ENODEV, having
 *	logged why, to leave this NPU alone.
 * @attach: Optional. The owner has bound. Returns whether the NPU may sleep while it counts.
 * @detach: Optional. It is about to be unbound, and access is already blocked.
 * @hold: Optional. The owner is bound and an event exists. Runs inside perf's event_init.
 * @release: Optional. That is no longer so, and access is already blocked.
 * @read: Brings the snapshot and the state's use up to date. Returns the cause of a gap,
 *	or 0. This and the rest are called under the NPU's lock.
 * @is_still_idle: For an owner whose jobs may be polled for. After a reading that found
 *	the NPU idle, a cheaper one that only tells whether that is surely still so.
 * @assign: Counts @slots from now on, and notes that in the state. Follows a @read,
 *	unless counting has not begun.
 * @leave: Optional. Gives up the PMU, which a @read has just found to be ours.
 */
struct ethosu_owner {
	const char *name;
	int (*create)(struct ethosu_npu *npu);
	void (*destroy)(struct ethosu_npu *npu);
	int (*identify)(struct ethosu_npu *npu);
	bool (*attach)(struct ethosu_npu *npu);
	void (*detach)(struct ethosu_npu *npu);
	void (*hold)(struct ethosu_npu *npu);
	void (*release)(struct ethosu_npu *npu);

	u32 (*read)(struct ethosu_npu *npu, enum ethosu_check check);
	bool (*is_still_idle)(struct ethosu_npu *npu);
	void (*assign)(struct ethosu_npu *npu, const struct ethosu_slots *slots, u32 changed);
	void (*leave)(struct ethosu_npu *npu);
};

extern const struct ethosu_owner ethosu_mainline_owner;
extern const struct ethosu_owner ethosu_direct_owner;
extern const struct ethosu_owner ethosu_nxp_owner;

#endif /* ETHOSU_PMU_OWNER_OWNER_H */
