// SPDX-License-Identifier: MIT
/* An external delegate for runtime.c, which does the delegate's work for it. */
#include <dlfcn.h>
#include <stdbool.h>

#include "preload/tflite_abi.h"

struct tflite_delegate *tflite_plugin_create_delegate(char **keys, char **values, size_t count,
						      void *prepare);
bool finds_itself_next(void);

struct tflite_delegate *tflite_plugin_create_delegate(char **keys, char **values, size_t count,
						      void *prepare)
{
	static struct tflite_delegate delegate;

	delegate.prepare = prepare;
	return keys || values || count ? NULL : &delegate;
}

/* RTLD_NEXT looks only after the library that asks. The shim comes before this one. */
bool finds_itself_next(void)
{
	return dlsym(RTLD_NEXT, "finds_itself_next");
}
