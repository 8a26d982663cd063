// SPDX-License-Identifier: MIT
/* Counts two regions and leaves out the time between. Each region waits for a line of input. */
#include <ethosu-mon.h>
#include <inttypes.h>

static void run_inference(void)
{
	char line[80];

	if (!fgets(line, sizeof(line), stdin))
		clearerr(stdin);
}

static int count_regions(struct ethosu_mon_counters *counters, struct ethosu_mon_error *error)
{
	uint64_t values[2];
	int gap;

	for (int region = 0; region < 2; region++) {
		if (ethosu_mon_counters_start(counters, error))
			return -1;
		run_inference();
		if (ethosu_mon_counters_stop(counters, error))
			return -1;
	}

	gap = ethosu_mon_counters_read_all(counters, values, 2, error);
	if (gap < 0)
		return gap;

	printf("npu_active %" PRIu64 "\nmac_active %" PRIu64 "\n%s\n", values[0], values[1],
	       gap ? "incomplete" : "exact");
	return 0;
}

int main(void)
{
	struct ethosu_mon_counters *counters = NULL;
	struct ethosu_mon_npu *npu = NULL;
	struct ethosu_mon_error error;
	int failed;

	failed = ethosu_mon_npu_open(NULL, &npu, &error) ||
		 ethosu_mon_counters_configure(npu, "npu_active,mac_active", &counters, &error) ||
		 count_regions(counters, &error);
	if (failed)
		fprintf(stderr, "%s\n", error.message);

	ethosu_mon_counters_free(counters);
	ethosu_mon_npu_close(npu);
	return failed;
}
