/* SPDX-License-Identifier: MIT */
/*
 * How the shim in COMMAND talks to ethosu-mon. No file is involved, so nothing
 * depends on COMMAND's privileges or on free disk space, and nothing is left behind.
 *
 * What is rare goes as a notice to an abstract datagram socket. What happens at
 * each frame goes into a ring in shared memory, one for each process, which costs
 * no system call. The shim never waits for room in the ring.
 */
#ifndef PRELOAD_PROTOCOL_H
#define PRELOAD_PROTOCOL_H

#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "recording/app_event.h"
#include "stack/counting.h"

#define SHIM_FILE_NAME "libethosu-mon-preload.so"

/* Holds a struct shim_config, as two letters from 'a' to 'p' for each byte. */
#define SHIM_VARIABLE "ETHOSU_MON_SHIM_2"

struct shim_config {
	uint64_t address; /* of the socket, which any user can see */
	uint64_t key; /* which only COMMAND knows */
	struct job_request jobs;
};

static inline void shim_config_to_text(const struct shim_config *config,
				       char text[2 * sizeof(*config) + 1])
{
	const uint8_t *bytes = (const uint8_t *)config;

	for (size_t i = 0; i < sizeof(*config); i++) {
		*text++ = (char)('a' + bytes[i] / 16);
		*text++ = (char)('a' + bytes[i] % 16);
	}
	*text = '\0';
}

static inline socklen_t shim_address(const struct shim_config *config, struct sockaddr_un *address)
{
	static const char prefix[] = "\0ethosu-mon-";
	char *end;

	address->sun_family = AF_UNIX;
	end = mempcpy(address->sun_path, prefix, sizeof(prefix) - 1);
	for (unsigned int shift = 0; shift < 64; shift += 4)
		*end++ = (char)('a' + (config->address >> shift & 15));
	return end - (char *)address;
}

enum shim_notice_type {
	SHIM_NOTICE_RING, /* with the process's ring */
	SHIM_NOTICE_COMMANDS, /* with a command stream, whose stream_id() is @id */
	SHIM_NOTICE_NETWORK, /* likewise with a driver's network: a payload, or a whole model */
	SHIM_NOTICE_MODEL, /* the path of a model that it has opened follows. @id is the file's stamp */
	SHIM_NOTICE_WAKE, /* its ring is filling up */
	SHIM_NOTICE_FAILURE, /* it cannot report. @id is the errno */
	SHIM_NOTICE_PUZZLE, /* it does not understand the runtime. @id is an enum shim_puzzle */
};

enum shim_puzzle {
	SHIM_PUZZLE_DELEGATE,
	SHIM_PUZZLE_PLAN,
	SHIM_PUZZLE_NODE,
	SHIM_PUZZLE_ORDER,
	NUM_SHIM_PUZZLES
};

/* "With" means a sealed memfd. */
struct shim_notice {
	uint64_t key;
	uint64_t id;
	uint64_t type;
	uint64_t time_ns;
	uint64_t family; /* shared by a process that has opened models and those that it forks */
};

static inline bool is_model_name(const char *path)
{
	const char *suffix = strrchr(path, '.');

	return suffix && (!strcasecmp(suffix, ".tflite") || !strcasecmp(suffix, ".pte") ||
			  !strcasecmp(suffix, ".bpte"));
}

#define SHIM_MAX_CONTENT (1 << 30)

/* The data follows, and its size is a power of two. */
struct shim_ring {
	_Atomic uint32_t head, tail; /* bytes written and read */
	_Atomic uint32_t lost_jobs, lost_events;
	_Atomic uint32_t closed; /* the measurement is over */
	_Atomic uint32_t same_ids; /* the process is known to be in ethosu-mon's PID namespace */
	uint32_t pid; /* as the process knows itself */
	char comm[PROCESS_NAME_SIZE];
	uint8_t data[];
};

static inline uint32_t shim_ring_size(const struct shim_config *config)
{
	return config->jobs.mode == JOBS_TRACE ? 4 << 20 : 512 << 10;
}

/*
 * The other types of message are app_event_types. A stream is named by the @id of its notice.
 * After a PLAN_CPU or PLAN_NPU come all the operators of its step, as 32-bit numbers. After
 * a MARK or a STAGE comes a struct shim_mark.
 */
#define SHIM_MESSAGE_JOB 256 /* a struct job_report and its trace follow; @id is its network */

struct shim_message {
	uint32_t type;
	uint32_t size; /* of what follows */
	uint64_t time_ns;
	uint64_t id;
	uint32_t tid; /* in the process's own PID namespace */
	uint32_t step;
};

struct shim_mark {
	uint64_t start_ns; /* of a stage */
	char name[APP_NAME_SIZE];
};

#endif /* PRELOAD_PROTOCOL_H */
