// SPDX-License-Identifier: MIT
#include "app_records.h"

#include <ctype.h>
#include <stdarg.h>

#include "cli/alloc.h"

void app_put_event(const struct consumer *consumer, const struct app_event *event)
{
	consumer_take(consumer, &(struct record){ .kind = RECORD_APP, .app = event });
}

void app_put_network(const struct consumer *consumer, enum record_kind kind,
		     const struct network *network)
{
	consumer_take(consumer, &(struct record){ .kind = kind, .network = network });
}

void app_warn(const struct consumer *consumer, const char *id, const char *format, ...)
{
	char *clause, *sentence;
	va_list args;
	int length;

	va_start(args, format);
	length = vasprintf(&clause, format, args);
	va_end(args);
	must_succeed(length < 0);

	print_warning("%s", clause);
	sentence = text_printf("%c%s.", toupper((unsigned char)*clause), clause + 1);
	consumer_take(consumer, &(struct record){ .kind = RECORD_NOTE,
						  .note_id = id,
						  .note_text = sentence });
	free(sentence);
	free(clause);
}
