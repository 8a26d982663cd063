// SPDX-License-Identifier: MIT
/* Prints the next five inferences of any process, from callbacks. */
#include <ethosu-mon.h>
#include <inttypes.h>
#include <poll.h>

static int on_begin(const struct ethosu_mon_record *record, void *data)
{
	(void)data;
	if (record->inference->pid)
		printf("pid %" PRIu32 ": ", record->inference->pid);
	else
		printf("unknown process: ");
	return 0;
}

static int on_end(const struct ethosu_mon_record *record, void *data)
{
	const struct ethosu_mon_inference *inference = record->inference;
	int *left = data;

	if (inference->flags & ETHOSU_MON_INFERENCE_FAILED)
		puts("failed");
	else if (!inference->whole[0] || (inference->flags & ETHOSU_MON_INFERENCE_UNSEPARATED))
		puts("not counted exactly");
	else
		printf("%" PRIu64 " active cycles\n", inference->counts[0]);
	return --*left == 0;
}

static int watch(struct ethosu_mon_monitor *monitor, struct ethosu_mon_error *error)
{
	struct pollfd ready = { .events = POLLIN };
	int left = 5, ret = 0;

	if (ethosu_mon_monitor_set_callback(monitor, ETHOSU_MON_RECORD_BEGIN, on_begin, NULL,
					    error) ||
	    ethosu_mon_monitor_set_callback(monitor, ETHOSU_MON_RECORD_END, on_end, &left, error) ||
	    ethosu_mon_monitor_configure(monitor, "npu_active", error))
		return -1;

	ready.fd = ethosu_mon_monitor_get_fd(monitor);
	while (!ret) {
		poll(&ready, 1, -1);
		ret = ethosu_mon_monitor_process(monitor, error);
	}
	return ret < 0 ? ret : ethosu_mon_monitor_release(monitor, error);
}

int main(void)
{
	struct ethosu_mon_monitor *monitor = NULL;
	struct ethosu_mon_npu *npu = NULL;
	struct ethosu_mon_error error;
	int ret = ethosu_mon_npu_open(NULL, &npu, &error);

	if (!ret)
		ret = ethosu_mon_monitor_create(npu, ETHOSU_MON_BACKEND_CALLBACK, NULL, NULL, 0,
						&monitor, &error);
	ethosu_mon_npu_close(npu);

	if (!ret)
		ret = watch(monitor, &error);
	if (ret)
		fprintf(stderr, "%s\n", error.message);

	ethosu_mon_monitor_free(monitor);
	return ret != 0;
}
