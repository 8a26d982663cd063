/* SPDX-License-Identifier: MIT */
/* Arrays on the heap. */
#ifndef LIB_ARRAY_H
#define LIB_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* For the condition of a loop. An empty array may be NULL, to which C allows no offset. */
#define array_end(items, count) ((count) ? (items) + (count) : (items))

/* Zeroed. NULL only if memory has run out, even for a @count of 0. */
static inline void *array_new(size_t count, size_t item_size)
{
	return calloc(MAX(count, 1), item_size);
}

static inline bool array_make_room_sized(void *address, size_t count, size_t item_size)
{
	void *array;

	memcpy(&array, address, sizeof(array));
	if (array && !powerof2(count))
		return true;
	array = reallocarray(array, MAX(2 * count, 1), item_size);
	if (array)
		memcpy(address, &array, sizeof(array));
	return array;
}

/*
 * Makes room for item number @count in an array that has only ever grown this way,
 * from NULL. If memory has run out, it yields false and leaves the array as it was.
 */
#define array_make_room(array, count) array_make_room_sized(&(array), count, sizeof(*(array)))

#endif /* LIB_ARRAY_H */
