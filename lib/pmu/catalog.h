/* SPDX-License-Identifier: MIT */
/* The events that each product has, and their names. */
#ifndef LIB_PMU_CATALOG_H
#define LIB_PMU_CATALOG_H

#include <ethosu-mon.h>

#define ETHOSU_CODE_CYCLE 0x011
#define ETHOSU_CODE_NPU_ACTIVE 0x023

enum ethosu_kind {
	ETHOSU_KIND_CORE,
	ETHOSU_KIND_IDLE,
	ETHOSU_KIND_PORT,
	ETHOSU_KIND_PORT_IDLE,
	ETHOSU_KIND_LATENCY,
};

struct ethosu_product {
	const char *name;
	unsigned int column; /* of a row's ordinals */
	uint32_t channels; /* a bit for each value of axi_channel */
	uint32_t ports; /* and of axi_port */
	uint32_t port_masks; /* and of exclude_ports */
	const char *port_names[2];
};

struct ethosu_row {
	const char *name;
	const char *description;
	uint16_t code;
	int16_t ordinals[2];
	enum ethosu_kind kind;
};

const struct ethosu_product *ethosu_catalog_product(const char *name);
/* The product's first row if @row is NULL, else the one after it. NULL after the last. */
const struct ethosu_row *ethosu_catalog_next(const struct ethosu_product *product,
					     const struct ethosu_row *row);
/* Takes a name, 0xCODE or enum:ORDINAL in lower case. NULL, with advice, if there is none. */
const struct ethosu_row *ethosu_catalog_find(const struct ethosu_product *product, const char *word,
					     struct ethosu_mon_error *error);

#endif /* LIB_PMU_CATALOG_H */
