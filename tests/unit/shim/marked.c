// SPDX-License-Identifier: MIT
/* Usage: marked [FRAMES]. It is built both as C and as C++. */
#include <ethosu-marks.h>
#include <pthread.h>
#include <stdlib.h>

static void *end_frame(void *frame)
{
	ethosu_frame_end(*(uint64_t *)frame);
	return NULL;
}

int main(int argc, char **argv)
{
	uint64_t first = ethosu_frame_begin("detect"), second = ethosu_frame_begin(NULL);
	struct ethosu_stage stage = ethosu_stage_begin(first, "012345678901234567890123456789é");
	pthread_t thread;

	ethosu_stage_end(stage);
	pthread_create(&thread, NULL, end_frame, &first);
	pthread_join(thread, NULL);
	ethosu_frame_fail(second);
	for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--)
		ethosu_frame_end(ethosu_frame_begin(NULL));
	return 0;
}
