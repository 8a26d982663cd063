/* SPDX-License-Identifier: MIT */
/* For the printers that do not use bound.h yet. It goes with its last user. */
#ifndef LIB_LAYERS_BOUND_OLD_NAMES_H
#define LIB_LAYERS_BOUND_OLD_NAMES_H

#include "bound.h"

#define BOUND_PORT BOUND_SRAM
#define bound_id(profile, bound) ((void)(profile), bound_value(bound).id)
#define bound_name(profile, bound) bound_id(profile, bound)
#define bound_label(profile, bound) ((void)(profile), bound_value(bound).text)
#define bound_phrase(profile, bound) ((void)(profile), bound_in_words(bound))
#define measured_bytes(profile, which) ((profile)->total.memory_bytes[which])
#define planned_bytes(profile, which) bytes_in_plan(&(profile)->network->facts.build, which)

#endif /* LIB_LAYERS_BOUND_OLD_NAMES_H */
