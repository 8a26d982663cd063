// SPDX-License-Identifier: MIT
/* The totals and metrics that stat and top draw from records, live or from a recording. */
#include <kselftest_harness.h>

#include "frames/totals.h"
#include "recording/reader.h"
#include "recording/writer.h"
#include "units.h"

#define CLOCK_HZ 500000000
#define NS_PER_CYCLE 2
#define DRIVER_NS 500
#define SEEDS 40

enum {
	ACTIVE,
	MACS,
	NUM_EVENTS
};

/* What stat keeps. */
struct analysis {
	struct frames *frames;
	struct tally tally;
};

/* An imaginary NPU, whose records go to an analysis and perhaps to a recording. */
struct npu {
	struct ethosu_mon_events *events;
	struct recording_source source;
	struct frame_options options;
	struct analysis live;
	struct recording_writer *writer;

	struct ethosu_mon_status status;
	struct ethosu_mon_record record;
	struct ethosu_mon_inference job;
	uint64_t values[NUM_EVENTS], counts[NUM_EVENTS];
	bool counting[NUM_EVENTS];
};

static void analysis_start(struct analysis *analysis, const struct npu *npu,
			   const struct recording_source *source)
{
	analysis->frames = frames_start(source, ACTIVE, &npu->options);
	analysis->tally = (struct tally){ .list = npu->events,
					  .pid = npu->options.pid,
					  .has_warmup = source->warmup };
}

static void analysis_add(struct analysis *analysis, const struct record *record)
{
	if (frames_add(analysis->frames, record) ||
	    tally_add(&analysis->tally, record, analysis->frames))
		abort();
}

static void analysis_free(struct analysis *analysis)
{
	tally_free(&analysis->tally);
	frames_free(analysis->frames);
}

static void give(struct npu *npu, const struct record *record)
{
	analysis_add(&npu->live, record);
	if (npu->writer)
		recording_write(npu->writer, record);
}

static void emit(struct npu *npu, enum ethosu_mon_record_type type)
{
	struct record record;

	npu->record.type = type;
	record = monitor_record(&npu->record, &npu->status);
	give(npu, &record);
}

static struct npu *npu_new(void)
{
	struct npu *npu = calloc(1, sizeof(*npu));

	if (!npu || ethosu_mon_events_parse("u65", "npu_active,mac_active", &npu->events, NULL))
		abort();
	npu->source = (struct recording_source){ "ethosu_0", "u65", "mainline",
						 .start_ns = NS_PER_S,
						 .flags = SOURCE_EXACT_BOUNDARIES };
	npu->status = (struct ethosu_mon_status){ .start_ns = NS_PER_S,
						  .clock_hz = CLOCK_HZ,
						  .num_groups = 1,
						  .exact_boundaries = true };
	npu->record = (struct ethosu_mon_record){ .time_ns = NS_PER_S,
						  .num_events = NUM_EVENTS,
						  .values = npu->values,
						  .counting = npu->counting };
	npu->counting[ACTIVE] = true;
	npu->counting[MACS] = true;
	return npu;
}

/* Set any options first. */
static struct tally *npu_start(struct npu *npu)
{
	analysis_start(&npu->live, npu, &npu->source);
	emit(npu, ETHOSU_MON_RECORD_CHANGE);
	return &npu->live.tally;
}

static void npu_free(struct npu *npu)
{
	analysis_free(&npu->live);
	ethosu_mon_events_free(npu->events);
	free(npu);
}

static void begin_job(struct npu *npu, uint32_t pid)
{
	npu->job = (struct ethosu_mon_inference){ .sequence = npu->job.sequence + 1,
						  .queued_ns = npu->record.time_ns,
						  .begin_ns = npu->record.time_ns,
						  .begin_cycles = npu->record.cycles,
						  .pid = pid,
						  .comm = "app" };
	npu->record.inference = &npu->job;
	emit(npu, ETHOSU_MON_RECORD_BEGIN);
}

/* All its counts come now. Each process has a stream of its own. */
static void end_job(struct npu *npu, uint64_t cycles, uint64_t macs)
{
	npu->counts[ACTIVE] = cycles;
	npu->counts[MACS] = npu->counting[MACS] ? macs : 0;
	for (size_t i = 0; i < NUM_EVENTS; i++)
		npu->values[i] += npu->counts[i];
	npu->record.time_ns = npu->job.begin_ns + cycles * NS_PER_CYCLE + DRIVER_NS;
	npu->record.cycles += cycles;
	npu->record.qread = 100 + 4 * npu->job.pid;

	npu->job.end_ns = npu->record.time_ns;
	npu->job.cycles = cycles;
	npu->job.length = npu->record.qread;
	npu->job.qbase = 0x1000 * (uint64_t)npu->job.pid;
	npu->job.counts = npu->counts;
	npu->job.whole = npu->counting;
	npu->status.inferences++;
	emit(npu, ETHOSU_MON_RECORD_END);
	npu->record.inference = NULL;
}

static void run_job(struct npu *npu, uint32_t pid, uint64_t macs)
{
	begin_job(npu, pid);
	end_job(npu, 1000, macs);
}

static void give_turn(struct npu *npu, bool to_macs)
{
	npu->status.num_groups = 2;
	npu->counting[MACS] = to_macs;
	emit(npu, ETHOSU_MON_RECORD_CHANGE);
}

static void add_gap(struct npu *npu, uint32_t cause)
{
	npu->status.gaps++;
	npu->record.gap_cause = cause;
	npu->record.gap_since_ns = npu->record.time_ns;
	emit(npu, ETHOSU_MON_RECORD_GAP);
}

static void end_interval(struct npu *npu, uint64_t time_ns)
{
	npu->record.time_ns = time_ns;
	emit(npu, ETHOSU_MON_RECORD_SAMPLE);
	frames_advance(npu->live.frames, time_ns);
	tally_add_unfinished(&npu->live.tally, frames_totals(npu->live.frames));
}

static struct value metric_of(const struct tally *tally, const char *name)
{
	const struct ethosu_mon_npu_info info = { .product = "u65" };

	return tally_metric(tally, &info, metric_find(name), tally_elapsed_ns(tally));
}

FIXTURE(totals)
{
	struct npu *npu;
};

FIXTURE_SETUP(totals)
{
	self->npu = npu_new();
}

FIXTURE_TEARDOWN(totals)
{
	npu_free(self->npu);
}

TEST_F(totals, an_estimate_weighs_each_stream_by_all_its_runs)
{
	const struct tally *tally = npu_start(self->npu);

	give_turn(self->npu, false);
	run_job(self->npu, 1, 100);
	EXPECT_EQ(QUALITY_UNKNOWN, tally_total(tally, MACS).quality);

	for (int i = 0; i < 8; i++) {
		give_turn(self->npu, i == 0);
		run_job(self->npu, 1, 100);
	}
	give_turn(self->npu, true);
	run_job(self->npu, 2, 7);
	EXPECT_EQ(QUALITY_ESTIMATE, tally_total(tally, MACS).quality);
	EXPECT_EQ(907U, tally_total(tally, MACS).count);
	EXPECT_EQ(QUALITY_EXACT, tally_total(tally, ACTIVE).quality);
	EXPECT_TRUE(tally_busy_time(tally).number == 20000);

	add_gap(self->npu, ETHOSU_MON_GAP_OWNER);
	EXPECT_EQ(QUALITY_ESTIMATE, tally_total(tally, MACS).quality);
	add_gap(self->npu, ETHOSU_MON_GAP_RESET);
	EXPECT_EQ(QUALITY_UNCERTAIN, tally_total(tally, MACS).quality);
	EXPECT_EQ(QUALITY_AT_LEAST, tally_total(tally, ACTIVE).quality);
}

TEST_F(totals, a_share_of_two_lower_bounds_is_no_lower_bound)
{
	const struct tally *tally = npu_start(self->npu);

	run_job(self->npu, 1, 100);
	add_gap(self->npu, ETHOSU_MON_GAP_RESET);
	EXPECT_EQ(QUALITY_UNCERTAIN, metric_of(tally, "mac_activity").quality);
	EXPECT_EQ(QUALITY_AT_LEAST, metric_of(tally, "npu_load").quality);
}

TEST_F(totals, one_process_has_only_its_own_counts_and_its_own_warmup)
{
	const struct tally *tally;

	self->npu->options.pid = 2;
	self->npu->source.warmup = 2;
	tally = npu_start(self->npu);
	for (int i = 0; i < 5; i++) {
		run_job(self->npu, 1, 100);
		run_job(self->npu, 2, 7);
	}
	EXPECT_EQ(2U, tally->period.warmup);
	EXPECT_EQ(3U, tally->period.jobs);
	EXPECT_EQ(21U, tally_total(tally, MACS).count);
	EXPECT_TRUE(tally_busy_time(tally).number == 6000);
}

TEST_F(totals, different_streams_have_no_average)
{
	const struct tally *tally = npu_start(self->npu);

	run_job(self->npu, 1, 100);
	EXPECT_TRUE(tally_per_job(tally, MACS).number == 100);
	run_job(self->npu, 2, 7);
	EXPECT_FALSE(value_is_known(tally_per_job(tally, MACS)));
	EXPECT_FALSE(value_is_known(metric_of(tally, "inference_ms")));
	EXPECT_FALSE(tally_is_mixed(tally, &tally->period.streams[1]));
}

TEST_F(totals, streams_are_bounded_and_no_job_is_dropped)
{
	const struct tally *tally = npu_start(self->npu);

	for (uint32_t pid = 1; pid <= 1000; pid++)
		run_job(self->npu, pid, 5);
	EXPECT_EQ(MAX_STREAMS + 1U, tally->period.num_streams);
	EXPECT_EQ(1000U - MAX_STREAMS, tally->period.streams[MAX_STREAMS].population.jobs);
	EXPECT_EQ(5000U, tally_total(tally, MACS).count);
}

TEST_F(totals, the_busy_time_is_an_estimate_until_the_clock_is_known)
{
	const struct tally *tally;

	self->npu->status.clock_hz = 0;
	tally = npu_start(self->npu);
	run_job(self->npu, 1, 5);
	EXPECT_EQ(0U, tally->period.all.times_ns[TIME_ACTIVE].count);
	EXPECT_TRUE(tally_busy_time(tally).number == 2000 + DRIVER_NS);
	EXPECT_EQ(QUALITY_ESTIMATE, tally_busy_time(tally).quality);

	self->npu->status.clock_hz = CLOCK_HZ;
	emit(self->npu, ETHOSU_MON_RECORD_CHANGE);
	EXPECT_TRUE(tally_busy_time(tally).number == 2000);
	EXPECT_FALSE(tally->period.clock_changed);
}

TEST_F(totals, a_clock_that_is_too_slow_for_the_cycles_gives_no_load)
{
	const struct tally *tally;

	self->npu->status.clock_hz = CLOCK_HZ / 2;
	tally = npu_start(self->npu);
	run_job(self->npu, 1, 5);
	EXPECT_FALSE(value_is_known(metric_of(tally, "npu_load")));
}

TEST(late_counts_are_spread_over_the_intervals_in_which_the_job_ran)
{
	for (unsigned int seed = 1; seed <= SEEDS; seed++) {
		struct npu *npu = npu_new();
		struct tally *tally = npu_start(npu);
		unsigned int state = seed;
		uint64_t interval_ns = 100000 + rand_r(&state) % 1000000;
		uint64_t next_ns = NS_PER_S + interval_ns, counted = 0;
		double busy_ns = 0, true_ns = 0;

		tally->counts_come_late = true;
		for (int job = 0; job < 50; job++) {
			uint64_t cycles = 50000 + rand_r(&state) % 1000000;
			uint64_t end_ns = npu->record.time_ns + cycles * NS_PER_CYCLE + DRIVER_NS;

			begin_job(npu, 1);
			for (; next_ns < end_ns; next_ns += interval_ns) {
				end_interval(npu, next_ns);
				ASSERT_TRUE(metric_of(tally, "npu_load").number <= 1);
				ASSERT_TRUE(metric_of(tally, "npu_load").number > 0.9);
				ASSERT_NE(QUALITY_EXACT, metric_of(tally, "npu_load").quality);
				busy_ns += tally_busy_time(tally).number;
				counted += tally_total(tally, ACTIVE).count;
				tally_restart(tally);
			}
			end_job(npu, cycles, 1);
			true_ns += (double)(cycles * NS_PER_CYCLE);
		}
		busy_ns += tally_busy_time(tally).number;
		EXPECT_TRUE(fabs(busy_ns / true_ns - 1) < 0.001);
		EXPECT_EQ(npu->values[ACTIVE], counted + tally_total(tally, ACTIVE).count);
		npu_free(npu);
	}
}

static void add_edge(struct npu *npu, enum app_event_type type, uint32_t pid)
{
	const struct app_event event = { .type = type,
					 .pid = pid,
					 .time_ns = npu->record.time_ns,
					 .id = 1,
					 .comm = "app" };

	give(npu, &(struct record){ RECORD_APP, .app = &event });
}

/* Process 1 shows the edges of its frames. Anything may go wrong between two jobs. */
static void run_at_random(struct npu *npu, unsigned int *state)
{
	uint32_t pid = 1 + rand_r(state) % 3;

	npu->record.time_ns += 1 + rand_r(state) % 100000;
	switch (rand_r(state) % 40) {
	case 0:
		add_gap(npu, ETHOSU_MON_GAP_RESET);
		break;
	case 1:
		npu->status.lost_inferences++;
		emit(npu, ETHOSU_MON_RECORD_LOST);
		break;
	case 2:
		npu->status.clock_hz = rand_r(state) % 2 ? CLOCK_HZ : 2 * CLOCK_HZ;
		emit(npu, ETHOSU_MON_RECORD_CHANGE);
		break;
	default:
		break;
	}

	if (pid == 1)
		add_edge(npu, APP_FRAME_BEGIN, pid);
	npu->record.time_ns += 1000;
	begin_job(npu, pid);
	npu->job.flags = rand_r(state) % 30 ? 0 : ETHOSU_MON_INFERENCE_FAILED;
	end_job(npu, 10000 * pid + rand_r(state) % 1000, rand_r(state) % 1000);
	npu->record.time_ns += 1000;
	if (pid == 1)
		add_edge(npu, APP_FRAME_END, pid);
}

static void stop(struct npu *npu, bool in_job)
{
	struct recording_ending ending = { .how = ENDING_STOPPED };

	if (in_job)
		begin_job(npu, 2);
	npu->record.time_ns += NS_PER_S;
	npu->record.flags = ETHOSU_MON_RECORD_LAST;
	emit(npu, ETHOSU_MON_RECORD_SAMPLE);
	ending.stop_ns = npu->record.time_ns;
	give(npu, &(struct record){ RECORD_STOP, .status = &npu->status, .ending = &ending });
}

static void put_summary(FILE *out, struct summary summary)
{
	fprintf(out, " [%ju %a %a %a %a]", (uintmax_t)summary.count, summary.mean, summary.min,
		summary.median, summary.max);
}

/* Every figure, to the last bit. */
static char *spell_out(const struct analysis *analysis)
{
	const struct frame_totals *frames = frames_totals(analysis->frames);
	const struct period *period = &analysis->tally.period;
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	fprintf(out, "jobs %ju failed %ju lost %ju warmup %ju gaps %ju busy %a\n",
		(uintmax_t)period->jobs, (uintmax_t)period->failed, (uintmax_t)period->lost,
		(uintmax_t)period->warmup, (uintmax_t)period->gaps, period->busy_ns);
	fprintf(out, "unfinished %ju hung %ju missed %ju\n", (uintmax_t)frames->unfinished_jobs,
		(uintmax_t)frames->hung_jobs, (uintmax_t)frames->missed_deadlines);
	for (size_t i = 0; i < NUM_EVENTS; i++) {
		struct value total = tally_total(&analysis->tally, i);

		fprintf(out, "%a %s", total.number, quality_name(total.quality));
		put_summary(out, distribution_summarize(&period->all.counts[i], 1));
	}
	for (size_t i = 0; i < frames->num_sections; i++) {
		const struct section *section = frames->sections[i];

		fprintf(out, "\npid %u frames %ju partial %ju missed %a", section->process.pid,
			(uintmax_t)section->frames, (uintmax_t)section->partial_frames,
			section_missed_deadlines(section).number);
		for (enum frame_time time = 0; time < NUM_FRAME_TIMES; time++)
			put_summary(out, section_summarize(section, time, 1));
	}
	fclose(out);
	return text;
}

static char *spell_out_recording(const struct npu *npu, FILE *file)
{
	struct recording *recording = calloc(1, sizeof(*recording));
	struct analysis analysis;
	struct record record;
	char *text;

	if (!recording || fseek(file, 0, SEEK_SET) || recording_open(recording, file, "test", NULL))
		abort();
	analysis_start(&analysis, npu, &recording->source);
	while (recording_read(recording, &record, NULL) > 0)
		analysis_add(&analysis, &record);
	text = spell_out(&analysis);
	analysis_free(&analysis);
	recording_close(recording);
	free(recording);
	return text;
}

TEST(a_live_run_and_its_recording_give_the_same_figures)
{
	static const struct deadline deadline = { .ns = 45000 };

	for (unsigned int seed = 1; seed <= SEEDS; seed++) {
		struct npu *npu = npu_new();
		unsigned int state = seed;
		FILE *file = tmpfile();
		char *live, *recorded;

		npu->options = (struct frame_options){ .pid = seed % 4 ? 0 : 1 + seed % 3,
						       .deadlines = &deadline,
						       .num_deadlines = 1 };
		npu->source.warmup = seed % 3;
		npu->writer = calloc(1, sizeof(*npu->writer));
		if (!file || !npu->writer)
			abort();
		npu->writer->fd = fileno(file);
		ASSERT_EQ(0, recording_start(npu->writer, &npu->source, npu->events));
		npu_start(npu);
		for (int i = 0; i < 200; i++)
			run_at_random(npu, &state);
		stop(npu, seed % 2);

		live = spell_out(&npu->live);
		recorded = spell_out_recording(npu, file);
		ASSERT_GT(npu->live.tally.period.jobs, 20U);
		ASSERT_STREQ(live, recorded)
		{
			TH_LOG("seed %u", seed);
		}
		free(live);
		free(recorded);
		free(npu->writer);
		fclose(file);
		npu_free(npu);
	}
}

TEST_HARNESS_MAIN
