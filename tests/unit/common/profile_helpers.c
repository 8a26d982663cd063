// SPDX-License-Identifier: MIT
#include "profile_helpers.h"

#include "cli/alloc.h"
#include "common/demo_network.h"

const char *read_quietly(struct profile *profile, FILE *file, const struct profile_inputs *inputs)
{
	static struct ethosu_mon_error error;

	strcpy(error.message, "it failed with no message");
	if (profile_read(profile, file, "test.data", inputs ?: &(struct profile_inputs){ 0 },
			 &error))
		return error.message;
	return "";
}

const char *profile_simulation(struct profile *profile, const struct simulation *simulation)
{
	return read_quietly(profile, simulate(simulation), NULL);
}

bool has_note(const struct profile *profile, const char *part)
{
	for (size_t i = 0; i < profile->note_list.count; i++)
		if (strstr(profile->note_list.items[i].text, part))
			return true;
	return false;
}

FILE *file_of(const void *data, size_t size)
{
	FILE *file = must(tmpfile());

	if (fwrite(data, 1, size, file) != size || fseek(file, 0, SEEK_SET))
		abort();
	return file;
}

const char *demo_model_path(const char *product, uint64_t cycles)
{
	static char path[32];
	static FILE *file;
	size_t size;
	void *data = must(demo_network_build(product, 256, cycles, &size));

	if (file)
		fclose(file);
	file = file_of(data, size);
	free(data);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(file));
	return path;
}
