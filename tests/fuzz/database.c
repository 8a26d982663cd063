// SPDX-License-Identifier: MIT
/* The input is tried as Vela's database, or as the per-layer CSV beside a good database. */
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "common/alloc.h"
#include "model/vela.h"

static void load(const struct vela_files *files)
{
	struct ethosu_mon_model *model = NULL;
	struct network network = { 0 };

	if (!vela_load(getenv("FUZZ_MODEL"), files, &model, &network, NULL, NULL))
		network_label_rest(&network);
	network_free(&network);
	ethosu_mon_model_close(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);
	char *path = text_printf("/proc/self/fd/%d", fd);

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	if (size && *data == '<')
		load(&(struct vela_files){ .database = path });
	else
		load(&(struct vela_files){ .database = "tests/unit/data/demo_debug.xml",
					   .per_layer = path });
	free(path);
	close(fd);
	return 0;
}
