/* SPDX-License-Identifier: MIT */
/* Include it last, as the harness defines ARRAY_SIZE only if nothing else has. */
#ifndef TESTS_EXPECT_TEXT_H
#define TESTS_EXPECT_TEXT_H

#include <kselftest_harness.h>

/* Shows the whole text if it lacks @part. */
#define EXPECT_PART(text, part)                                                 \
	do {                                                                    \
		const char *all_text = (text);                                  \
                                                                                \
		EXPECT_STREQ(part, strstr(all_text, part) ? (part) : all_text); \
	} while (0)

#endif /* TESTS_EXPECT_TEXT_H */
