// SPDX-License-Identifier: MIT
/*
 * Arm's four steps with the printf back end: ten samples by hand, 10 ms apart.
 * "cycle" is no measure of time: it can stand still while the NPU has nothing to do.
 */
#include <ethosu-mon.h>
#include <unistd.h>

int main(void)
{
	struct ethosu_mon_monitor *monitor = NULL;
	struct ethosu_mon_npu *npu = NULL;
	struct ethosu_mon_error error;
	int ret;

	ret = ethosu_mon_npu_open(NULL, &npu, &error);
	if (!ret)
		ret = ethosu_mon_monitor_create(npu, ETHOSU_MON_BACKEND_PRINTF, stdout, NULL, 0,
						&monitor, &error);
	if (!ret)
		ret = ethosu_mon_monitor_configure(monitor, "cycle,npu_active", &error);

	for (int i = 0; !ret && i < 9; i++) {
		ret = ethosu_mon_monitor_sample(monitor, &error);
		usleep(10000);
	}

	/* This takes the tenth. */
	if (!ret)
		ret = ethosu_mon_monitor_release(monitor, &error);
	if (ret) {
		fprintf(stderr, "%s\n", error.message);
	} else if (ethosu_mon_monitor_get_status(monitor)->gaps) {
		fputs("there was a gap, so the counts are too low\n", stderr);
		ret = 1;
	}

	ethosu_mon_monitor_free(monitor);
	ethosu_mon_npu_close(npu);
	return ret != 0;
}
