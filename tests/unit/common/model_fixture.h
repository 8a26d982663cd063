/* SPDX-License-Identifier: MIT */
/* What the tests of the model loader share. Include it last. */
#ifndef TESTS_MODEL_FIXTURE_H
#define TESTS_MODEL_FIXTURE_H

#include <errno.h>

#include "model/load.h"
#include "model_files.h"

#include <kselftest_harness.h>

#define NEED_REAL_MODELS()                                     \
	do {                                                   \
		if (!getenv("MODELS_DIR"))                     \
			SKIP(return, "MODELS_DIR is not set"); \
	} while (0)

#define EXPECT_HAS(text, part) EXPECT_STREQ(part, strstr(text, part) ? (part) : (text))

FIXTURE(loader)
{
	struct network network, other;
	struct vela_files files;
	struct ethosu_mon_error error;
};

FIXTURE_SETUP(loader)
{
}

FIXTURE_TEARDOWN(loader)
{
	network_free(&self->network);
	network_free(&self->other);
	remove_scratch();
}

static inline int load(FIXTURE_DATA(loader) * self, const char *path)
{
	network_free(&self->network);
	return network_load(&self->network, path, &self->files, NULL, &self->error);
}

static inline const char *only_warning(const struct network *network)
{
	return network->facts.num_warnings == 1 ? network->facts.warnings[0] : "not one warning";
}

/* Such as "0:CAST:needs_u85 1:SQRT:unsupported". Valid until the next call. */
static inline const char *list_cpu_operators(const struct network *network, size_t limit)
{
	static char text[1024];

	*text = '\0';
	for (size_t i = 0; i < network->facts.num_cpu_operators && i < limit; i++) {
		const struct cpu_operator *op = &network->facts.cpu_operators[i];

		snprintf(text + strlen(text), sizeof(text) - strlen(text), "%s%u:%s:%s",
			 i ? " " : "", op->jobs_before, op->type, cpu_reason_id(op->reason) ?: "");
	}
	return text;
}

#endif /* TESTS_MODEL_FIXTURE_H */
