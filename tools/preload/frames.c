// SPDX-License-Identifier: MIT
/* Stands in for the calls by which TensorFlow Lite runs a model, to see the edges of frames. */
#include <errno.h>
#include <link.h>
#include <stdio.h>

#include "channel.h"
#include "interpose.h"

/* Each takes the interpreter, and returns a TfLiteStatus. */
typedef int (*invoke_function)(void *interpreter);

#define STATUS_ERROR 1

/* A process may hold several runtimes, so the function depends on who calls. */
struct binding {
	const void *caller;
	invoke_function function;
};

struct object_search {
	size_t skip;
	char path[512];
};

static __thread unsigned int depth;

static int name_object(struct dl_phdr_info *object, size_t size, void *data)
{
	struct object_search *search = data;

	(void)size;
	if (search->skip--)
		return 0;
	snprintf(search->path, sizeof(search->path), "%s", object->dlpi_name);
	return 1;
}

/* Looks in a library and in those that it needs. One that has the function stays loaded. */
static invoke_function find_from(const char *path, const char *name)
{
	void *library = path && *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	void *function = library ? dlsym(library, name) : NULL;
	Dl_info found, self;

	if (function && dladdr(function, &found) && dladdr(find_from, &self) &&
	    found.dli_fbase != self.dli_fbase)
		return function;
	if (library)
		dlclose(library);
	return NULL;
}

/* RTLD_NEXT misses a runtime that came with a plug-in or a Python module, whose calls come here. */
static invoke_function find_real(const char *name, const void *caller)
{
	invoke_function function = dlsym(RTLD_NEXT, name);
	struct object_search search;
	Dl_info from;

	if (!function && dladdr(caller, &from))
		function = find_from(from.dli_fname, name);
	/* After a tail call, the caller is not known. */
	for (size_t index = 0; !function; index++) {
		search.skip = index;
		if (!dl_iterate_phdr(name_object, &search))
			break;
		function = find_from(search.path, name);
	}
	dlerror();
	return function;
}

static void put_edge(enum app_event_type type, const void *interpreter)
{
	int saved = errno;

	if (channel_config())
		channel_put_event(type, (uintptr_t)interpreter);
	errno = saved;
}

static int run_frame(void *interpreter, struct binding *binding, const char *name,
		     const void *caller)
{
	invoke_function function;
	int status;

	if (binding->caller != caller)
		*binding = (struct binding){ caller, find_real(name, caller) };
	function = binding->function;
	if (!function)
		return STATUS_ERROR;

	if (!depth++)
		put_edge(APP_FRAME_BEGIN, interpreter);
	status = function(interpreter);
	if (!--depth)
		put_edge(status ? APP_FRAME_FAILED : APP_FRAME_END, interpreter);
	return status;
}

#define FRAME_FUNCTION(wrapper, symbol)                                                        \
	__attribute__((visibility("default"))) int wrapper(void *interpreter) __asm__(symbol); \
	int wrapper(void *interpreter)                                                         \
	{                                                                                      \
		static __thread struct binding binding;                                        \
                                                                                               \
		return run_frame(interpreter, &binding, symbol, __builtin_return_address(0));  \
	}

/* The C API, and then the C++ API with and without the namespace "impl" of later releases. */
FRAME_FUNCTION(c_invoke, "TfLiteInterpreterInvoke")
FRAME_FUNCTION(c_invoke_signature, "TfLiteSignatureRunnerInvoke")
FRAME_FUNCTION(invoke, "_ZN6tflite4impl11Interpreter6InvokeEv")
FRAME_FUNCTION(invoke_signature, "_ZN6tflite4impl15SignatureRunner6InvokeEv")
FRAME_FUNCTION(old_invoke, "_ZN6tflite11Interpreter6InvokeEv")
FRAME_FUNCTION(old_invoke_signature, "_ZN6tflite15SignatureRunner6InvokeEv")
