// SPDX-License-Identifier: MIT
#include "rewrite.h"

#include "output.h"

bool can_rewrite(const char *path)
{
	return output_is_file(path);
}

int rewrite(const char *path, results_writer *write, const struct results *results)
{
	struct output output;
	int ret = output_open(&output, path);

	if (!ret && write) {
		ret = output_begin(&output);
		write(output.file, results);
	}
	return output_finish(&output, ret);
}
