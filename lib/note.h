/* SPDX-License-Identifier: MIT */
/* What a reader must know about a result. Code looks at a note's id and scope, never at its text. */
#ifndef LIB_NOTE_H
#define LIB_NOTE_H

#include <stdbool.h>
#include <stddef.h>

/* What it is about. */
enum note_scope {
	NOTE_MEASUREMENT, /* the whole run or file, so it is said once for all models */
	NOTE_MODEL, /* one model's frames or its file */
	NOTE_LAYERS, /* one model's layers */
};

enum note_level {
	NOTE_DETAIL, /* about the method; a short report may leave it out */
	NOTE_HINT, /* how to learn more */
	NOTE_PROBLEM, /* something failed or is missing */
};

struct note {
	char *id; /* for programs, such as "lost_jobs" */
	enum note_scope scope;
	enum note_level level;
	char *text; /* whole sentences */
};

/* It starts as zeroes. */
struct note_list {
	struct note *items;
	size_t count;
	bool out_of_memory; /* a note could not be added, so test this once after adding many */
};

/* A note that the list already has, to the letter, is not added again. */
void note_add(struct note_list *list, const char *id, enum note_scope scope, enum note_level level,
	      const char *format, ...) __attribute__((format(printf, 5, 6)));
/* Copies all of @from. */
void note_add_all(struct note_list *list, const struct note_list *from);
/* The first with this id, or NULL. */
const struct note *note_find(const struct note_list *list, const char *id);
/* Leaves it empty. */
void note_list_free(struct note_list *list);

/* For programs: "measurement", "model" or "layers". */
const char *note_scope_name(enum note_scope scope);

#endif /* LIB_NOTE_H */
