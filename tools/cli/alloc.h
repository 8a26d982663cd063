/* SPDX-License-Identifier: MIT */
/* Allocation that exits when memory runs out. The library's own is in array.h. */
#ifndef TOOLS_CLI_ALLOC_H
#define TOOLS_CLI_ALLOC_H

#include <stdio.h>

#include "array.h"
#include "message.h"
#include "text_list.h"

#define must_new(count, item_size) must(array_new(count, item_size))
#define must_make_room(array, count) \
	((array) = must(array_make_room(array, count) ? (array) : NULL))
#define text_printf(...) ((char *)must(text_format(__VA_ARGS__)))

#endif /* TOOLS_CLI_ALLOC_H */
