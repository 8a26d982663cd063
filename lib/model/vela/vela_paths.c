// SPDX-License-Identifier: MIT
#include "vela_paths.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "array.h"

#define MAX_SUMMARIES 64

/* The length of @path without @suffix, or 0 if it ends otherwise. */
static int stem_length(const char *path, const char *suffix)
{
	size_t length = path ? strlen(path) : 0, cut = strlen(suffix);

	return length > cut && !strcasecmp(path + length - cut, suffix) ? (int)(length - cut) : 0;
}

static int model_stem_length(const char *path)
{
	return stem_length(path, "_vela.tflite")    ?:
		       stem_length(path, ".tflite") ?:
						      stem_length(path, ".pte");
}

static bool is_folder(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

/* A pipe might never answer. Root reads no file that a third user has put beside @named. */
static bool is_usable(const char *found, const char *named)
{
	struct stat link, file, owner;

	if (lstat(found, &link) || stat(found, &file) || !S_ISREG(file.st_mode))
		return false;
	if (geteuid() != 0)
		return true;
	if (stat(named, &owner))
		owner.st_uid = 0;
	return (!link.st_uid || link.st_uid == owner.st_uid) &&
	       (!file.st_uid || file.st_uid == owner.st_uid);
}

/* Unless @found is set: the start of @path and then @suffix. */
static int try_path(char **found, const char *path, int length, const char *suffix)
{
	if (*found || !length)
		return 0;
	*found = text_format("%.*s%s", length, path, suffix);
	if (!*found)
		return -ENOMEM;
	if (!is_usable(*found, path)) {
		free(*found);
		*found = NULL;
	}
	return 0;
}

static int try_beside_model(char **found, const char *model, const char *suffix)
{
	if (try_path(found, model, model_stem_length(model), suffix))
		return -ENOMEM;
	return try_path(found, model, stem_length(model, ".tflite"), suffix);
}

static int find_summaries(struct text_list *found, const char *path, int length)
{
	int folder_length = length ? (int)(basename(path) - path) : 0;
	char *folder, *prefix;
	struct dirent *entry;
	DIR *listing;
	int ret = 0;

	if (found->count || length <= folder_length)
		return 0;
	folder = text_format("%.*s.", folder_length, path);
	prefix = text_format("%.*s_summary_", length - folder_length, path + folder_length);
	listing = folder && prefix ? opendir(folder) : NULL;
	if (!listing && errno == ENOMEM)
		ret = -ENOMEM;

	while (listing && !ret && found->count < MAX_SUMMARIES && (entry = readdir(listing))) {
		char *summary;

		if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0 ||
		    !stem_length(entry->d_name, ".csv"))
			continue;
		summary = text_format("%.*s%s", folder_length, path, entry->d_name);
		if (!summary || (is_usable(summary, path) && text_list_add(found, "%s", summary)))
			ret = -ENOMEM;
		free(summary);
	}
	if (listing)
		closedir(listing);
	free(folder);
	free(prefix);
	return ret;
}

static int find_database(struct vela_paths *paths, const char *model, const char *given)
{
	if (!given)
		return try_beside_model(&paths->database, model, "_debug.xml");
	paths->database = text_format("%s%s", given,
				      is_folder(given) ? "/output/out_debug.xml" : "");
	return paths->database ? 0 : -ENOMEM;
}

static int find_per_layer(struct vela_paths *paths, const char *model, const char *given)
{
	if (given) {
		paths->per_layer = strdup(given);
		return paths->per_layer ? 0 : -ENOMEM;
	}
	if (try_path(&paths->per_layer, paths->database, stem_length(paths->database, "_debug.xml"),
		     "_per-layer.csv"))
		return -ENOMEM;
	return try_beside_model(&paths->per_layer, model, "_per-layer.csv");
}

/* ExecuTorch has Vela write into a folder below its own files. */
static int find_torch_files(struct vela_paths *paths)
{
	const char *database = paths->database;
	int length;

	if (!database || strcmp(basename(database), "out_debug.xml") != 0)
		return 0;
	length = (int)(basename(database) - database);
	if (!length) {
		database = "./";
		length = 2;
	}
	if (try_path(&paths->graph, database, length, "../out.tosa"))
		return -ENOMEM;
	return try_path(&paths->records, database, length, "../debug.json");
}

int vela_find_paths(struct vela_paths *paths, const char *model_path,
		    const struct vela_files *files)
{
	*paths = (struct vela_paths){ 0 };
	if (find_summaries(&paths->summaries, model_path, model_stem_length(model_path)))
		return -ENOMEM;
	if (files->ignore)
		return 0;
	if (find_database(paths, model_path, files->database) ||
	    find_per_layer(paths, model_path, files->per_layer) || find_torch_files(paths))
		return -ENOMEM;
	return find_summaries(&paths->summaries, paths->database,
			      stem_length(paths->database, "_debug.xml"));
}

void vela_paths_free(struct vela_paths *paths)
{
	free(paths->database);
	free(paths->per_layer);
	free(paths->graph);
	free(paths->records);
	text_list_free(&paths->summaries);
}
