// SPDX-License-Identifier: MIT
#include "load.h"

#include "describe.h"
#include "error.h"
#include "model/formats/model.h"

static int fill_network(struct network *network, const struct ethosu_mon_model *model,
			const char *path, struct ethosu_mon_error *error)
{
	struct ethosu_mon_error cause;
	int ret = network_add_model(network, model, path, &cause);

	if (!ret)
		ret = describe_model(&network->facts, model, &cause);
	if (ret)
		return fail(error, -ret, "%s: %s", path, cause.message);
	network->num_cpu_operators = network->facts.num_cpu_operators;
	return 0;
}

int network_load(struct network *network, const char *path, const struct vela_files *files,
		 struct ethosu_mon_model **model, struct ethosu_mon_error *error)
{
	struct ethosu_mon_model *opened;
	int ret = ethosu_model_open_any(path, &opened, error);

	if (model)
		*model = NULL;
	/* Here EINVAL would mean a wrong request, not a wrong kind of file. */
	if (ret)
		return ret == -EINVAL ? -EBADMSG : ret;

	ret = fill_network(network, opened, path, error);
	if (!ret)
		ret = vela_read_files(network, path, files, error);
	if (!ret && model && opened->num_streams)
		*model = opened;
	else
		ethosu_mon_model_close(opened);
	return ret;
}
