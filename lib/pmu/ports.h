/* SPDX-License-Identifier: MIT */
/* What each product calls its two memory ports, and its events. Code uses U65's names. */
#ifndef LIB_PMU_PORTS_H
#define LIB_PMU_PORTS_H

/* Port 0 or 1: "axi0" and "axi1", or on U85 "sram" and "ext". */
const char *ethosu_port_name(const char *product, unsigned int port);
/* On U85, "axi1_rd_stall_limit" gives "ext_rd_stall_limit". Otherwise @event, even NULL. */
const char *ethosu_event_name_on(const char *product, const char *event);

#endif /* LIB_PMU_PORTS_H */
