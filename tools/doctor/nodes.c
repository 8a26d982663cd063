// SPDX-License-Identifier: MIT
/* Finds NPUs as the module does, to explain any that it does not monitor. */
#include <glob.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "doctor.h"

#define DEVICE_TREE "/sys/firmware/devicetree/base"
#define IMX93 "fsl,imx93"
#define RZ_G3E "renesas,r9a09g047"
#define FIRMWARE_NODE "arm,ethosu"

#define LOAD_MAINLINE                                                                         \
	"load the inference driver (CONFIG_DRM_ACCEL_ARM_ETHOSU, in Linux 6.19 and later):\n" \
	"modprobe ethosu"
#define RENESAS_ADVICE                                                                      \
	"Renesas' older BSPs give the NPU to the Cortex-M33, where Linux cannot count it. " \
	"Move to a BSP in which Linux drives it (arm,ethos-u55), such as 4.0.2"

static const struct node_kind {
	const char *compatible;
	const char *when_unbound;
} node_kinds[] = {
	{ "arm,ethos-u55", LOAD_MAINLINE },
	{ "arm,ethos-u65", LOAD_MAINLINE },
	{ "arm,ethos-u85", LOAD_MAINLINE },
	{ "arm,ethosu-direct", "load Arm's direct-drive inference driver" },
	{ FIRMWARE_NODE, "load the BSP's inference driver, which provides /dev/ethosu0" },
};

static bool is_compatible(const char *node, const char *compatible)
{
	struct file_text list = doctor_read(node, "compatible");
	char *rest = list.text;
	const char *word;

	while ((word = strsep(&rest, " ")))
		if (!strcmp(word, compatible))
			return true;
	return false;
}

/* Finds the match of @pattern that links to @target, and gives the folder that holds the link. */
static bool find_link(const char *pattern, const char *target, char folder[PATH_MAX])
{
	char wanted[PATH_MAX], resolved[PATH_MAX];
	bool found = false;
	glob_t links;

	if (!realpath(target, wanted) || glob(pattern, 0, NULL, &links))
		return false;

	for (size_t i = 0; i < links.gl_pathc && !found; i++) {
		const char *link = links.gl_pathv[i];

		found = realpath(link, resolved) && !strcmp(resolved, wanted);
		if (found)
			snprintf(folder, PATH_MAX, "%.*s", (int)(strrchr(link, '/') - link), link);
	}
	globfree(&links);
	return found;
}

static bool find_driver(const char *device, char driver[PATH_MAX])
{
	char link[PATH_MAX + 8];

	snprintf(link, sizeof(link), "%s/driver", device);
	return realpath(link, driver);
}

static void check_remote_processors(struct doctor *doctor)
{
	glob_t processors;

	if (glob("/sys/class/remoteproc/*", 0, NULL, &processors)) {
		doctor_say(doctor, VERDICT_FAIL, "firmware", "Linux knows no remote processor");
		doctor_advise(doctor, "load the Cortex-M33's driver (CONFIG_IMX_REMOTEPROC)");
		return;
	}
	for (size_t i = 0; i < processors.gl_pathc; i++) {
		const char *folder = processors.gl_pathv[i];
		struct file_text state = doctor_read(folder, "state");
		bool runs = !strcmp(state.text, "running") || !strcmp(state.text, "attached");

		doctor_say(doctor, runs ? VERDICT_OK : VERDICT_WARN, "firmware", "%s (%s) is %s",
			   basename(folder), doctor_read(folder, "firmware").text, state.text);
		if (!runs)
			doctor_advise(doctor, "run one inference, which starts the NPU's firmware. "
					      "Nothing is counted before that");
	}
	globfree(&processors);
}

/* Returns true if the module could monitor it. */
static bool check_firmware_owner(struct doctor *doctor)
{
	struct file_text allowed = doctor_read("/sys/module/ethosu_pmu",
					       "parameters/firmware_owner");

	if (!is_compatible(DEVICE_TREE, IMX93)) {
		doctor_say(doctor, VERDICT_FAIL, "owner",
			   "Cortex-M firmware drives this NPU, which can be shared only on i.MX93");
		doctor_advise(
			doctor, "%s",
			is_compatible(DEVICE_TREE, RZ_G3E) ?
				RENESAS_ADVICE :
				"use a device tree and a driver with which Linux drives the NPU");
		return false;
	}

	check_remote_processors(doctor);
	if (!strcmp(allowed.text, "Y"))
		return true;

	doctor_say(
		doctor, VERDICT_FAIL, "owner",
		"NXP's Cortex-M33 firmware drives this NPU, and sharing it is opt-in: a SoC that "
		"keeps Linux out of the NPU may fault");
	doctor_advise(doctor,
		      "modprobe -r ethosu_pmu; modprobe ethosu_pmu firmware_owner=1\n"
		      "To keep it, add ethosu_pmu.firmware_owner=1 to the kernel's command line");
	return false;
}

static void check_node(struct doctor *doctor, const char *node, const struct node_kind *kind,
		       bool module_loaded)
{
	struct file_text status = doctor_read(node, "status");
	char device[PATH_MAX], driver[PATH_MAX], pmu[PATH_MAX];
	const char *name = node + strlen(DEVICE_TREE);
	bool bound;

	if (*status.text && strncmp(status.text, "ok", 2) != 0) {
		doctor_say(doctor, VERDICT_WARN, "NPU", "%s (%s) is %s", name, kind->compatible,
			   status.text);
		doctor_advise(doctor, "boot with a device tree in which its status is \"okay\"");
		return;
	}

	bound = find_link("/sys/bus/platform/devices/*/of_node", node, device) &&
		find_driver(device, driver);
	if (bound) {
		doctor_say(doctor, VERDICT_OK, "NPU", "%s (%s) is driven by %s", name,
			   kind->compatible, basename(driver));
	} else {
		doctor_say(doctor, VERDICT_FAIL, "NPU", "%s (%s) has no inference driver", name,
			   kind->compatible);
		doctor_advise(doctor, "%s\nIf it is loaded, dmesg says why its probe failed",
			      kind->when_unbound);
	}

	if (!strcmp(kind->compatible, FIRMWARE_NODE) && !check_firmware_owner(doctor))
		return;
	if (bound && module_loaded &&
	    !find_link("/sys/bus/event_source/devices/ethosu_*/device", device, pmu)) {
		doctor_say(doctor, VERDICT_FAIL, "PMU", "ethosu_pmu does not monitor %s", name);
		doctor_advise(doctor, "it logged the reason:\ndmesg | grep ethosu_pmu");
	}
}

static const struct node_kind *kind_of(const char *node)
{
	for (size_t i = 0; i < ARRAY_SIZE(node_kinds); i++)
		if (is_compatible(node, node_kinds[i].compatible))
			return &node_kinds[i];
	return NULL;
}

static void explain_no_node(struct doctor *doctor)
{
	doctor_say(doctor, VERDICT_FAIL, "NPU", "the device tree describes no Ethos-U");
	doctor_advise(doctor, "%s",
		      is_compatible(DEVICE_TREE, RZ_G3E) ?
			      RENESAS_ADVICE :
			      "boot with a device tree that has the NPU's node");
}

void doctor_check_nodes(struct doctor *doctor, bool module_loaded)
{
	char pattern[PATH_MAX] = DEVICE_TREE "/*/";
	bool found = false;
	glob_t nodes;

	doctor_heading(doctor, "Board");
	if (access(DEVICE_TREE, F_OK)) {
		doctor_say(doctor, VERDICT_FAIL, "NPU", "this machine has no device tree");
		doctor_advise(doctor, "run this on the board. Here, 'ethosu-mon report' and "
				      "'ethosu-mon diff' can read its recordings");
		return;
	}
	doctor_say(doctor, VERDICT_INFO, "model", "%s (%s)", doctor_read(DEVICE_TREE, "model").text,
		   doctor_read(DEVICE_TREE, "compatible").text);

	/* One level of the tree at a time. */
	while (strlen(pattern) + 2 < sizeof(pattern) && !glob(pattern, 0, NULL, &nodes)) {
		for (size_t i = 0; i < nodes.gl_pathc; i++) {
			char *node = nodes.gl_pathv[i];
			const struct node_kind *kind = kind_of(node);

			if (!kind)
				continue;
			*strrchr(node, '/') = '\0';
			check_node(doctor, node, kind, module_loaded);
			found = true;
		}
		globfree(&nodes);
		memcpy(strchr(pattern, '\0'), "*/", sizeof("*/"));
	}
	if (!found)
		explain_no_node(doctor);
}
