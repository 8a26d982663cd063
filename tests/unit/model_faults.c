// SPDX-License-Identifier: MIT
/* Loading when read() returns little and when memory runs out. mk/model.mk wraps these calls. */
#include <stdarg.h>
#include <sys/param.h>

#include "model/formats/builtins.h"

#include "common/model_fixture.h"

static size_t read_limit = SIZE_MAX;
/* The allocation that takes it from 1 to 0 fails. */
static long countdown;

static bool must_fail(void)
{
	if (--countdown)
		return false;
	errno = ENOMEM;
	return true;
}

#define WRAP(type, name, failure, parameters, ...)                           \
	type __real_##name parameters;                                       \
	type __wrap_##name parameters;                                       \
	type __wrap_##name parameters                                        \
	{                                                                    \
		return must_fail() ? (failure) : __real_##name(__VA_ARGS__); \
	}

WRAP(void *, malloc, NULL, (size_t size), size)
WRAP(void *, calloc, NULL, (size_t count, size_t size), count, size)
WRAP(void *, realloc, NULL, (void *old, size_t size), old, size)
WRAP(void *, reallocarray, NULL, (void *old, size_t count, size_t size), old, count, size)
WRAP(char *, strdup, NULL, (const char *text), text)
WRAP(char *, strndup, NULL, (const char *text, size_t size), text, size)
WRAP(int, vasprintf, -1, (char **text, const char *format, va_list args), text, format, args)

ssize_t __real_read(int fd, void *buffer, size_t size);
ssize_t __wrap_read(int fd, void *buffer, size_t size);
ssize_t __wrap_read(int fd, void *buffer, size_t size)
{
	return __real_read(fd, buffer, MIN(size, read_limit));
}

TEST_F(loader, short_reads_change_nothing)
{
	NEED_REAL_MODELS();
	read_limit = 5;
	ASSERT_EQ(0, load(self, real_path("vela3/u65-256/kws_ref_model_vela.tflite")));
	EXPECT_EQ(12U, self->network.num_layers);
	EXPECT_EQ(52274U, self->network.facts.build.total_cycles);
	EXPECT_EQ(0U, self->network.facts.num_warnings);
}

/* Fails each allocation in turn. The sanitizer checks that nothing leaks. */
static void starve(struct __test_metadata *_metadata, FIXTURE_DATA(loader) * self, const char *path)
{
	for (long victim = 1;; victim++) {
		int ret;

		countdown = victim;
		ret = load(self, path);
		if (!ret)
			ret = network_adopt_streams(&self->network, &self->other, &self->error);
		if (countdown > 0) {
			countdown = 0;
			EXPECT_EQ(0, ret);
			EXPECT_GT(victim, 10);
			return;
		}
		ASSERT_EQ(-ENOMEM, ret)
		TH_LOG("%s, allocation %ld: %s", path, victim, self->error.message);
		EXPECT_HAS(self->error.message, "memory");
	}
}

TEST_F(loader, running_out_of_memory_is_never_called_corruption)
{
	const struct test_operator ops[] = { { BUILTIN_CONV_2D, .depth = 4 },
					     { BUILTIN_DEQUANTIZE, { 1 }, .is_float = true } };
	const struct signature conv = { ETHOSU_MON_OPERATION_CONV, 8, 8, 4, 4, 1, 1 };

	add_test_stream(&self->other, &conv, 1);
	starve(_metadata, self, save_bytes("m.tflite", make_tflite(ops, 2, "")));
	starve(_metadata, self, save_bytes("m.pte", make_pte(PTE_SECOND_METHOD)));
	if (getenv("MODELS_DIR"))
		starve(_metadata, self, real_path("vela3/u65-256/ad01_int8_vela.tflite"));
}

TEST_HARNESS_MAIN
