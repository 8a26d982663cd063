/* SPDX-License-Identifier: MIT */
/* The events that stat counts. */
#ifndef TOOLS_STAT_EVENT_CHOICE_H
#define TOOLS_STAT_EVENT_CHOICE_H

#include <ethosu-mon.h>

/*
 * @named is the user's list, or NULL. @list gets each of its events once, and @num_shown
 * their number. npu_active may follow them. Free @list. Returns an exit code.
 */
int stat_choose_events(const struct ethosu_mon_npu_info *info, const char *named, char **list,
		       size_t *num_shown);

#endif /* TOOLS_STAT_EVENT_CHOICE_H */
