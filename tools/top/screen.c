// SPDX-License-Identifier: MIT
/* Takes over the terminal for top, and follows its keys. */
#include "cli/message.h"
#include "draw.h"

#ifdef HAVE_NCURSES

#include <curses.h>
#include <sys/mman.h>
#include <unistd.h>

#define CONTROL_L '\f'

static SCREEN *screen;
static bool shows_help;
/* Messages wait in a file, or they would vanish with the screen. */
static FILE *held_messages;
static int real_stderr;

void top_screen_draw(const struct top_view *view)
{
	erase();
	if (shows_help)
		top_draw_help(view);
	else
		top_draw_figures(view);
	refresh();
}

bool top_screen_handle_input(const struct top_view *view)
{
	int key;

	if (!isatty(STDIN_FILENO))
		return false;

	while ((key = getch()) != ERR) {
		if (key == 'q' || key == 'Q')
			return true;
		if (key == CONTROL_L)
			clearok(curscr, TRUE);
		else if (key != KEY_RESIZE)
			shows_help = !shows_help && (key == 'h' || key == 'H' || key == '?');
		top_screen_draw(view);
	}
	return false;
}

bool top_screen_open(void)
{
	screen = newterm(NULL, stdout, stdin);
	if (!screen || !tigetstr("cup")) {
		if (screen) {
			endwin();
			delscreen(screen);
		}
		print_warning("printing lines, as ncurses cannot draw on TERM=%s; try TERM=vt100",
			      getenv("TERM") ?: "");
		return false;
	}
	cbreak();
	noecho();
	nodelay(stdscr, TRUE);
	curs_set(0);

	held_messages = must(fdopen(memfd_create("messages", MFD_CLOEXEC), "r"));
	real_stderr = dup(STDERR_FILENO);
	dup2(fileno(held_messages), STDERR_FILENO);
	return true;
}

void top_screen_close(void)
{
	int byte;

	endwin();
	delscreen(screen);
	dup2(real_stderr, STDERR_FILENO);
	close(real_stderr);
	fseek(held_messages, 0, SEEK_SET);
	while ((byte = fgetc(held_messages)) != EOF)
		fputc(byte, stderr);
	fclose(held_messages);
}

#else /* HAVE_NCURSES */

bool top_screen_open(void)
{
	print_warning("printing lines, as this ethosu-mon was built without ncurses");
	return false;
}

void top_screen_draw(const struct top_view *view)
{
	(void)view;
}

bool top_screen_handle_input(const struct top_view *view)
{
	(void)view;
	return false;
}

void top_screen_close(void)
{
}

#endif /* HAVE_NCURSES */
