// SPDX-License-Identifier: MIT
/*
 * Stands in for the calls that start a program, to put the shim back into an
 * environment that was cleared or given another LD_PRELOAD. These may run after
 * vfork(), so they use only the stack.
 */
#include <errno.h>
#include <spawn.h>
#include <stdarg.h>

#include "channel.h"
#include "interpose.h"

#define PRELOAD "LD_PRELOAD="
#define SEPARATORS ": "

static const char *own_path;

static __attribute__((constructor)) void find_own_path(void)
{
	Dl_info self;

	if (channel_config() && dladdr(find_own_path, &self))
		own_path = self.dli_fname;
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static size_t count_entries(char *const *list)
{
	size_t count = 0;

	while (list && list[count])
		count++;
	return count;
}

/* The loader takes the last one. */
static const char *preload_list(char *const *environment)
{
	const char *list = "";

	for (; environment && *environment; environment++)
		if (starts_with(*environment, PRELOAD))
			list = *environment + strlen(PRELOAD);
	return list;
}

/* The shim goes last, or nowhere if the loader would only complain that it is gone. */
static void write_preload(char *entry, const char *list)
{
	char *start = stpcpy(entry, PRELOAD), *end = start;

	while (*(list += strspn(list, SEPARATORS))) {
		size_t length = strcspn(list, SEPARATORS);

		if (length != strlen(own_path) || !starts_with(list, own_path))
			end = stpcpy(mempcpy(end, list, length), ":");
		list += length;
	}
	if (!access(own_path, R_OK))
		stpcpy(end, own_path);
	else if (end > start)
		end[-1] = '\0';
}

static char *const *add_shim(char *const *given, char **environment, char *preload)
{
	bool has_variable = false;
	int saved = errno;
	size_t count = 0;

	if (!own_path)
		return given;
	write_preload(preload, preload_list(given));
	for (; given && *given; given++) {
		has_variable |= starts_with(*given, SHIM_VARIABLE "=");
		if (!starts_with(*given, PRELOAD))
			environment[count++] = *given;
	}
	if (strcmp(preload, PRELOAD) != 0)
		environment[count++] = preload;
	if (!has_variable)
		environment[count++] = channel_variable();
	environment[count] = NULL;
	errno = saved;
	return environment;
}

/* Declares "environment", a copy of @given that loads the shim. */
#define ENVIRONMENT_WITH_SHIM(given)                                     \
	char *entries[count_entries(given) + 3];                         \
	char preload[sizeof(PRELOAD ":") + strlen(preload_list(given)) + \
		     (own_path ? strlen(own_path) : 0)];                 \
	char *const *environment = add_shim(given, entries, preload)

INTERPOSE(int, execve, const char *path, char *const *argv, char *const *given)
{
	ENVIRONMENT_WITH_SHIM(given);

	return real_execve()(path, argv, environment);
}

INTERPOSE(int, execvpe, const char *file, char *const *argv, char *const *given)
{
	ENVIRONMENT_WITH_SHIM(given);

	return real_execvpe()(file, argv, environment);
}

INTERPOSE(int, posix_spawn, pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
	  const posix_spawnattr_t *attributes, char *const *argv, char *const *given)
{
	ENVIRONMENT_WITH_SHIM(given);

	return real_posix_spawn()(pid, path, actions, attributes, argv, environment);
}

INTERPOSE(int, posix_spawnp, pid_t *pid, const char *file,
	  const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
	  char *const *argv, char *const *given)
{
	ENVIRONMENT_WITH_SHIM(given);

	return real_posix_spawnp()(pid, file, actions, attributes, argv, environment);
}

INTERPOSE(int, execv, const char *path, char *const *argv)
{
	return wrap_execve(path, argv, environ);
}

INTERPOSE(int, execvp, const char *file, char *const *argv)
{
	return wrap_execvpe(file, argv, environ);
}

static size_t count_arguments(const char *first, va_list *rest)
{
	size_t count = 0;
	va_list copy;

	va_copy(copy, *rest);
	for (const char *argument = first; argument; argument = va_arg(copy, const char *))
		count++;
	va_end(copy);
	return count;
}

/* The C library's execl() and its like do not go through the functions above. */
static int exec_list(__typeof__(&wrap_execve) exec, const char *path, const char *first,
		     va_list *rest, bool environment_follows)
{
	char *argv[count_arguments(first, rest) + 1];

	argv[0] = (char *)first;
	for (size_t i = 0; argv[i]; i++)
		argv[i + 1] = va_arg(*rest, char *);
	return exec(path, argv, environment_follows ? va_arg(*rest, char **) : environ);
}

#define INTERPOSE_EXEC_LIST(name, exec, environment_follows)                    \
	INTERPOSE(int, name, const char *path, const char *first, ...)          \
	{                                                                       \
		va_list rest;                                                   \
		int ret;                                                        \
                                                                                \
		va_start(rest, first);                                          \
		ret = exec_list(exec, path, first, &rest, environment_follows); \
		va_end(rest);                                                   \
		return ret;                                                     \
	}

INTERPOSE_EXEC_LIST(execl, wrap_execve, false)
INTERPOSE_EXEC_LIST(execle, wrap_execve, true)
INTERPOSE_EXEC_LIST(execlp, wrap_execvpe, false)
