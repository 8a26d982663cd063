// SPDX-License-Identifier: MIT
/* Rules about the board: its memory, its clock, its power, and the NPU's other users. */
#include "advice_rule.h"
#include "array.h"
#include "layers/bound/peak_rates.h"
#include "units.h"

/* In bytes a cycle: a third of what Vela assumes of the slowest DRAM. */
#define SLOW_DRAM 1.25
/* A plan is for another clock if it is off by more than this factor. */
#define OTHER_CLOCK 1.5

/* The best rate of the layers that do little but wait for their weights, or NAN. */
static double streaming_rate(const struct evidence *evidence)
{
	double best = NAN;

	for (size_t i = 0; i < evidence->breakdown->num_layers; i++) {
		const struct cost *cost = &evidence->breakdown->layers[i].cost;

		if (cost->limit.bound == BOUND_DRAM && cost->limit.stall == STALL_WEIGHTS &&
		    evidence->flows[i].weights >= LONG_WEIGHTS)
			best = fmax(best, cost->memory_bytes[MEMORY_DRAM] / cost->cycles.value);
	}
	return best;
}

bool has_slow_dram(const struct evidence *evidence)
{
	return streaming_rate(evidence) < SLOW_DRAM;
}

double wait_for_dram(const struct evidence *evidence, const struct profile_layer *layer)
{
	(void)evidence;
	return layer->cost.cycles.value * layer->cost.limit.dram_share;
}

void explain_slow_dram(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	(void)item;
	fprintf(out,
		"Weights come from DRAM at only %.2g bytes a cycle, where %.3g is usual. Check the "
		"clocks of the DRAM and its bus, and whether the CPU, a camera or a display uses it at "
		"the same time.",
		streaming_rate(evidence), usual_dram_rate(evidence->breakdown->npu));
}

bool runs_below_planned_clock(const struct evidence *evidence)
{
	uint64_t clock_hz = evidence->breakdown->clock_hz;

	return clock_hz && evidence->breakdown->num_layers &&
	       (double)clock_hz * OTHER_CLOCK < (double)evidence->facts->build.clock_hz;
}

void explain_clock(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	(void)item;
	fprintf(out,
		"The NPU runs at %s, but Vela planned for %s, so the times that Vela printed are too "
		"short.",
		format_frequency((double)evidence->breakdown->clock_hz).text,
		format_frequency((double)evidence->facts->build.clock_hz).text);
}

double queued_share(const struct evidence *evidence)
{
	if (!section_rival(evidence->profile->section))
		return 0;
	return fmax(application_share(evidence->profile, FRAME_QUEUED), 0);
}

void explain_queue(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	const struct process_name *rival = section_rival(evidence->profile->section);

	(void)item;
	fprintf(out,
		"The model's jobs spend %.0f%% of its frames' time in the queue. Its slowest frames "
		"wait behind %s (pid %u). A job is never interrupted, so run the other work between "
		"frames, or split it into shorter jobs.",
		100 * queued_share(evidence), rival->comm, rival->pid);
}

double waking_share(const struct evidence *evidence)
{
	/* The NPU is asleep before the first frame of any program. */
	if (evidence->profile->section->frames < 2)
		return 0;
	return fmax(application_share(evidence->profile, FRAME_WAKE), 0);
}

void explain_waking(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	(void)evidence;
	(void)item;
	fputs("The NPU goes to sleep between frames, and a frame then waits for it to wake. Keep "
	      "it awake, if you can spare the power.",
	      out);
}

/* Waking is seen only where Linux's own driver powers the NPU. */
void put_awake_command(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	(void)evidence;
	(void)item;
	fputs("echo on | sudo tee /sys/bus/platform/drivers/ethosu/*/power/control", out);
}
