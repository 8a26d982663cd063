// SPDX-License-Identifier: MIT
/* ethosu-mon doctor: checks a board, and says what to do next. */
#include "doctor.h"

#include <errno.h>
#include <string.h>

#include "cli/output.h"
#include "commands.h"

static const struct syntax model_syntax = {
	.usage = "doctor [OPTIONS] [MODEL | -- COMMAND]",
	.about =
		"Checks the kernel, the module, your permissions and each NPU, and says what to do\n"
		"next. The exit status is 1 if a check failed.\n"
		"Give a MODEL that Vela has compiled, or a COMMAND that repeats one job, to test the\n"
		"counters too. That takes at most 30 s, and prints a report that you can send to us.\n",
	.examples = "  ethosu-mon doctor\n"
		    "  ethosu-mon doctor -o report.txt net_vela.tflite\n"
		    "  ethosu-mon doctor -- ./benchmark --runs 500\n",
	.takes = TAKES_DEVICE | TAKES_OUTPUT | TAKES_MODEL | TAKES_DURATION | TAKES_CLOCK,
	.max_operands = 1,
	.command_needs_dashes = true,
};

/* Words after "--" are a COMMAND. Without it, a word is a MODEL. */
static void parse(int argc, char **argv, struct options *options)
{
	struct syntax syntax = model_syntax;

	for (int i = 1; i < argc; i++)
		if (!strcmp(argv[i], "--"))
			syntax.takes |= TAKES_COMMAND;
	options_parse(&syntax, argc, argv, options);
}

/* Returns true if the NPU that a self-check would use can count. */
static bool check_npus(struct doctor *doctor, const struct board *board,
		       const struct options *options)
{
	struct ethosu_mon_error error;
	struct ethosu_mon_npu *npu;
	bool first_works = false;

	for (size_t i = 0; !i || !options->device; i++) {
		int ret = options->device ? ethosu_mon_npu_open(options->device, &npu, &error) :
					    ethosu_mon_npu_open_index(i, &npu, &error);

		if (ret) {
			/* That there is none has usually been explained by now. */
			if (options->device || ret != -ENODEV ||
			    (!i && !doctor->verdicts[VERDICT_FAIL]))
				doctor_say(doctor, VERDICT_FAIL, "PMU", "%s", error.message);
			break;
		}
		if (doctor_check_npu(doctor, board, npu, options) && !i)
			first_works = true;
		ethosu_mon_npu_close(npu);
	}
	return first_works;
}

static void conclude(struct doctor *doctor, const char *when_ready)
{
	unsigned int failures = doctor->verdicts[VERDICT_FAIL];

	fprintf(doctor->out, "\n%u passed, %u warned, %u failed.\n", doctor->verdicts[VERDICT_OK],
		doctor->verdicts[VERDICT_WARN], failures);
	if (failures)
		fputs("Start with the first FAIL, then run this again.\n", doctor->out);
	else
		fprintf(doctor->out, "Ready to measure%s\n", when_ready);
}

/* Returns the exit code of the self-check. */
static int examine(struct doctor *doctor, const struct board *board, const struct options *options)
{
	bool without_module = doctor_lacks_only_module(board);
	bool has_workload = options->model || options->command, can_count = false;
	int ret = 0;

	fprintf(doctor->out, "ethosu-mon %s\n", ethosu_mon_get_version());
	doctor_check_system(doctor, board);
	doctor_check_nodes(doctor, board);
	doctor_check_device_nodes(doctor, board, without_module ? VERDICT_FAIL : VERDICT_WARN);
	if (without_module && !options->device)
		can_count = !doctor->verdicts[VERDICT_FAIL];
	else
		can_count = check_npus(doctor, board, options);

	if (has_workload && can_count && !doctor->is_unusable)
		ret = doctor_self_check(doctor, options);
	else if (has_workload)
		doctor_say(doctor, VERDICT_INFO, "self-check", "not run: nothing can be counted");
	conclude(doctor, has_workload ?
				 ": ethosu-mon stat -- COMMAND" :
				 ". To test the counters: ethosu-mon doctor MODEL, or -- COMMAND");
	return ret;
}

int cmd_doctor(int argc, char **argv)
{
	struct options options = {};
	struct doctor doctor = {};
	struct output output;
	struct board board;
	char *report;
	size_t size;
	int ret;

	parse(argc, argv, &options);
	if (options.num_operands + !!options.model + !!options.command > 1)
		return usage_error("give one MODEL or one COMMAND");
	if (options.num_operands)
		options.model = options.operands[0];

	ret = output_open(&output, options.output);
	if (ret)
		return ret;

	/* Held back, so that a COMMAND's output cannot break up the report. */
	doctor.out = must(open_memstream(&report, &size));
	doctor.goes_to_stdout = output.file == stdout;
	board_find(&board);
	ret = examine(&doctor, &board, &options);
	board_free(&board);
	must_succeed(fclose(doctor.out));

	/* The report matters most when a check has failed. */
	if (!output_begin(&output))
		fwrite(report, 1, size, output.file);
	free(report);
	if ((output_close(&output) || doctor.verdicts[VERDICT_FAIL]) && !ret)
		return EXIT_FAILURE;
	return ret;
}
