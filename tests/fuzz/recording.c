// SPDX-License-Identifier: MIT
/* A recording or a QREAD log, through to every output. The model is for the log. */
#include <string.h>

#include "cli/alloc.h"
#include "diff/diff_result.h"
#include "fuzz.h"
#include "tables/view.h"

/* Otherwise nearly every change would stop at a checksum. */
static void repair_chunks(uint8_t *file, size_t size)
{
	size_t offset = RECORDING_HEADER_SIZE;
	uint32_t header[3];

	while (offset + sizeof(header) <= size) {
		size_t length;

		memcpy(header, file + offset, sizeof(header));
		length = le32toh(header[0]);
		if (length > size - offset - sizeof(header))
			return;
		header[1] = ~header[0];
		header[2] = htole32(chunk_checksum(file + offset + sizeof(header), length));
		memcpy(file + offset, header, sizeof(header));
		offset += sizeof(header) + length;
	}
}

static void write_all_formats(struct profile *profile)
{
	struct diff diff = { .limits = NO_GATE_LIMITS };
	struct output output = { .file = must(fopen("/dev/null", "we")), .begun = true };

	for (size_t format = 0; format < view_format_table.count; format++)
		view_show(&(struct view){ .operations = true, .top = 4 }, profile, format, &output);
	if (!compare_recordings(&diff.list, profile, profile, NULL))
		write_diff(output.file, &diff, RESULT_TEXT);
	comparison_list_free(&diff.list);
	fclose(output.file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct profile_inputs inputs = { 0 };
	struct profile profile = { 0 };
	uint8_t *file;

	if (!size)
		return 0;
	file = memcpy(must(malloc(size)), data, size);
	if (*file == (uint8_t)RECORDING_MAGIC[0])
		repair_chunks(file, size);
	else
		inputs.model = getenv("FUZZ_MODEL");
	if (!profile_read(&profile, must(fmemopen(file, size, "r")), "fuzz", &inputs, NULL))
		write_all_formats(&profile);
	profile_free(&profile);
	free(file);
	return 0;
}
