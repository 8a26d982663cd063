// SPDX-License-Identifier: MIT
/* Usage: listener SHIM COMMAND...  Runs it, and then prints a word for each message of the shim. */
#include <err.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "measure/capture/receiver.h"

static void on_notice(const struct ucred *sender, const struct shim_notice *notice,
		      struct byte_span content, void *data)
{
	if (notice->type == SHIM_NOTICE_PUZZLE)
		fprintf(data, "puzzle:%d ", (int)notice->id);
	if (notice->type == SHIM_NOTICE_MODEL && sender->uid == getuid())
		fprintf(data, "model:%s ", basename((const char *)content.data));
}

static void on_message(pid_t pid, const char *comm, const struct shim_message *message,
		       const void *body, void *data)
{
	static const char *const words[] = {
		[APP_FRAME_BEGIN] = "begin",   [APP_FRAME_END] = "end",
		[APP_FRAME_FAILED] = "failed", [APP_PLAN_START] = "plan",
		[APP_PLAN_CPU] = "cpu",	       [APP_PLAN_NPU] = "npu",
		[APP_STEP] = "step",	       [APP_MARK_BEGIN] = "mark",
		[APP_MARK_END] = "mark_end",   [APP_MARK_FAILED] = "mark_failed",
		[APP_STAGE] = "stage",	       [APP_EVENTS_LOST] = "lost",
	};
	const struct shim_mark *mark = body;

	(void)comm;
	fputs(words[message->type], data);
	if (message->type == APP_PLAN_CPU || message->type == APP_PLAN_NPU) {
		for (size_t i = 0; i < message->size / sizeof(uint32_t); i++)
			fprintf(data, ":%u", ((const uint32_t *)body)[i]);
	} else if (message->size) {
		fprintf(data, ":%d:%s", (int)message->id, mark->name);
	} else if (message->type == APP_STEP) {
		fprintf(data, ":%u", message->step);
	}
	fputs(message->tid && message->tid != (uint32_t)pid ? "@thread " : " ", data);
}

static void on_lost(uint32_t jobs, uint32_t events, void *data)
{
	fprintf(data, "missing:%u ", jobs + events);
}

int main(int argc, char **argv)
{
	static const struct receiver_hooks hooks = { on_notice, on_message, on_lost };
	struct shim_config config = { 0 };
	char text[2 * sizeof(config) + 1];
	struct receiver *receiver;
	int status;

	if (argc < 3 || receiver_open(&config, &hooks, stdout, &receiver, NULL))
		errx(EXIT_FAILURE, "cannot listen");
	shim_config_to_text(&config, text);
	setenv(SHIM_VARIABLE, text, true);
	setenv("LD_PRELOAD", argv[1], true);
	if (!fork()) {
		execvp(argv[2], argv + 2);
		err(EXIT_FAILURE, "%s", argv[2]);
	}
	wait(&status);
	receiver_drain(receiver);
	receiver_close(receiver);
	printf("status:%d\n", status);
	return 0;
}
