// SPDX-License-Identifier: MIT
/* Checks the module. If it is not loaded, this finds out why. */
#include <limits.h>
#include <string.h>
#include <sys/klog.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "doctor.h"
#include "stack/node.h"

#define MODULE_FOLDER "/sys/module/ethosu_pmu"
#define SYSLOG_READ_ALL 3
#define SYSLOG_SIZE 10

#define OTHER_BUILD "it was built for another build of the kernel"

/* modprobe gives few kinds of error, such as "invalid module format". The kernel logs the cause. */
static const struct refusal {
	const char *logged;
	const char *cause;
	bool needs_signature;
} refusals[] = {
	{ "ethosu_pmu: version magic", "it was built for another kernel version or configuration",
	  false },
	{ "ethosu_pmu: disagrees about version of symbol",
	  OTHER_BUILD ", whose symbols have other versions", false },
	{ "ethosu_pmu: no symbol version for", "it was built without this kernel's Module.symvers",
	  false },
	{ "ethosu_pmu: Unknown symbol", "it needs a symbol that this kernel lacks", false },
	{ "ethosu_pmu: .gnu.linkonce.this_module section size", OTHER_BUILD, false },
	{ "failed to validate module [ethosu_pmu] BTF", OTHER_BUILD, false },
	{ "Loading of unsigned module is rejected", "this kernel wants a signature", true },
	{ "unsigned module loading is restricted", "this kernel wants a signature", true },
	{ "Loading of module with unavailable key is rejected",
	  "this kernel does not know the key of its signature", true },
};

bool doctor_module_is_loaded(void)
{
	return !access(MODULE_FOLDER, F_OK);
}

bool doctor_lacks_only_module(const struct board *board)
{
	return board->stack && board->stack->counting && !doctor_module_is_loaded();
}

static bool is_installed(const char *release)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/lib/modules/%s/modules.dep", release);
	return ethosu_file_has(path, "/ethosu_pmu.ko");
}

/* A vendor's image rarely has the kernel's headers, or a way to install them. */
static const char *how_to_build(const char *release)
{
	char headers[PATH_MAX];

	snprintf(headers, sizeof(headers), "/lib/modules/%s/build/Makefile", release);
	if (!access(headers, F_OK))
		return "build it from the source:\nmake module && sudo make install-module";
	if (!access("/etc/debian_version", F_OK))
		return "install this kernel's headers, and then the package ethosu-pmu-dkms";
	return "this image has no kernel headers, so build it with your BSP: add the Yocto layer "
	       "in packaging/yocto, or use the BSP's SDK (see install.rst)";
}

/* The last that the kernel has logged, or NULL. */
static const struct refusal *find_refusal(char *line, size_t size)
{
	int room = MAX(klogctl(SYSLOG_SIZE, NULL, 0), 0);
	char *log = must_new(room + 1, 1), *rest = log, *text;
	const struct refusal *found = NULL;
	bool follows = false;

	klogctl(SYSLOG_READ_ALL, log, room);
	while ((text = strsep(&rest, "\n"))) {
		const struct refusal *refusal = refusals;

		while (refusal < refusals + ARRAY_SIZE(refusals) && !strstr(text, refusal->logged))
			refusal++;
		/* A symbol of another version is then logged as unknown too. */
		if (refusal < refusals + ARRAY_SIZE(refusals) &&
		    !(follows && strstr(text, "(err -22)"))) {
			found = refusal;
			snprintf(line, size, "%s", strstr(text, refusal->logged));
		}
		follows = found && strstr(text, found->logged);
	}
	free(log);
	return found;
}

static void advise(struct doctor *doctor, const char *release, const struct refusal *refusal)
{
	if (refusal && refusal->needs_signature)
		doctor_advise(doctor, "sign it with a key that this kernel trusts. A BSP does that "
				      "when it builds the module (see install.rst)");
	else if (refusal || !is_installed(release))
		doctor_advise(doctor, "%s", how_to_build(release));
	else
		doctor_advise(doctor, "modprobe ethosu_pmu");
}

void doctor_check_module(struct doctor *doctor, const char *release, bool optional)
{
	enum verdict verdict = optional ? VERDICT_WARN : VERDICT_FAIL;
	const struct refusal *refusal;
	char logged[256];

	if (doctor_module_is_loaded()) {
		doctor_say(doctor, VERDICT_OK, "module", "ethosu_pmu is %s",
			   access(MODULE_FOLDER "/initstate", F_OK) ? "built in" : "loaded");
		return;
	}
	if (optional && access("/proc/modules", F_OK)) {
		doctor_say(doctor, VERDICT_INFO, "module",
			   "this kernel takes no modules. 'profile MODEL', 'record -- COMMAND' and "
			   "'stat -- COMMAND' work without ours");
		return;
	}

	refusal = find_refusal(logged, sizeof(logged));
	/* The kernel does not say whose signature it refused. */
	if (refusal && refusal->needs_signature && !is_installed(release))
		refusal = NULL;
	if (refusal)
		doctor_say(doctor, verdict, "module",
			   "ethosu_pmu did not load: %s. Linux logged:\n%s", refusal->cause,
			   logged);
	else if (is_installed(release))
		doctor_say(doctor, verdict, "module", "ethosu_pmu is installed, but not loaded");
	else
		doctor_say(doctor, verdict, "module", "ethosu_pmu is not installed for Linux %s",
			   release);
	if (optional)
		doctor_say(
			doctor, VERDICT_INFO, "",
			"On this board, 'profile MODEL', 'record -- COMMAND' and 'stat -- COMMAND' "
			"work without it. It is needed for top, sampling, perf, and programs that "
			"are already running");
	advise(doctor, release, refusal);
}
