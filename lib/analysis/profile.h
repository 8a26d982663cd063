/* SPDX-License-Identifier: MIT */
/* What a recording says about each layer. A double is NAN where it was not resolved. */
#ifndef LIB_ANALYSIS_PROFILE_H
#define LIB_ANALYSIS_PROFILE_H

#include "fold.h"
#include "roles.h"
#include "model/vela.h"

enum bound {
	BOUND_UNKNOWN,
	BOUND_COMPUTE,
	BOUND_DECODER,
	BOUND_PORT, /* one for each */
	BOUND_LATENCY = BOUND_PORT + NUM_PORTS,
	BOUND_CPU,
	NUM_BOUNDS,
};

struct estimate {
	double value;
	double variance;
};

/* Of an operation, a layer or the whole network, in one inference. */
struct cost {
	struct estimate cycles;
	struct estimate *counts; /* by event */
	double macs;

	/* Derived from those. Margins are half of a 95% confidence interval. */
	double share, share_margin;
	double mac_utilisation;
	double bytes[NUM_PORTS], bytes_margin[NUM_PORTS];
	const char *stall; /* what the NPU waited for most, "none", or NULL */
	double stall_share; /* of its cycles */
	enum bound bound; /* the busiest unit */
	double bound_load;
};

struct profile_op {
	const struct ethosu_mon_operation *decoded;
	size_t stream;
	uint32_t layer;
	struct cost cost;
};

struct profile_layer {
	const struct layer *layer;
	size_t index;
	size_t num_ops;
	struct profile_op **ops;
	struct cost cost;
};

struct profile_stream {
	double runs_per_inference;
	double cycles; /* of one run */
	size_t first_op;
};

struct verdict {
	enum bound bound;
	enum bound npu_bound; /* the same, but never the CPU */
	double time_share[NUM_BOUNDS]; /* spent in layers with each bound */
	char *text;
};

/* It starts as zeroes. */
struct profile {
	FILE *file;
	struct recording recording;
	struct network given; /* by --model */
	struct network *network;
	struct fold fold;

	uint64_t clock_hz; /* or 0 */
	int role_events[NUM_ROLES]; /* positions in the recording's events, or -1 */
	uint64_t inferences; /* of the whole network */
	bool counted_cycles; /* its time is from a counter, not from the number of samples */
	size_t unseen_streams; /* those of a model that have no time */
	double median_cycles;
	double estimate_cycles; /* Vela's, unless it lacks more than a sliver of the time */
	bool partly_estimated;
	double npu_load; /* from the first inference to the last */

	struct profile_stream *streams;
	struct profile_op *ops;
	size_t num_ops;
	struct profile_layer *layers; /* in the order in which they start */
	size_t num_layers;
	struct profile_op **ops_by_layer;
	struct estimate *counts;
	struct cost total;

	struct verdict verdict;
	char **notes; /* where it is approximate or incomplete */
	size_t num_notes;
};

struct profile_inputs {
	const char *model; /* a path, or NULL */
	struct vela_files files;
	uint64_t clock_hz;
	bool allow_empty; /* no inference gives a profile with no layers, not an error */
};

/*
 * Both read a recording or NXP's log, and return an exit code, having printed any
 * error. The second takes over @file. Free the profile in either case.
 */
int profile_open(struct profile *profile, const char *path, const struct profile_inputs *inputs);
int profile_read(struct profile *profile, FILE *file, const char *path,
		 const struct profile_inputs *inputs);
void profile_free(struct profile *profile);

/* The steps of those that follow the fold. The first returns an exit code. */
int profile_attribute(struct profile *profile);
void profile_judge(struct profile *profile);
void profile_add_notes(struct profile *profile);

/* With @strict, EXIT_GATE for a gap, a lost record or a recording that was cut short. */
int check_strict(const struct profile *profile, bool strict);
double margin_of(struct estimate estimate);
double role_count(const struct profile *profile, const struct cost *cost, enum role role);
double profile_ns(const struct profile *profile, double cycles);
const char *bound_name(const struct profile *profile, enum bound bound); /* NULL if unknown */

#endif /* LIB_ANALYSIS_PROFILE_H */
