/* SPDX-License-Identifier: MIT */
/* libethosu-profile: reads recordings, and says where a model's time goes. */
#ifndef ETHOSU_PROFILE_H
#define ETHOSU_PROFILE_H

#include <ethosu-mon.h>

#endif /* ETHOSU_PROFILE_H */
