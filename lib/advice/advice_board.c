// SPDX-License-Identifier: MIT
/* Rules about the board: its memory, its clock, and the NPU's other users. */
#include "advice_rule.h"
#include "array.h"
#include "layers/counts.h"
#include "units.h"

/* A port is slow below this share of the usual rate. Arm's slowest DRAM for U85 is just above. */
#define SLOW_PORT 0.6
/* A plan is for other memory, or another clock, if it is off by more than this factor. */
#define OTHER_DRAM 1.5
#define OTHER_CLOCK 1.1

static double usual_rate(const struct profile *profile, unsigned int port)
{
	const struct recording_source *npu = &profile->recording.source;

	if (profile->memory.behind[port] != MEMORY_SRAM)
		return usual_config_rate(profile);
	return npu->bytes_per_beat * port_lanes(port, npu->product, npu->macs_per_cycle);
}

/* The more hopeful of the two measures, since what the stall events count is not certain. */
static double port_rate(const struct evidence *evidence, unsigned int port)
{
	return isnan(evidence->busy_rate[port]) ?
		       NAN :
		       fmax(evidence->busy_rate[port], evidence->best_rate[port]);
}

static bool is_slow(const struct evidence *evidence, unsigned int port)
{
	return evidence->profile->verdict.time_share[BOUND_PORT + port] >= WORTH_SAYING &&
	       port_rate(evidence, port) < SLOW_PORT * usual_rate(evidence->profile, port);
}

bool has_slow_port(const struct evidence *evidence)
{
	return is_slow(evidence, 0) || is_slow(evidence, 1);
}

double saving_from_usual_port(const struct evidence *evidence, const struct profile_layer *layer)
{
	const struct profile *profile = evidence->profile;
	const struct cost *cost = &layer->cost;
	double least = role_estimate(profile, cost, ROLE_MAC_ACTIVE).value;

	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		double busy = 0;

		if (is_slow(evidence, port)) {
			double bytes = busier_way_bytes(profile, cost, port);

			/* A faster port may finish the copies while the layer before runs. */
			if (port == weights_port(evidence))
				bytes -= evidence->flows[layer->index].copied_weights;
			busy = bytes / usual_rate(profile, port);
		}
		least = fmax(least, busy);
	}
	return cost->cycles.value - least;
}

/* "0.95 GB/s", or bytes a cycle where the clock is not known. */
static struct quantity format_rate(const struct profile *profile, double bytes_per_cycle)
{
	struct quantity result;

	if (profile->clock_hz)
		snprintf(result.text, sizeof(result.text), "%.3g GB/s",
			 bytes_per_cycle / profile_ns(profile, 1));
	else
		snprintf(result.text, sizeof(result.text), "%.3g bytes a cycle", bytes_per_cycle);
	return result;
}

void explain_slow_port(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	const struct profile *profile = evidence->profile;

	(void)item;
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		if (is_slow(evidence, port))
			fprintf(out, "The NPU gets only %s from %s, where %s is usual. ",
				format_rate(profile, port_rate(evidence, port)).text,
				profile->memory.phrases[port],
				format_rate(profile, usual_rate(profile, port)).text);
	fputs("Check the clocks of that memory and its bus, and whether the CPU, a camera or a "
	      "display uses it at the same time.",
	      out);
}

bool plan_has_other_dram(const struct evidence *evidence)
{
	unsigned int port = weights_port(evidence);
	double planned = planned_dram_rate(evidence);

	return evidence->profile->verdict.time_share[BOUND_PORT + port] >= WORTH_SAYING &&
	       (port_rate(evidence, port) * OTHER_DRAM < planned ||
		evidence->best_rate[port] > planned * OTHER_DRAM);
}

void explain_system_config(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	const struct profile *profile = evidence->profile;
	const struct recording_source *npu = &profile->recording.source;
	unsigned int port = weights_port(evidence);
	double rate = port_rate(evidence, port);

	(void)item;
	fprintf(out,
		"Vela planned to read weights at %.3g bytes a cycle (--system-config %.64s), but %s "
		"gives %.3g. So Vela may have chosen a poor schedule. Build it with a nearer "
		"--system-config, or set Dram_clock_scale=%.2g in your own, and compare.",
		planned_dram_rate(evidence), evidence->facts->build.system_config ?: "unknown",
		profile->memory.phrases[port], rate,
		rate / (npu->bytes_per_beat * port_lanes(port, npu->product, npu->macs_per_cycle)));
}

bool runs_below_planned_clock(const struct evidence *evidence)
{
	uint64_t clock_hz = evidence->profile->clock_hz;

	return clock_hz && evidence->profile->num_layers &&
	       (double)clock_hz * OTHER_CLOCK < (double)evidence->facts->build.clock_hz;
}

void explain_clock(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	(void)item;
	fprintf(out,
		"The NPU runs at %s, but Vela planned for %s, so the times that Vela printed are too "
		"short. Raise the clock if the board allows it. Otherwise set core_clock in Vela's "
		"system configuration.",
		format_frequency((double)evidence->profile->clock_hz).text,
		format_frequency((double)evidence->facts->build.clock_hz).text);
}

double queued_share(const struct evidence *evidence)
{
	const struct section *section = evidence->profile->section;
	bool behind_another = false;

	for (size_t i = 0; i < section->num_slowest; i++)
		behind_another |= section->slowest[i].behind.pid != 0;
	return behind_another ? fmax(application_share(evidence->profile, FRAME_QUEUED), 0) : 0;
}

void explain_queue(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	(void)evidence;
	(void)item;
	fputs("The model's jobs wait while the NPU runs those of another process. A job is never "
	      "interrupted, so run the other work between frames, or split it into shorter jobs.",
	      out);
}
