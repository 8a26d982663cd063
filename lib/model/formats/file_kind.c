// SPDX-License-Identifier: MIT
#include "file_kind.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

#define ANYWHERE (-1)
#define MARK(offset, text) { offset, text, sizeof(text) - 1 }

struct mark {
	int offset;
	const char *bytes;
	size_t size;
};

#define RAW_OUTPUT \
	"Vela's raw output (.npz): use the .pte file, or run Vela with --output-format tflite"
#define PAYLOAD "the NPU's part of a model alone: use the .tflite or .pte file"
#define UTF16_TEXT "text in UTF-16: save it as UTF-8"

/* The first row whose marks are all present applies. */
static const struct kind {
	struct mark marks[2];
	const char *phrase;
	bool of_a_model;
} kinds[] = {
	{ { MARK(4, "TFL3") }, "a TensorFlow Lite model", true },
	{ { MARK(4, "ET12") }, "an ExecuTorch model", true },
	{ { MARK(4, "BP08") }, "an ExecuTorch model", true },
	{ { MARK(4, "FT01") }, "ExecuTorch's tensor data (.ptd): use the .pte file", true },
	{ { MARK(4, "TOSA") }, "a TOSA graph, which is an input of Vela", true },
	{ { MARK(0, "COP1") }, PAYLOAD, true },
	{ { MARK(0, "COP2") }, PAYLOAD, true },
	{ { MARK(0, "\211ETHOSU\n") }, "a recording of ethosu-mon", false },
	{ { MARK(0, "PERFILE2") }, "a recording of perf: use perf report", false },
	{ { MARK(0, "\x1f\x8b") }, "compressed with gzip: unpack it first", false },
	{ { MARK(0, "\xfd"
		    "7zXZ") },
	  "compressed with xz: unpack it first",
	  false },
	{ { MARK(0, "\x28\xb5\x2f\xfd") }, "compressed with zstd: unpack it first", false },
	{ { MARK(0, "BZh"), MARK(4, "1AY&SY") }, "compressed with bzip2: unpack it first", false },
	{ { MARK(257, "ustar") }, "a tar archive: unpack it first", false },
	{ { MARK(0, "PK\3\4"), MARK(30, "cmd_data.npy") }, RAW_OUTPUT, true },
	{ { MARK(0, "PK\3\4"), MARK(ANYWHERE, ".npy") },
	  "an archive of NumPy arrays (.npz)",
	  true },
	{ { MARK(0, "PK\3\4"), MARK(ANYWHERE, "[Content_Types].xml") },
	  "a spreadsheet or another office document: save a table as CSV",
	  false },
	{ { MARK(0, "PK\3\4") }, "a ZIP archive", false },
	{ { MARK(0, "\177ELF") }, "a program or a library", false },
	{ { MARK(0, "\211HDF") },
	  "an HDF5 file, such as a Keras model: convert it to .tflite first",
	  true },
	{ { MARK(0, "\xff\xfe") }, UTF16_TEXT, false },
	{ { MARK(0, "\xfe\xff") }, UTF16_TEXT, false },
	{ { MARK(0, "version https://git-lfs") }, "a Git LFS pointer: run git lfs pull", false },
	{ { MARK(ANYWHERE, "<debug") }, "Vela's debug database", true },
	{ { MARK(ANYWHERE, "accelerator_configuration") }, "Vela's summary", true },
	{ { MARK(ANYWHERE, "NNG Operator") }, "Vela's per-layer table", true },
	{ { MARK(ANYWHERE, "NNG_operator") }, "Vela's per-layer table", true },
	{ { MARK(ANYWHERE, "\"aten_info\"") }, "ExecuTorch's debug.json", true },
	{ { MARK(ANYWHERE, "<html") }, "a web page", false },
};

static bool has_mark(const char *start, size_t size, const struct mark *mark)
{
	if (!mark->size)
		return true;
	if (mark->offset != ANYWHERE)
		return mark->offset + mark->size <= size &&
		       !memcmp(start + mark->offset, mark->bytes, mark->size);

	/* These marks are text, whose case a spreadsheet's user may have changed. */
	for (size_t at = 0; at + mark->size <= size; at++)
		if (!strncasecmp(start + at, mark->bytes, mark->size))
			return true;
	return false;
}

/* Tools such as xxd -i write many bytes in a row, each as 0x1c and a comma. */
static bool is_c_array(const char *text, size_t size)
{
	size_t numbers = 0;

	for (size_t i = 0; i + 4 < size; i++)
		numbers += text[i] == '0' && text[i + 1] == 'x' &&
			   isxdigit((unsigned char)text[i + 2]) &&
			   (text[i + 3] == ',' || text[i + 4] == ',');
	return numbers >= 8 && memchr(text, '{', size) && !memchr(text, '\0', size);
}

static const struct kind *find_kind(const void *start, size_t size)
{
	for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++)
		if (has_mark(start, size, &kinds[i].marks[0]) &&
		    has_mark(start, size, &kinds[i].marks[1]))
			return &kinds[i];
	return NULL;
}

const char *ethosu_file_kind(const void *start, size_t size)
{
	const struct kind *kind;

	size = MIN(size, FILE_KIND_BYTES);
	kind = find_kind(start, size);
	if (kind)
		return kind->phrase;
	return is_c_array(start, size) ? "a C array: use the file that it was made from" : NULL;
}

bool ethosu_file_is_of_a_model(const void *start, size_t size)
{
	const struct kind *kind = find_kind(start, MIN(size, FILE_KIND_BYTES));

	return kind && kind->of_a_model;
}
