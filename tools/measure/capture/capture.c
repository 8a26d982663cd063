// SPDX-License-Identifier: MIT
#include "capture.h"

#include <errno.h>

#include "cli/alloc.h"
#include "error.h"
#include "shim_file.h"
#include "units.h"

static void use_models(struct capture *capture, pid_t pid)
{
	struct app_models *models = &capture->models;

	if (!models->product) {
		models->product = capture->product;
		/* Files that were named belong to a given model. */
		models->files.ignore = capture->files && capture->files->ignore;
		for (size_t i = 0; i < capture->num_given_models; i++)
			app_models_add_given(models, capture->given_models[i]);
	}
	app_models_use(models, &capture->consumer, pid);
}

static void note_activity(struct capture *capture, pid_t pid)
{
	capture->heard = true;
	use_models(capture, pid);
}

static void explain_puzzle(struct capture *capture, pid_t pid, uint64_t puzzle)
{
	static const char *const reasons[NUM_SHIM_PUZZLES] = {
		[SHIM_PUZZLE_DELEGATE] = "its delegate is of an unknown kind",
		[SHIM_PUZZLE_PLAN] = "its runtime does not show the order of its operators",
		[SHIM_PUZZLE_NODE] = "one of its operators is of an unknown kind",
		[SHIM_PUZZLE_ORDER] = "its operators do not run in the planned order",
	};

	if (capture->warned_puzzle || puzzle >= NUM_SHIM_PUZZLES)
		return;
	capture->warned_puzzle = true;
	app_warn(&capture->consumer, "runtime",
		 "the frames of process %d cannot be seen, because %s. The program is not "
		 "affected, and can mark its frames with ethosu-marks.h",
		 pid, reasons[puzzle]);
}

static void on_notice(const struct ucred *sender, const struct shim_notice *notice,
		      struct byte_span content, void *data)
{
	pid_t pid = sender->pid;
	struct capture *capture = data;

	switch (notice->type) {
	case SHIM_NOTICE_RING:
		app_models_inherit(&capture->models, pid, notice->family);
		break;
	case SHIM_NOTICE_COMMANDS:
	case SHIM_NOTICE_NETWORK:
		note_activity(capture, pid);
		app_streams_add(&capture->streams, &capture->consumer, capture->product, notice->id,
				content, notice->type == SHIM_NOTICE_COMMANDS);
		break;
	case SHIM_NOTICE_MODEL:
		app_models_opened(&capture->models,
				  &(struct model_file){ (char *)content.data,
							notice->id,
							pid,
							{ sender->uid, sender->gid } },
				  notice->time_ns, notice->family);
		break;
	case SHIM_NOTICE_FAILURE:
		if (!capture->warned_failure)
			app_warn(&capture->consumer, "capture",
				 "the shim in process %d cannot report all that it sees: %s%s", pid,
				 strerror((int)notice->id),
				 notice->id == EFBIG ? " (see ulimit -f)" : "");
		capture->warned_failure = true;
		break;
	case SHIM_NOTICE_PUZZLE:
		explain_puzzle(capture, pid, notice->id);
		break;
	default:
		break;
	}
}

static void add_job(struct capture *capture, pid_t pid, const char *comm,
		    const struct shim_message *message, const void *report)
{
	struct submission ran = app_streams_find(&capture->streams, message->id);
	struct job_origin origin = { .pid = pid,
				     .tid = message->tid,
				     .stream_id = ran.stream_id,
				     .length = ran.length };

	memcpy(origin.comm, comm, sizeof(origin.comm));
	source_add_job(capture->source, &origin, report, message->size);
}

static void add_operators(struct capture *capture, struct app_event *event,
			  const uint32_t *operators, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		event->op = operators[i];
		app_put_event(&capture->consumer, event);
	}
}

static void add_mark(struct capture *capture, struct app_event *event, const struct shim_mark *mark)
{
	memcpy(event->name, mark->name, sizeof(event->name) - 1);
	if (event->type == APP_STAGE)
		event->duration_ns = event->time_ns - MIN(mark->start_ns, event->time_ns);
	app_put_event(&capture->consumer, event);
}

static void on_message(pid_t pid, const char *comm, const struct shim_message *message,
		       const void *body, void *data)
{
	struct app_event event = { .type = message->type,
				   .pid = pid,
				   .tid = message->tid,
				   .time_ns = message->time_ns,
				   .id = message->id,
				   .step = message->step };
	struct capture *capture = data;
	struct submission used;

	note_activity(capture, pid);
	memcpy(event.comm, comm, sizeof(event.comm));
	switch (message->type) {
	case SHIM_MESSAGE_JOB:
		add_job(capture, pid, comm, message, body);
		break;
	case APP_STREAM_USE:
	case APP_JOB_SUBMIT:
		used = app_streams_find(&capture->streams, message->id);
		event.id = used.stream_id;
		if (used.length || event.type == APP_JOB_SUBMIT)
			app_put_event(&capture->consumer, &event);
		break;
	case APP_PLAN_CPU:
	case APP_PLAN_NPU:
		add_operators(capture, &event, body, message->size / sizeof(uint32_t));
		break;
	case APP_MARK_BEGIN:
	case APP_MARK_END:
	case APP_MARK_FAILED:
	case APP_STAGE:
		if (message->size == sizeof(struct shim_mark))
			add_mark(capture, &event, body);
		break;
	case APP_FRAME_BEGIN:
	case APP_FRAME_END:
	case APP_FRAME_FAILED:
	case APP_PLAN_START:
	case APP_STEP:
	case APP_EVENTS_LOST:
		app_put_event(&capture->consumer, &event);
		break;
	default:
		break;
	}
}

static void on_lost(uint32_t jobs, uint32_t events, void *data)
{
	struct capture *capture = data;

	source_lose_jobs(capture->source, jobs);
	if (events && !capture->warned_lost)
		app_warn(&capture->consumer, "capture",
			 "the edges of some frames were lost, as they were not read fast enough");
	capture->warned_lost |= events != 0;
}

static void set_environment(struct capture *capture, const char *shim,
			    const struct shim_config *config)
{
	const char *others = getenv("LD_PRELOAD");
	/* Last, since a sanitizer's run time must be first. */
	char *list = text_printf("%s%s%s", others ?: "", others ? ":" : "", shim);
	char text[2 * sizeof(*config) + 1];

	capture->other_preloads = others ? must(strdup(others)) : NULL;
	shim_config_to_text(config, text);
	must_succeed(setenv(SHIM_VARIABLE, text, true) || setenv("LD_PRELOAD", list, true));
	free(list);
}

static void restore_environment(struct capture *capture)
{
	char *others = capture->other_preloads;

	unsetenv(SHIM_VARIABLE);
	must_succeed(others ? setenv("LD_PRELOAD", others, true) : unsetenv("LD_PRELOAD"));
	free(others);
}

int capture_start(struct capture *capture, struct shim_config *config,
		  struct ethosu_mon_error *error)
{
	static const struct receiver_hooks hooks = { on_notice, on_message, on_lost };
	char *shim = shim_file_find();
	int ret;

	if (!shim)
		return fail(error, ENOENT,
			    "the shim is not installed, and no folder such as /tmp can safely "
			    "hold a library that every user may load");
	ret = receiver_open(config, &hooks, capture, &capture->receiver, error);
	if (!ret)
		set_environment(capture, shim, config);
	free(shim);
	return ret;
}

void capture_drain(struct capture *capture)
{
	if (!capture->receiver)
		return;
	capture->drained_ns = monotonic_ns();
	receiver_drain(capture->receiver);
}

void capture_before_end(struct capture *capture, uint32_t pid, uint64_t end_ns)
{
	if (!capture->product || (capture->source && capture->source->by_driver))
		return;
	if (end_ns >= capture->drained_ns)
		capture_drain(capture);
	if (pid)
		app_models_look_at(&capture->models, (pid_t)pid, end_ns);
	/* Where jobs are found by polling, they may not name their process. */
	if (pid || !capture->heard)
		use_models(capture, (pid_t)pid);
}

void capture_finish(struct capture *capture, bool had_jobs)
{
	capture_drain(capture);
	/* A model may have run on the CPU alone, in a runtime whose frames cannot be seen. */
	if (!capture->heard && !had_jobs)
		use_models(capture, 0);
}

void capture_stop(struct capture *capture)
{
	if (capture->receiver)
		restore_environment(capture);
	receiver_close(capture->receiver);
	capture->receiver = NULL;
}

void capture_free(struct capture *capture)
{
	capture_stop(capture);
	app_models_free(&capture->models);
	app_streams_free(&capture->streams);
}
