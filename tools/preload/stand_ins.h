/* SPDX-License-Identifier: MIT */
/*
 * Functions to put in place of a runtime's function pointers. Each real function gets one of
 * its own. So it is always the one that runs, wherever the runtime copies or moves the pointer.
 */
#ifndef PRELOAD_STAND_INS_H
#define PRELOAD_STAND_INS_H

#include <stdbool.h>

#include "tflite_abi.h"

/* It must call @real with the other two. */
typedef int (*stand_in_handler)(struct tflite_context *context, void *subject,
				tflite_function real);

/* Has calls through *@pointer go to @handler, unless they do already. False if none is left. */
bool stand_in_for(tflite_function *pointer, stand_in_handler handler);
bool is_stand_in(tflite_function function);

#endif /* PRELOAD_STAND_INS_H */
