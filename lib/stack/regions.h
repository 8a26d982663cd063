/* SPDX-License-Identifier: MIT */
/* Which of a model's streams can use one buffer for a region, and how large it must be. */
#ifndef LIB_STACK_REGIONS_H
#define LIB_STACK_REGIONS_H

#include <stdbool.h>
#include <sys/param.h>

#include "model/formats/model.h"

static inline bool region_is_shared(const struct ethosu_mon_stream *first,
				    const struct ethosu_mon_stream *other, unsigned int region)
{
	return other->region_size[region] &&
	       (region != REGION_WEIGHTS || first->weights.data == other->weights.data);
}

/* For stream @first and all later ones that share the region with it. */
static inline uint64_t region_shared_size(const struct ethosu_mon_model *model, size_t first,
					  unsigned int region)
{
	const struct ethosu_mon_stream *stream = ethosu_mon_model_get_stream(model, first), *other;
	uint64_t size = region == REGION_WEIGHTS ? stream->weights.size : 0;

	for (size_t i = first; (other = ethosu_mon_model_get_stream(model, i)); i++)
		if (region_is_shared(stream, other, region))
			size = MAX(size, other->region_size[region]);
	return size;
}

#endif /* LIB_STACK_REGIONS_H */
