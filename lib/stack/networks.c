// SPDX-License-Identifier: MIT
#include "networks.h"

#include <stdlib.h>

#include "error.h"

static int load_stream(const struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
		       const struct network_ops *ops, struct loaded_network *networks, size_t index,
		       struct ethosu_mon_error *error)
{
	const struct ethosu_mon_stream *stream = ethosu_mon_model_get_stream(model, index);
	struct loaded_network *loaded = &networks[index];
	int weights;

	loaded->network = ops->create_network(job,
					      (struct byte_span){ stream->commands, stream->size },
					      error);
	if (loaded->network < 0)
		return loaded->network;
	if (loaded->weights || !stream->region_size[REGION_WEIGHTS])
		return 0;

	weights = ops->create_buffer(job->fd, region_shared_size(model, index, REGION_WEIGHTS),
				     stream->weights, error);
	if (weights < 0)
		return weights;
	loaded->owns_weights = true;
	for (size_t i = index; i < job->num_streams; i++)
		if (region_is_shared(stream, ethosu_mon_model_get_stream(model, i), REGION_WEIGHTS))
			networks[i].weights = weights;
	return 0;
}

int ethosu_networks_load(const struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
			 const struct network_ops *ops, struct loaded_network **networks,
			 struct ethosu_mon_error *error)
{
	int ret = 0;

	*networks = calloc(job->num_streams, sizeof(**networks));
	if (!*networks)
		return fail_memory(error);
	for (size_t i = 0; i < job->num_streams && !ret; i++)
		ret = load_stream(job, model, ops, *networks, i, error);
	return ret;
}

void ethosu_networks_unload(const struct ethosu_mon_job *job, struct loaded_network *networks)
{
	for (size_t i = 0; networks && i < job->num_streams; i++) {
		close_object(networks[i].network);
		if (networks[i].owns_weights)
			close(networks[i].weights);
	}
	free(networks);
}
