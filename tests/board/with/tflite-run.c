// SPDX-License-Identifier: MIT
/* An ordinary TensorFlow Lite application. It knows nothing of ethosu-mon. */
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tensorflow/lite/c/c_api.h>
#include <tensorflow/lite/delegates/external/external_delegate.h>

#include "common/npu_arguments.h"
#include "common/timing.h"

static const char usage[] =
	"Usage: tflite-run [OPTION...] MODEL\n"
	"Runs a plain model, on inputs of zeroes, with TensorFlow Lite and Mesa's delegate.\n"
	"\n"
	"  -n, --count N  frames (default 1)\n"
	"  --gap TIME     pause between frames\n"
	"  --latency      print the median and mean time of a frame\n"
	"  --verbose      set TEFLON_DEBUG=verbose: Mesa lists the operators that it takes\n";

struct options {
	const char *model;
	uint64_t count;
	uint64_t gap_ns;
	bool latency;
};

static void parse_options(int argc, char **argv, struct options *options)
{
	static const struct option known[] = {
		{ "count", required_argument, NULL, 'n' }, { "gap", required_argument, NULL, 'g' },
		{ "latency", no_argument, NULL, 'l' },	   { "verbose", no_argument, NULL, 'v' },
		{ "help", no_argument, NULL, 'h' },	   { 0 },
	};
	int option;

	while ((option = getopt_long(argc, argv, "n:h", known, NULL)) != -1) {
		switch (option) {
		case 'n':
			options->count = npu_number_argument(optarg, UINT32_MAX);
			break;
		case 'g':
			options->gap_ns = npu_time_argument(optarg);
			break;
		case 'l':
			options->latency = true;
			break;
		case 'v':
			setenv("TEFLON_DEBUG", "verbose", 1);
			break;
		default:
			fputs(usage, option == 'h' ? stdout : stderr);
			exit(option == 'h' ? EXIT_SUCCESS : NPU_EXIT_USAGE);
		}
	}
	if (optind != argc - 1)
		errx(NPU_EXIT_USAGE, "name one model; see --help");
	options->model = argv[optind];
}

static TfLiteInterpreter *create_interpreter(const char *path, TfLiteDelegate *delegate)
{
	TfLiteInterpreterOptions *options = TfLiteInterpreterOptionsCreate();
	TfLiteModel *model = TfLiteModelCreateFromFile(path);
	TfLiteInterpreter *interpreter;

	if (!model)
		errx(EXIT_FAILURE, "cannot load %s", path);
	TfLiteInterpreterOptionsAddDelegate(options, delegate);
	interpreter = TfLiteInterpreterCreate(model, options);
	if (!interpreter || TfLiteInterpreterAllocateTensors(interpreter) != kTfLiteOk)
		errx(EXIT_FAILURE, "cannot prepare %s", path);
	TfLiteInterpreterOptionsDelete(options);
	TfLiteModelDelete(model);

	for (int i = 0; i < TfLiteInterpreterGetInputTensorCount(interpreter); i++) {
		TfLiteTensor *input = TfLiteInterpreterGetInputTensor(interpreter, i);

		memset(TfLiteTensorData(input), 0, TfLiteTensorByteSize(input));
	}
	return interpreter;
}

static uint64_t run_frame(TfLiteInterpreter *interpreter)
{
	uint64_t start_ns = timing_now_ns();

	if (TfLiteInterpreterInvoke(interpreter) != kTfLiteOk)
		errx(EXIT_FAILURE, "a frame failed");
	return timing_now_ns() - start_ns;
}

static void run_frames(TfLiteInterpreter *interpreter, const struct options *options)
{
	uint64_t *times_ns = calloc(options->latency ? options->count + 1 : 1, sizeof(*times_ns));

	if (!times_ns)
		err(EXIT_FAILURE, "cannot keep so many latencies");
	for (uint64_t i = 0; i < options->count; i++) {
		timing_pause(i ? options->gap_ns : 0);
		times_ns[options->latency ? i : 0] = run_frame(interpreter);
	}
	if (options->latency)
		timing_print_latency(times_ns, options->count);
	free(times_ns);
}

int main(int argc, char **argv)
{
	TfLiteExternalDelegateOptions teflon = TfLiteExternalDelegateOptionsDefault("libteflon.so");
	struct options options = { .count = 1 };
	TfLiteInterpreter *interpreter;
	TfLiteDelegate *delegate;

	parse_options(argc, argv, &options);
	delegate = TfLiteExternalDelegateCreate(&teflon);
	if (!delegate)
		errx(EXIT_FAILURE,
		     "Mesa's delegate did not start: it needs the driver accel/ethosu");
	interpreter = create_interpreter(options.model, delegate);
	run_frames(interpreter, &options);
	TfLiteInterpreterDelete(interpreter);
	TfLiteExternalDelegateDelete(delegate);
	return EXIT_SUCCESS;
}
