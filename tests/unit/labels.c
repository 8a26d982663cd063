// SPDX-License-Identifier: MIT
/* Short names for a table. */
#include "array.h"
#include "report/labels.h"

/* Last, as it defines ARRAY_SIZE only if nothing else has. */
#include <kselftest_harness.h>

#define WIDTH 17

TEST(what_differs_is_kept)
{
	static const char *const cases[][2] = {
		{ "net/model/block_1_project_BN/FusedBatchNormV3;net/other", "block_1_projec_BN" },
		{ "net/model/block_14_project_BN/FusedBatchNormV3", "block_14_proje_BN" },
		{ "Net/expanded_conv_12/depthwise/Relu6", "expa_conv_12/dept" },
		{ "Net/expanded_conv_12/expand/Relu6", "expa_conv_12/expa" },
		{ "Net/expanded_conv_13/depthwise/Relu6", "expa_conv_13/dept" },
		{ "Net/expanded_conv_13/expand/Relu6", "expa_conv_13/expa" },
		{ "stem/Relu;stem/Conv2D", "stem/Relu" },
		{ NULL, "" },
	};
	const char *names[ARRAY_SIZE(cases)];
	char **labels;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		names[i] = cases[i][0];
	labels = shorten_names(names, ARRAY_SIZE(names), WIDTH);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_STREQ(cases[i][1], labels[i]);
	free_labels(labels);
}

TEST(any_names_fit_and_stay_apart)
{
	static const char *const pieces[] = {
		"/", "/", ";", "_", "convolution", "B", "1", "20", "é"
	};
	static char texts[300][256];
	const char *names[ARRAY_SIZE(texts)];
	unsigned int seed = 1;
	char **labels;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		char *end = texts[i];

		for (int count = rand_r(&seed) % 20; count; count--)
			end = stpcpy(end, pieces[rand_r(&seed) % ARRAY_SIZE(pieces)]);
		names[i] = texts[i];
	}
	labels = shorten_names(names, ARRAY_SIZE(names), WIDTH);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		EXPECT_LE(strlen(labels[i]), (size_t)WIDTH);
		for (size_t k = 0; k < i; k++)
			if (strcmp(names[i], names[k]) != 0)
				EXPECT_STRNE(labels[i], labels[k]);
	}
	free_labels(labels);
}

TEST_HARNESS_MAIN
