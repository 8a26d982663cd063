// SPDX-License-Identifier: MIT
/* An ordinary TensorFlow Lite application. It knows nothing of ethosu-mon. */
#include <dlfcn.h>
#include <err.h>
#include <getopt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tensorflow/lite/c/c_api.h>
#include <tensorflow/lite/delegates/external/external_delegate.h>

#include "common/npu_arguments.h"
#include "common/timing.h"

static const char usage[] =
	"Usage: tflite-run [OPTION...] MODEL...\n"
	"Runs plain models in turn, on inputs of zeroes, with TensorFlow Lite and Mesa's delegate.\n"
	"\n"
	"  -n, --count N    frames of each model (default 1)\n"
	"  --gap TIME       pause between frames\n"
	"  --threads        run each model in a thread of its own\n"
	"  --static         use a runtime whose calls no other library can take over\n"
	"  --delegate FILE  use this delegate, not Mesa's\n"
	"  --latency        print the median and mean time of a frame, for each model\n"
	"  --verbose        set TEFLON_DEBUG=verbose: Mesa lists the operators that it takes\n";

/* clang-format off */
#define FUNCTIONS(each) \
	each(ExternalDelegateOptionsDefault) \
	each(ExternalDelegateCreate) \
	each(ExternalDelegateDelete) \
	each(ModelCreateFromFile) \
	each(ModelDelete) \
	each(InterpreterOptionsAddDelegate) \
	each(InterpreterOptionsCreate) \
	each(InterpreterOptionsDelete) \
	each(InterpreterCreate) \
	each(InterpreterGetInputTensorCount) \
	each(InterpreterGetInputTensor) \
	each(InterpreterAllocateTensors) \
	each(InterpreterInvoke) \
	each(InterpreterDelete) \
	each(TensorData) \
	each(TensorByteSize)
/* clang-format on */

#define DECLARE(name) __typeof__(TfLite##name) *(name);

static struct {
	FUNCTIONS(DECLARE)
} tflite;

static struct {
	uint64_t count;
	uint64_t gap_ns;
	const char *delegate;
	bool threads;
	bool static_runtime;
	bool latency;
} options = { .count = 1, .delegate = "libteflon.so" };

struct model {
	TfLiteDelegate *delegate;
	TfLiteInterpreter *interpreter;
	pthread_t thread;
	uint64_t *times_ns;
};

static void parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "count", required_argument, NULL, 'n' },
		{ "gap", required_argument, NULL, 'g' },
		{ "threads", no_argument, NULL, 't' },
		{ "static", no_argument, NULL, 's' },
		{ "delegate", required_argument, NULL, 'd' },
		{ "latency", no_argument, NULL, 'l' },
		{ "verbose", no_argument, NULL, 'v' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int option;

	while ((option = getopt_long(argc, argv, "n:h", known, NULL)) != -1) {
		switch (option) {
		case 'n':
			options.count = npu_number_argument(optarg, UINT32_MAX);
			break;
		case 'g':
			options.gap_ns = npu_time_argument(optarg);
			break;
		case 't':
			options.threads = true;
			break;
		case 's':
			options.static_runtime = true;
			break;
		case 'd':
			options.delegate = optarg;
			break;
		case 'l':
			options.latency = true;
			break;
		case 'v':
			setenv("TEFLON_DEBUG", "verbose", 1);
			break;
		default:
			fputs(usage, option == 'h' ? stdout : stderr);
			exit(option == 'h' ? EXIT_SUCCESS : NPU_EXIT_USAGE);
		}
	}
	if (optind == argc)
		errx(NPU_EXIT_USAGE, "name a model; see --help");
}

static void *found(void *result)
{
	if (!result)
		errx(EXIT_FAILURE, "%s", dlerror());
	return result;
}

static void load_runtime(void)
{
	void *scope = RTLD_DEFAULT;

	if (options.static_runtime)
		scope = found(dlopen("libtflite-static.so", RTLD_NOW | RTLD_LOCAL));
	else
		found(dlopen("libtensorflow-lite.so", RTLD_NOW | RTLD_GLOBAL));
#define FIND(name) tflite.name = found(dlsym(scope, "TfLite" #name));
	FUNCTIONS(FIND)
}

static TfLiteInterpreter *create_interpreter(const char *path, TfLiteDelegate *delegate)
{
	TfLiteInterpreterOptions *settings = tflite.InterpreterOptionsCreate();
	TfLiteModel *file = tflite.ModelCreateFromFile(path);
	TfLiteInterpreter *interpreter;

	if (!file)
		errx(EXIT_FAILURE, "cannot load %s", path);
	tflite.InterpreterOptionsAddDelegate(settings, delegate);
	interpreter = tflite.InterpreterCreate(file, settings);
	if (!interpreter || tflite.InterpreterAllocateTensors(interpreter) != kTfLiteOk)
		errx(EXIT_FAILURE, "cannot prepare %s", path);
	tflite.InterpreterOptionsDelete(settings);
	tflite.ModelDelete(file);

	for (int i = 0; i < tflite.InterpreterGetInputTensorCount(interpreter); i++) {
		TfLiteTensor *input = tflite.InterpreterGetInputTensor(interpreter, i);

		memset(tflite.TensorData(input), 0, tflite.TensorByteSize(input));
	}
	return interpreter;
}

static void open_model(struct model *model, const char *path)
{
	TfLiteExternalDelegateOptions settings =
		tflite.ExternalDelegateOptionsDefault(options.delegate);

	model->delegate = tflite.ExternalDelegateCreate(&settings);
	if (!model->delegate)
		errx(EXIT_FAILURE, "%s did not start. Mesa's needs the driver accel/ethosu",
		     options.delegate);
	model->interpreter = create_interpreter(path, model->delegate);
	model->times_ns = calloc(options.latency ? options.count + 1 : 1, sizeof(uint64_t));
	if (!model->times_ns)
		err(EXIT_FAILURE, "cannot keep so many latencies");
}

static void close_model(struct model *model)
{
	if (options.latency)
		timing_print_latency(model->times_ns, options.count);
	free(model->times_ns);
	tflite.InterpreterDelete(model->interpreter);
	tflite.ExternalDelegateDelete(model->delegate);
}

static void run_in_turn(struct model *models, size_t count)
{
	for (uint64_t frame = 0; frame < options.count; frame++) {
		timing_pause(frame ? options.gap_ns : 0);
		for (struct model *model = models; model < models + count; model++) {
			uint64_t start_ns = timing_now_ns();

			if (tflite.InterpreterInvoke(model->interpreter) != kTfLiteOk)
				errx(EXIT_FAILURE, "a frame failed");
			model->times_ns[options.latency ? frame : 0] = timing_now_ns() - start_ns;
		}
	}
}

static void *run_alone(void *model)
{
	run_in_turn(model, 1);
	return NULL;
}

static void run_in_threads(struct model *models, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (pthread_create(&models[i].thread, NULL, run_alone, &models[i]))
			errx(EXIT_FAILURE, "cannot start a thread");
	for (size_t i = 0; i < count; i++)
		pthread_join(models[i].thread, NULL);
}

int main(int argc, char **argv)
{
	struct model models[argc];
	size_t count;

	parse_options(argc, argv);
	count = argc - optind;
	load_runtime();
	for (size_t i = 0; i < count; i++)
		open_model(&models[i], argv[optind + i]);
	if (options.threads)
		run_in_threads(models, count);
	else
		run_in_turn(models, count);
	for (size_t i = 0; i < count; i++)
		close_model(&models[i]);
	return EXIT_SUCCESS;
}
