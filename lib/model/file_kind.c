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
#define UTF16_TEXT "text in UTF-16: save it as UTF-8"

/* The first row whose marks are all present applies. */
static const struct {
	struct mark marks[2];
	const char *phrase;
} kinds[] = {
	{ { MARK(4, "TFL3") }, "a TensorFlow Lite model" },
	{ { MARK(4, "ET12") }, "an ExecuTorch model" },
	{ { MARK(4, "BP08") }, "an ExecuTorch model" },
	{ { MARK(4, "FT01") }, "ExecuTorch's tensor data (.ptd): use the .pte file" },
	{ { MARK(4, "TOSA") }, "a TOSA graph, which is an input of Vela" },
	{ { MARK(0, "\211ETHOSU\n") }, "a recording of ethosu-mon" },
	{ { MARK(0, "PERFILE2") }, "a recording of perf: use perf report" },
	{ { MARK(0, "\x1f\x8b") }, "compressed with gzip: unpack it first" },
	{ { MARK(0, "\xfd"
		    "7zXZ") },
	  "compressed with xz: unpack it first" },
	{ { MARK(0, "\x28\xb5\x2f\xfd") }, "compressed with zstd: unpack it first" },
	{ { MARK(0, "BZh"), MARK(4, "1AY&SY") }, "compressed with bzip2: unpack it first" },
	{ { MARK(257, "ustar") }, "a tar archive: unpack it first" },
	{ { MARK(0, "PK\3\4"), MARK(30, "cmd_data.npy") }, RAW_OUTPUT },
	{ { MARK(0, "PK\3\4"), MARK(ANYWHERE, ".npy") }, "an archive of NumPy arrays (.npz)" },
	{ { MARK(0, "PK\3\4"), MARK(ANYWHERE, "[Content_Types].xml") },
	  "a spreadsheet or another office document: save a table as CSV" },
	{ { MARK(0, "PK\3\4") }, "a ZIP archive" },
	{ { MARK(0, "\177ELF") }, "a program or a library" },
	{ { MARK(0, "\211HDF") },
	  "an HDF5 file, such as a Keras model: convert it to .tflite first" },
	{ { MARK(0, "\xff\xfe") }, UTF16_TEXT },
	{ { MARK(0, "\xfe\xff") }, UTF16_TEXT },
	{ { MARK(0, "version https://git-lfs") }, "a Git LFS pointer: run git lfs pull" },
	{ { MARK(ANYWHERE, "<debug"), MARK(ANYWHERE, "<table name=") }, "Vela's debug database" },
	{ { MARK(ANYWHERE, "accelerator_configuration") }, "Vela's summary" },
	{ { MARK(ANYWHERE, "NNG Operator") }, "Vela's per-layer table" },
	{ { MARK(ANYWHERE, "NNG_operator") }, "Vela's per-layer table" },
	{ { MARK(ANYWHERE, "<html") }, "a web page" },
};

static bool has_mark(const char *start, size_t size, const struct mark *mark)
{
	if (!mark->size)
		return true;
	if (mark->offset == ANYWHERE)
		return memmem(start, size, mark->bytes, mark->size);
	return mark->offset + mark->size <= size &&
	       !memcmp(start + mark->offset, mark->bytes, mark->size);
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

const char *ethosu_file_kind(const void *start, size_t size)
{
	size = MIN(size, FILE_KIND_BYTES);
	if (!size)
		return NULL;
	for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++)
		if (has_mark(start, size, &kinds[i].marks[0]) &&
		    has_mark(start, size, &kinds[i].marks[1]))
			return kinds[i].phrase;
	return is_c_array(start, size) ? "a C array: use the file that it was made from" : NULL;
}
