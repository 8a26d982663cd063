// SPDX-License-Identifier: MIT
/* Logs 100 samples from the driver's timer for eventlist: monitor_eventrecorder >npu.log */
#include <ethosu-mon.h>
#include <poll.h>

static int log_samples(struct ethosu_mon_monitor *monitor, struct ethosu_mon_error *error)
{
	const struct ethosu_mon_status *status = ethosu_mon_monitor_get_status(monitor);
	struct pollfd ready = { .events = POLLIN };
	int ret;

	ret = ethosu_mon_monitor_set_option(monitor, ETHOSU_MON_OPTION_INTERVAL_NS, 1000000, error);
	if (!ret)
		ret = ethosu_mon_monitor_configure(monitor, "cycle,npu_active", error);

	ready.fd = ethosu_mon_monitor_get_fd(monitor);
	while (!ret && status->samples < 100) {
		poll(&ready, 1, -1);
		ret = ethosu_mon_monitor_process(monitor, error);
	}
	return ret ? ret : ethosu_mon_monitor_release(monitor, error);
}

int main(void)
{
	static const uint16_t record_ids[] = { 0x0100, 0x0101 };
	struct ethosu_mon_monitor *monitor = NULL;
	struct ethosu_mon_npu *npu = NULL;
	struct ethosu_mon_error error;
	int failed;

	failed = ethosu_mon_npu_open(NULL, &npu, &error) ||
		 ethosu_mon_monitor_create(npu, ETHOSU_MON_BACKEND_EVENTRECORDER, stdout,
					   record_ids, 2, &monitor, &error) ||
		 log_samples(monitor, &error);
	if (failed) {
		fprintf(stderr, "%s\n", error.message);
	} else if (ethosu_mon_monitor_get_status(monitor)->gaps) {
		fputs("there was a gap, so the counts are too low\n", stderr);
		failed = 1;
	}

	ethosu_mon_monitor_free(monitor);
	ethosu_mon_npu_close(npu);
	return failed;
}
