/* SPDX-License-Identifier: MIT */
#ifndef ETHOSU_MON_ERROR_H
#define ETHOSU_MON_ERROR_H

/**
 * struct ethosu_mon_error - why a call failed
 * @message: the cause and, where there is one, the cure, with no final newline.
 *	It may quote a file name or other text that the caller passed in.
 *
 * A call that can fail returns a negative errno, and takes a pointer to one of
 * these as its last argument. The pointer may be NULL. Success leaves it alone.
 */
struct ethosu_mon_error {
	char message[512];
};

#endif /* ETHOSU_MON_ERROR_H */
