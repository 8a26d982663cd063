/* SPDX-License-Identifier: MIT */
/* Fills ncurses' screen. It draws in ASCII, which every serial console has. */
#ifndef TOOLS_TOP_DRAW_H
#define TOOLS_TOP_DRAW_H

#include "top.h"

void top_draw_figures(const struct top_view *view);
void top_draw_help(const struct top_view *view);

#endif /* TOOLS_TOP_DRAW_H */
