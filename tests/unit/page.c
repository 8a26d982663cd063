// SPDX-License-Identifier: MIT
/* Makes the recordings for tests/browser/pages.sh, and then runs that from the top folder. */
// needs: browser
// tier: extra
#include <sys/wait.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "common/application.h"
#include "common/model_files.h"
#include "common/simulation.h"
#include "layers/bound/roles.h"
#include "model/load.h"

#define SCRIPT "tests/browser/pages.sh"
#define MARKUP "</title></script><img src=x onerror=\"document.title='hit'\">"
/* At this many cycles, the demo network has over 1,000 operations. */
#define THOUSAND_LAYERS 12500000

static void save(const char *name, const struct application *application)
{
	fclose(record_application(application, must(fopen(scratch_path(name), "w+"))));
}

static void save_small(struct application application)
{
	struct network classifier = { 0 }, detector = { 0 };

	add_demo_stream(&classifier, 50000);
	add_demo_stream(&classifier, 200000);
	name_operations(&classifier, "classifier.tflite", "model/block_");
	must_succeed(layer_set_text(&classifier.layers[2].name, MARKUP));
	must_succeed(
		facts_add_cpu_operator(&classifier.facts,
				       &(struct cpu_operator){ "ARG_MAX", MARKUP, .jobs_before = 1,
							       .reason = CPU_REASON_FLOAT },
				       NULL));
	classifier.num_cpu_operators = 1;
	classifier.layers[0].estimate_cycles = 1e6;
	make_detector(&detector);

	application.models[0] = (struct app_model){ &classifier, .queued_ns = 8000, .cpu_ns = 60000,
						    .stall_every = 40, .stall_ns = 200000 };
	application.models[1].network = &detector;
	save("small.data", &application);
	application.models[0].slowdown = 0.3;
	save("slower.data", &application);
	network_free(&classifier);
	network_free(&detector);
}

static void save_large(struct application application)
{
	struct network network = { 0 };

	add_demo_stream(&network, THOUSAND_LAYERS);
	name_operations(&network, "large.tflite", "model/block_");
	application.models[0] = (struct app_model){ &network, .frames = 40 };
	save("large.data", &application);
	network_free(&network);
}

static void save_real(struct application application)
{
	struct network network = { 0 };

	if (!getenv("MODELS_DIR"))
		return;
	must_succeed(network_load(&network,
				  real_path("options/size/mobilenet_v1_0.25_128_quant_vela.tflite"),
				  &(struct vela_files){ 0 }, NULL, NULL));
	application.models[0] = (struct app_model){ &network, .frames = 400, .traffic = 7 };
	save("real.data", &application);
	network_free(&network);
}

int main(void)
{
	char *events = must(role_events_from("u65", ROLE_ACTIVE));
	int status = 1;
	pid_t child;

	save_small((struct application){ .events = events });
	save_large((struct application){ .events = events });
	save_real((struct application){ .events = events });
	free(events);

	child = fork();
	if (!child) {
		execl(SCRIPT, SCRIPT, scratch_path(""), NULL);
		perror(SCRIPT);
		_exit(1);
	}
	if (child > 0)
		waitpid(child, &status, 0);
	remove_scratch();
	return status != 0;
}
