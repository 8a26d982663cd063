/* SPDX-License-Identifier: MIT */
/* Reports the command streams that the application gives to accel/ethosu. */
#ifndef PRELOAD_ACCEL_H
#define PRELOAD_ACCEL_H

#include "stack/accel/accel_abi.h"

/* After the request has succeeded, on a descriptor of any driver. */
void accel_commands_created(int fd, const struct accel_commands *commands);
/* Before the request, likewise. */
void accel_submitting(int fd, const struct accel_submit *submit);

#endif /* PRELOAD_ACCEL_H */
