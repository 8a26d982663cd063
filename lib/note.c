// SPDX-License-Identifier: MIT
#include "note.h"

#include <stdarg.h>
#include <stdio.h>

#include "array.h"

static bool has_note(const struct note_list *list, const struct note *note)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i].id, note->id) &&
		    !strcmp(list->items[i].text, note->text))
			return true;
	return false;
}

void note_add(struct note_list *list, const char *id, enum note_scope scope, enum note_level level,
	      const char *format, ...)
{
	struct note note = { .id = strdup(id), .scope = scope, .level = level };
	va_list args;

	va_start(args, format);
	if (vasprintf(&note.text, format, args) < 0)
		note.text = NULL;
	va_end(args);

	if (!note.id || !note.text || !array_make_room(list->items, list->count)) {
		list->out_of_memory = true;
	} else if (!has_note(list, &note)) {
		list->items[list->count++] = note;
		return;
	}
	free(note.id);
	free(note.text);
}

void note_add_all(struct note_list *list, const struct note_list *from)
{
	for (size_t i = 0; i < from->count; i++) {
		const struct note *note = &from->items[i];

		note_add(list, note->id, note->scope, note->level, "%s", note->text);
	}
	list->out_of_memory |= from->out_of_memory;
}

const struct note *note_find(const struct note_list *list, const char *id)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i].id, id))
			return &list->items[i];
	return NULL;
}

void note_list_free(struct note_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free(list->items[i].id);
		free(list->items[i].text);
	}
	free(list->items);
	*list = (struct note_list){ 0 };
}

const char *note_scope_name(enum note_scope scope)
{
	static const char *const names[] = {
		[NOTE_MEASUREMENT] = "measurement",
		[NOTE_MODEL] = "model",
		[NOTE_LAYERS] = "layers",
	};

	return names[scope];
}
