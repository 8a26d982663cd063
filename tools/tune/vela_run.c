// SPDX-License-Identifier: MIT
#include "vela_run.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/user.h"
#include "layers/bound/peak_rates.h"
#include "layers/bound/roles.h"
#include "text_stream.h"

#define EXIT_NOT_RUN 127
#define LOG_NAME "vela.log"
#define INI_NAME "dram.ini"

/* Runs @work in a child that is the user. Returns its exit code, or 128 and its signal. */
static int as_user(int (*work)(const void *data), const void *data)
{
	struct user caller;
	int status;
	pid_t pid;

	fflush(NULL);
	pid = fork();
	if (pid < 0)
		return failure("cannot start a process: %s", strerror(errno));
	if (!pid) {
		sigset_t none;

		sigemptyset(&none);
		sigprocmask(SIG_SETMASK, &none, NULL);
		if (user_find_sudo_caller(&caller) && user_become(caller))
			_exit(failure("cannot give up root: %s", strerror(errno)));
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		_exit(work(data));
	}
	while (waitpid(pid, &status, 0) < 0)
		if (errno != EINTR)
			return failure("cannot wait for Vela: %s", strerror(errno));
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int exec_into(const char *const *argv, int out)
{
	int errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), code;

	dup2(out, STDOUT_FILENO);
	dup2(out, STDERR_FILENO);
	execvp(argv[0], (char **)argv);
	code = errno;
	dup2(errors, STDERR_FILENO);
	print_error("cannot run %s: %s. Install Vela, or give its path with --vela", argv[0],
		    strerror(code));
	return EXIT_NOT_RUN;
}

struct question {
	const char *program;
	int answer_fd;
};

static int ask_version(const void *data)
{
	const struct question *question = data;

	return exec_into((const char *[]){ question->program, "--version", NULL },
			 question->answer_fd);
}

int vela_get_version(const struct vela *vela, unsigned int *major)
{
	struct question question = { vela->program, memfd_create("version", MFD_CLOEXEC) };
	char text[16] = "";
	int ret;

	if (question.answer_fd < 0)
		return failure("cannot make a temporary file: %s", strerror(errno));
	ret = as_user(ask_version, &question);
	*major = !ret && pread(question.answer_fd, text, sizeof(text) - 1, 0) > 0 ?
			 strtoul(text, NULL, 10) :
			 0;
	close(question.answer_fd);
	return ret == EXIT_NOT_RUN ? EXIT_FAILURE : 0;
}

struct run {
	const struct vela_options *options;
	const struct dram_plan *plan;
	const char *folder, *command;
	const char **argv;
};

/* The latencies and bursts are those that Vela assumes of every board with DRAM. */
static int write_plan(const struct run *run)
{
	const struct vela_options *options = run->options;
	const struct recording_source npu = { .product = options->product,
					      .macs_per_cycle = options->macs_per_cycle };
	unsigned int ports = port_lanes(1, npu.product, npu.macs_per_cycle);
	unsigned int port_bytes = strcmp(npu.product, "u55") ? 16 : 8;
	FILE *file = fopen(options->config_file, "wxe");

	if (!file)
		return failure("cannot create %s: %s", options->config_file, strerror(errno));
	fprintf(file,
		"[System_Config.%s]\ncore_clock=1e9\naxi0_port=Sram\naxi1_port=Dram\n"
		"Sram_clock_scale=1.0\nSram_burst_length=32\nSram_read_latency=32\n"
		"Sram_write_latency=32\nDram_clock_scale=%.8g\nDram_burst_length=128\n"
		"Dram_read_latency=500\nDram_write_latency=250\n\n"
		"[Memory_Mode.Dedicated_Sram]\nconst_mem_area=Axi1\narena_mem_area=Axi1\n"
		"cache_mem_area=Axi0\n",
		options->system_config,
		run->plan->speed * usual_dram_rate(&npu) / (ports * port_bytes));
	if (fclose(file))
		return failure("cannot write %s: %s", options->config_file, strerror(errno));
	return 0;
}

static int make_folder(const void *path)
{
	if (mkdir(path, 0777) && errno != EEXIST)
		return failure("cannot create %s: %s", (const char *)path, strerror(errno));
	return 0;
}

/* Root runs what is in there, so no other user may be able to replace it. */
static int make_output_dir(const char *given)
{
	char *path = must(strdup(given));
	struct stat link, folder;
	int ret;

	/* With a slash at its end, lstat() would follow a link. */
	for (size_t length = strlen(path); length > 1 && path[length - 1] == '/'; length--)
		path[length - 1] = '\0';
	ret = as_user(make_folder, path);
	if (!ret && (lstat(path, &link) || stat(path, &folder)))
		ret = failure("cannot use %s: %s", path, strerror(errno));
	else if (!ret && (user_is_stranger(link.st_uid) || user_is_stranger(folder.st_uid)))
		ret = failure("%s belongs to another user: give another --output-dir", path);
	free(path);
	return ret;
}

/* The folder must be new, so that nothing of the user's can be in Vela's way. */
static int build_in_folder(const void *data)
{
	const struct run *run = data;
	int log;

	if (mkdir(run->folder, 0777)) {
		print_error("cannot create %s: %s", run->folder, strerror(errno));
		return EXIT_NOT_RUN;
	}
	if (run->plan && write_plan(run))
		return EXIT_NOT_RUN;
	log = creat(text_printf("%s/" LOG_NAME, run->folder), 0666);
	if (log < 0) {
		print_error("cannot write in %s: %s", run->folder, strerror(errno));
		return EXIT_NOT_RUN;
	}
	dprintf(log, "%s\n", run->command);
	return exec_into(run->argv, log);
}

/* Vela would take a name that starts with "-" for an option. */
static const char *before_name(const char *path)
{
	return *path == '-' ? "./" : "";
}

static char *find_free_folder(struct vela *vela)
{
	for (;;) {
		char *folder = text_printf("%s%s/build-%02u", before_name(vela->output_dir),
					   vela->output_dir, ++vela->last_folder);
		struct stat status;

		if (lstat(folder, &status))
			return folder;
		free(folder);
	}
}

/* Free the list, but not its words. */
static const char **list_arguments(const struct vela *vela, const char *model,
				   const struct vela_words *words, const char *folder)
{
	size_t num_more = 0, count = 0;
	const char **argv;

	while (vela->more_words && vela->more_words[num_more])
		num_more++;
	argv = must_new(MAX_VELA_WORDS + num_more + 5, sizeof(*argv));
	argv[count++] = vela->program;
	argv[count++] = model;
	for (size_t i = 0; words->items[i]; i++)
		argv[count++] = words->items[i];
	for (size_t i = 0; i < num_more; i++)
		argv[count++] = vela->more_words[i];
	argv[count++] = "--output-dir";
	argv[count] = folder;
	return argv;
}

static char *join_for_shell(const char *const *argv)
{
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	for (size_t i = 0; argv[i]; i++) {
		fputs(i ? " " : "", out);
		put_shell_word(out, argv[i]);
	}
	must_succeed(text_close(out, &text));
	return text;
}

static char *name_output(const char *model, const char *folder)
{
	const char *name = basename(model), *dot = strrchr(name, '.');

	return text_printf("%s/%.*s_vela.tflite", folder,
			   (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
}

/* Vela 3 looks for a relative path with one slash among its own files. */
static char *name_plan(const char *folder)
{
	char *here = *folder == '/' ? NULL : get_current_dir_name();
	char *path = text_printf("%s%s%s/" INI_NAME, here ?: "", here ? "/" : "", folder);

	free(here);
	return path;
}

int vela_make_build(struct vela *vela, struct vela_options options, const struct dram_plan *plan,
		    struct vela_build *build)
{
	struct run run = { .options = &options, .plan = plan };
	char *model, *ini, system_config[64];
	struct vela_words words;
	int ret;

	if (!vela->last_folder && make_output_dir(vela->output_dir))
		return EXIT_FAILURE;
	run.folder = build->folder = find_free_folder(vela);
	model = text_printf("%s%s", before_name(vela->model), vela->model);
	ini = name_plan(build->folder);
	if (plan) {
		/* Vela 5 takes the width of the ports from this name. */
		snprintf(system_config, sizeof(system_config), "Ethos_U%s_%s_Dram",
			 options.product + 1, plan->name);
		options.config_file = ini;
		options.system_config = system_config;
	}
	list_vela_words(&options, &words);
	run.argv = list_arguments(vela, model, &words, build->folder);
	run.command = build->command = join_for_shell(run.argv);
	build->path = name_output(model, build->folder);

	ret = as_user(build_in_folder, &run);
	if (ret != EXIT_NOT_RUN && (ret || access(build->path, F_OK)))
		ret = failure("Vela made no %s: see %s/" LOG_NAME, basename(build->path),
			      build->folder);
	free(run.argv);
	free(model);
	free(ini);
	return ret ? EXIT_FAILURE : 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status;
	(void)type;
	(void)place;
	return remove(path);
}

static int remove_folder(const void *path)
{
	return !!nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void vela_remove_build(const struct vela_build *build)
{
	as_user(remove_folder, build->folder);
}

void vela_build_free(struct vela_build *build)
{
	free(build->folder);
	free(build->path);
	free(build->command);
}
