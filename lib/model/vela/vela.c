// SPDX-License-Identifier: MIT
#include "vela.h"

#include <math.h>
#include <sys/stat.h>
#include <time.h>

#include "array.h"
#include "error.h"
#include "model/formats/torch_names.h"
#include "vela_build.h"
#include "vela_database.h"

/* Vela writes a model and its summary within this time of each other. */
#define SAME_RUN_S 5

struct side_files {
	struct network *network;
	const char *model_path;
	const struct vela_files *given;
	struct vela_paths paths;
	struct vela_schedule schedule;
	struct ethosu_mon_error cause, *error;
};

/* Turns the fault in @cause into an error if the user named the file, and else into a warning. */
static int settle(struct side_files *files, int ret, bool given, const char *loss)
{
	if (!ret)
		return 0;
	if (given || ret == -ENOMEM)
		return fail(files->error, -ret, "%s", files->cause.message);
	return facts_add_warning(&files->network->facts, files->error, "%s. %s.",
				 files->cause.message, loss);
}

static int read_per_layer(struct side_files *files)
{
	const struct vela_paths *paths = &files->paths;
	int ret;

	if (files->schedule.has_estimates && files->given->per_layer)
		return facts_add_warning(&files->network->facts, files->error,
					 "%s is not read: %s has the names and estimates.",
					 paths->per_layer, paths->database);
	if (files->schedule.has_estimates || !paths->per_layer || !files->schedule.num_parts)
		return 0;
	ret = vela_read_per_layer(files->network, paths->per_layer, &files->schedule,
				  &files->cause);
	return settle(files, ret, files->given->per_layer, "The layers have no names or estimates");
}

static int read_layers(struct side_files *files)
{
	const struct vela_paths *paths = &files->paths;
	int ret = vela_read_database(files->network, paths->database, &files->schedule,
				     &files->cause);

	if (ret) {
		network_clear_layers(files->network);
		return settle(files, ret, files->given->database || files->given->per_layer,
			      "Operations are shown in place of layers");
	}
	ret = read_per_layer(files);
	if (ret || (!paths->graph && !paths->records))
		return ret;
	ret = torch_name_layers(files->network, paths->graph, paths->records, &files->cause);
	return settle(files, ret, false, "The layers have no names from PyTorch");
}

/* A spreadsheet may have rounded each estimate. */
static bool estimates_fit(const struct vela_schedule *schedule, const struct build *build)
{
	return !schedule->total_cycles || !build->has_plan ||
	       fabs(schedule->total_cycles - (double)build->total_cycles) <=
		       (double)schedule->num_estimates + 0.001 * schedule->total_cycles;
}

static bool is_of_same_run(const char *model, const char *summary)
{
	struct stat a, b;

	return model && !stat(model, &a) && !stat(summary, &b) &&
	       fabs(difftime(a.st_mtime, b.st_mtime)) <= SAME_RUN_S;
}

/* Summaries of earlier runs stay behind. Returns how likely it is the right one; 0 for not at all. */
static int rank_summary(struct side_files *files, const char *path, const struct build *summary)
{
	if (!build_fits_summary(&files->network->facts.build, summary)) {
		vela_fail_mismatch(files->network, path, &files->cause);
		return 0;
	}
	return 1 + estimates_fit(&files->schedule, summary) +
	       2 * is_of_same_run(files->model_path, path);
}

static int read_summary(struct side_files *files)
{
	const struct text_list *paths = &files->paths.summaries;
	int best_rank = 0, ties = 0, ret = 0;
	struct build best = { 0 };

	for (size_t i = 0; i < paths->count && ret != -ENOMEM; i++) {
		struct build summary = { 0 };
		int rank;

		ret = build_read_summary(&summary, paths->lines[i], &files->cause);
		rank = ret ? 0 : rank_summary(files, paths->lines[i], &summary);
		ties += rank && rank == best_rank;
		if (rank <= best_rank) {
			build_free(&summary);
			continue;
		}
		build_free(&best);
		best = summary;
		best_rank = rank;
		ties = 0;
	}

	if (ret != -ENOMEM && ties)
		ret = fail(&files->cause, EBADMSG,
			   "%d summaries of Vela fit %s: remove those of earlier runs", ties + 1,
			   files->network->model_name ?: "the model");
	else if (ret != -ENOMEM)
		ret = best_rank ? 0 : -EBADMSG;
	if (!ret)
		build_take_summary(&files->network->facts.build, &best);
	build_free(&best);
	return settle(files, ret, false, "Vela's options are not known");
}

/* Another system configuration often gives the same commands, but other estimates. */
static int check_estimates(struct side_files *files)
{
	struct network *network = files->network;
	const struct build *build = &network->facts.build;
	int ret;

	if (estimates_fit(&files->schedule, build))
		return 0;
	for (size_t i = 0; i < network->num_layers; i++)
		network->layers[i].estimate_cycles = NAN;
	ret = fail(&files->cause, EBADMSG,
		   "The estimates of %s add up to %.0f cycles, but the summary for %s has %.0f: "
		   "use the files of one run of Vela",
		   files->given->per_layer ?: files->paths.database, files->schedule.total_cycles,
		   build->system_config ?: "the model", (double)build->total_cycles);
	return settle(files, ret, files->given->database || files->given->per_layer,
		      "The estimates are left out");
}

static int read_found_files(struct side_files *files)
{
	const struct network *network = files->network;
	const struct model_facts *facts = &network->facts;
	int ret;

	if (!files->paths.database && files->paths.per_layer && files->given->per_layer)
		return fail(
			files->error, EINVAL,
			"--per-layer needs --debug-db: only the database ties layers to commands");
	ret = files->paths.database && network->num_streams ? read_layers(files) : 0;
	if (ret)
		return ret;

	/* ExecuTorch's summary is of one stream, and a recording may have its own. */
	if (files->paths.summaries.count && network->model_name && !facts->build.has_plan &&
	    (facts->kind != MODEL_EXECUTORCH || network->num_streams == 1))
		ret = read_summary(files);
	return ret ? ret : check_estimates(files);
}

int vela_read_files(struct network *network, const char *model_path, const struct vela_files *files,
		    struct ethosu_mon_error *error)
{
	struct side_files found = { .network = network,
				    .model_path = model_path,
				    .given = files,
				    .error = error };
	int ret;

	if (network->facts.kind == MODEL_PLAIN && (files->database || files->per_layer) &&
	    !files->ignore)
		return fail(
			error, EINVAL,
			"Vela has not compiled %s, so its files do not apply: give the _vela.tflite file",
			network->model_name);
	if (network->facts.kind == MODEL_PLAIN)
		return 0;

	ret = vela_find_paths(&found.paths, model_path, files) ? fail_memory(error) :
								 read_found_files(&found);
	vela_schedule_free(&found.schedule);
	vela_paths_free(&found.paths);
	return ret;
}

int vela_check_target(const struct ethosu_mon_model *model, const char *path, const char *product,
		      unsigned int macs_per_cycle, struct ethosu_mon_error *error)
{
	unsigned int target_macs;
	const char *target;

	if (!model)
		return 0;
	target = ethosu_mon_model_get_product(model);
	target_macs = ethosu_mon_model_get_macs_per_cycle(model);

	/* Under NXP's firmware the size is not known until the NPU has run. */
	if (!strcmp(target, product) && (!macs_per_cycle || target_macs == macs_per_cycle))
		return 0;
	return fail(error, ENOEXEC,
		    "%s is for an ethos-%s-%u, but the NPU is an ethos-%s-%u: compile it with "
		    "--accelerator-config ethos-%s-%u",
		    path, target, target_macs, product, macs_per_cycle ?: target_macs, product,
		    macs_per_cycle ?: target_macs);
}
