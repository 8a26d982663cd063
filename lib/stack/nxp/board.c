// SPDX-License-Identifier: MIT
/*
 * The i.MX93 around NXP's driver. The first open() of that driver boots its firmware on the
 * Cortex-M33, and succeeds even if that fails. From then on any message, and any system suspend,
 * follows a null pointer in the kernel. So we open it only if the firmware runs or can boot.
 */
#include <limits.h>
#include <sys/utsname.h>

#include "error.h"
#include "nxp.h"
#include "stack/node.h"

#define CHANNEL "/sys/bus/rpmsg/devices/*.rpmsg-ethosu-channel.*/driver"
#define PROCESSOR "/sys/class/remoteproc/*"
#define FIRMWARE "ethosu_firmware"
#define POWER_MODE "/sys/devices/platform/imx93-lpm/mode"

/* NXP's own library waits this long after it has opened the device. */
#define SETTLE_US 10000
#define SETTLE_TRIES 100

bool ethosu_nxp_firmware_runs(void)
{
	return ethosu_path_find(CHANNEL, NULL, 0);
}

int ethosu_nxp_check_channel(struct nxp_channel *channel, struct ethosu_mon_error *error)
{
	if (!access(channel->path, F_OK) ||
	    ethosu_path_find(CHANNEL, channel->path, sizeof(channel->path)))
		return 0;
	return fail(error, EIO,
		    "the NPU's firmware is not running (see dmesg). Reboot the board: until then, "
		    "a job or a system suspend can crash NXP's driver");
}

/* The first line, or "". */
static void read_line(const char *folder, const char *name, char *text, int size)
{
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	file = fopen(path, "re");
	if (!file || !fgets(text, size, file))
		*text = '\0';
	text[strcspn(text, "\n")] = '\0';
	if (file)
		fclose(file);
}

static bool has_firmware(const char *folder, const char *release)
{
	char path[PATH_MAX];
	struct stat file;

	snprintf(path, sizeof(path), "%s/%s/" FIRMWARE, folder, release);
	return *folder && !stat(path, &file) && file.st_size;
}

/* In the places where the kernel looks. */
static bool finds_firmware(void)
{
	char chosen[256];
	const char *const folders[] = { "/lib/firmware/updates", "/lib/firmware" };
	struct utsname system;

	uname(&system);
	for (size_t i = 0; i < sizeof(folders) / sizeof(*folders); i++)
		if (has_firmware(folders[i], system.release) || has_firmware(folders[i], ""))
			return true;
	read_line("/sys/module/firmware_class/parameters", "path", chosen, sizeof(chosen));
	return has_firmware(chosen, "");
}

static int check_processor(struct ethosu_mon_error *error)
{
	char processor[128], state[32], firmware[64];

	if (!ethosu_path_find(PROCESSOR, processor, sizeof(processor)))
		return fail(error, EIO,
			    "Linux does not know the Cortex-M33, which drives the NPU: load its "
			    "driver (CONFIG_IMX_REMOTEPROC)");
	read_line(processor, "state", state, sizeof(state));
	read_line(processor, "firmware", firmware, sizeof(firmware));
	if (strcmp(state, "offline") != 0)
		return fail(
			error, EBUSY,
			"the Cortex-M33 runs other firmware than the NPU's (%s is %s), so using "
			"the NPU would crash NXP's driver. Reboot the board without that firmware",
			firmware, state);
	if (!finds_firmware())
		return fail(error, ENOENT,
			    "/lib/firmware/" FIRMWARE " is missing, so using the NPU would crash "
			    "NXP's driver. Install ethos-u-firmware, or pass it to this container");
	return 0;
}

int ethosu_nxp_check(bool is_open, struct ethosu_mon_error *error)
{
	struct nxp_channel channel = { "" };
	int tries = SETTLE_TRIES;

	if (!is_open)
		return ethosu_nxp_firmware_runs() ? 0 : check_processor(error);
	do
		usleep(SETTLE_US);
	while (--tries && !ethosu_nxp_firmware_runs());
	return ethosu_nxp_check_channel(&channel, error);
}

/*
 * The firmware selects 1 GHz when it boots, and so does this mode. A slower mode
 * counts only if it was chosen after the firmware booted, which nothing shows.
 */
uint64_t ethosu_nxp_settled_clock_hz(void)
{
	return access(POWER_MODE, F_OK) || ethosu_file_has(POWER_MODE, " OD ") ? 1000000000 : 0;
}
