/* SPDX-License-Identifier: MIT */
#ifndef PRELOAD_CAPTURE_PROTOCOL_H
#define PRELOAD_CAPTURE_PROTOCOL_H

/*
 * Names a file to which the shim appends each command stream that a process
 * creates: a native uint32_t of its size, and then its bytes.
 */
#define CAPTURE_FILE_VARIABLE "ETHOSU_MON_CAPTURE"

#define CAPTURE_SHIM_NAME "libethosu-mon-preload.so"

#endif /* PRELOAD_CAPTURE_PROTOCOL_H */
