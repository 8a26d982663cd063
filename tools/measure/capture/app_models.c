// SPDX-License-Identifier: MIT
#include "app_models.h"

#include "cli/alloc.h"
#include "preload/protocol.h"
#include "proc.h"

/* In place of a model's number. */
#define TRY_LATER (-2)

void app_models_add_given(struct app_models *models, const char *path)
{
	models->known[models->num_known++].given_path = path;
}

static size_t count_openings(const struct app_models *models)
{
	return MIN(models->num_openings, MAX_OPENINGS);
}

static bool is_same_file(const struct model_file *a, const struct model_file *b)
{
	return a->stamp == b->stamp && a->user.uid == b->user.uid && !strcmp(a->path, b->path);
}

static struct model_file copy_of(const struct model_file *file)
{
	struct model_file copy = *file;

	copy.path = must(strdup(file->path));
	return copy;
}

void app_models_opened(struct app_models *models, const struct model_file *file, uint64_t time_ns,
		       uint64_t family)
{
	struct opening *oldest = &models->openings[models->num_openings % MAX_OPENINGS];
	struct model_file copy;

	for (size_t i = 0; i < count_openings(models); i++) {
		const struct model_file *earlier = &models->openings[i].file;

		if (earlier->pid == file->pid && is_same_file(earlier, file))
			return;
	}
	copy = copy_of(file);
	free(oldest->file.path);
	models->num_waiting += !oldest->waiting;
	models->num_openings++;
	*oldest = (struct opening){ copy, true, time_ns, family };
}

static void find_mapped(struct app_models *models, pid_t pid, uint64_t time_ns)
{
	struct model_file file = { .pid = pid };
	FILE *maps = proc_open_maps(pid, &file.user);
	char *line = NULL;
	size_t room = 0;

	if (!maps)
		return;
	/* "ADDRESSES MODE OFFSET DEVICE INODE PATH" */
	while (getline(&line, &room, maps) > 0) {
		int inode_at = 0;

		line[strcspn(line, "\n")] = '\0';
		file.path = strchr(line, '/');
		if (!file.path || !is_model_name(file.path) ||
		    sscanf(line, "%*s %*s %*s %*s %n", &inode_at) < 0)
			continue;
		file.stamp = strtoull(line + inode_at, NULL, 10);
		app_models_opened(models, &file, time_ns, 0);
	}
	free(line);
	fclose(maps);
}

void app_models_look_at(struct app_models *models, pid_t pid, uint64_t time_ns)
{
	for (size_t i = 0; i < MIN(models->num_seen, MAX_OPENINGS); i++)
		if (models->seen[i] == pid)
			return;
	models->seen[models->num_seen++ % MAX_OPENINGS] = pid;

	for (size_t i = 0; i < count_openings(models); i++)
		if (models->openings[i].file.pid == pid)
			return;
	find_mapped(models, pid, time_ns);
}

void app_models_inherit(struct app_models *models, pid_t pid, uint64_t family)
{
	for (size_t i = 0; i < count_openings(models); i++) {
		struct opening opening = models->openings[i];

		if (!family || opening.family != family)
			continue;
		opening.file.pid = pid;
		app_models_opened(models, &opening.file, opening.time_ns, 0);
	}
}

/* Returns its number, or -1. */
static int find_copy(struct app_models *models, uint64_t content_id)
{
	for (size_t i = 0; i < models->num_known; i++) {
		struct known_model *model = &models->known[i];

		if (model->given_path)
			model->content_id = model_content_id(model->given_path);
		model->given_path = NULL;
		if (model->content_id == content_id)
			return (int)i;
	}
	return -1;
}

static int load(struct app_models *models, const struct consumer *consumer,
		const struct model_file *file)
{
	struct network *network = must_new(1, sizeof(*network));
	struct ethosu_mon_error error;
	uint64_t content_id;
	int number = -1;

	if (model_load_as_user(file, &models->files, models->product, network, &content_id,
			       &error)) {
		app_warn(consumer, "model", "a model of process %d gives no names: %s", file->pid,
			 error.message);
	} else if ((number = find_copy(models, content_id)) < 0) {
		models->known[models->num_known] = (struct known_model){ content_id, NULL,
									 network };
		app_put_network(consumer, RECORD_MODEL, network);
		return (int)models->num_known++;
	}
	network_free(network);
	free(network);
	return number;
}

/* Otherwise, other users could hold up the measurement with one slow file after another. */
static bool has_time_for_strangers(struct app_models *models, const struct consumer *consumer,
				   uint64_t now_ns)
{
	if (now_ns - models->minute_start_ns >= 60 * NS_PER_S) {
		models->minute_start_ns = now_ns;
		models->strangers_ns = 0;
		models->warned_slow = false;
	}
	if (models->strangers_ns < SHORT_LOAD_NS)
		return true;
	if (!models->warned_slow)
		app_warn(
			consumer, "model",
			"other users' models took too long to read, so the rest wait for a minute");
	models->warned_slow = true;
	return false;
}

static int find_or_load(struct app_models *models, const struct consumer *consumer,
			const struct model_file *file)
{
	bool is_stranger = user_is_stranger(file->user.uid);
	uint64_t start_ns = monotonic_ns();
	int number;

	for (size_t i = 0; i < models->num_tried; i++)
		if (is_same_file(&models->tried[i].file, file))
			return models->tried[i].number;
	if (models->num_known == MAX_APP_MODELS || models->num_tried == MAX_MODEL_FILES) {
		if (!models->warned_full)
			app_warn(consumer, "model",
				 "only the first %d models or %d files give names", MAX_APP_MODELS,
				 MAX_MODEL_FILES);
		models->warned_full = true;
		return -1;
	}
	if (is_stranger && !has_time_for_strangers(models, consumer, start_ns))
		return TRY_LATER;

	number = load(models, consumer, file);
	if (is_stranger)
		models->strangers_ns += monotonic_ns() - start_ns;
	must_make_room(models->tried, models->num_tried);
	models->tried[models->num_tried++] = (struct tried_file){ copy_of(file), number };
	return number;
}

void app_models_use(struct app_models *models, const struct consumer *consumer, pid_t pid)
{
	for (size_t i = models->num_openings - count_openings(models);
	     i < models->num_openings && models->num_waiting; i++) {
		struct opening *opening = &models->openings[i % MAX_OPENINGS];
		int number;

		if (!opening->waiting || (pid && opening->file.pid != pid))
			continue;
		number = find_or_load(models, consumer, &opening->file);
		if (number == TRY_LATER)
			continue;
		opening->waiting = false;
		models->num_waiting--;
		if (number >= 0)
			app_put_event(consumer, &(struct app_event){ .type = APP_MODEL_USE,
								     .pid = opening->file.pid,
								     .time_ns = opening->time_ns,
								     .id = number });
	}
}

void app_models_free(struct app_models *models)
{
	for (size_t i = 0; i < models->num_known; i++) {
		if (models->known[i].network)
			network_free(models->known[i].network);
		free(models->known[i].network);
	}
	for (size_t i = 0; i < models->num_tried; i++)
		free(models->tried[i].file.path);
	free(models->tried);
	for (size_t i = 0; i < count_openings(models); i++)
		free(models->openings[i].file.path);
}
