/* SPDX-License-Identifier: MIT */
/* The ID and CONFIG registers, as the drivers that stem from Arm's report them. */
#ifndef LIB_STACK_IDENTITY_H
#define LIB_STACK_IDENTITY_H

#include <stdint.h>

struct npu_identity {
	uint32_t version_status, version_minor, version_major, product_major;
	uint32_t architecture_patch, architecture_minor, architecture_major;
	uint32_t log2_macs, stream_version, custom_dma;
};

static inline uint32_t identity_id(const struct npu_identity *has)
{
	return has->architecture_major << 28 | has->architecture_minor << 20 |
	       has->architecture_patch << 16 | has->product_major << 12 | has->version_major << 8 |
	       has->version_minor << 4 | has->version_status;
}

/* Without the product, and without the fields that differ between products. */
static inline uint32_t identity_config(const struct npu_identity *has)
{
	return has->custom_dma << 27 | has->stream_version << 4 | has->log2_macs;
}

#endif /* LIB_STACK_IDENTITY_H */
