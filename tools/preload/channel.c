// SPDX-License-Identifier: MIT
/* It keeps no descriptor open, since the application may close or reuse any. */
#include "channel.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "interpose.h"

#define MAX_SENT 4096
/* Only as many notices as the kernel allows can queue, which may be 10. */
#define SEND_TIMEOUT_S 2
/* SO_SNDTIMEO in the form that takes two longs, whatever the size of time_t. */
#define SEND_TIMEOUT_OPTION 21

static struct shim_config config;
static char variable[sizeof(SHIM_VARIABLE "=") + 2 * sizeof(config)];
static _Atomic bool measuring;
static _Atomic bool stalled; /* ethosu-mon does not answer, so no notice waits for it */
static _Atomic pid_t model_opener;
static _Atomic uint64_t family;
static _Atomic uint32_t epoch = 1;
static __thread uint32_t own_tid; /* 0 until the thread's first message */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct shim_ring *ring;
static bool ring_failed;
static bool after_loss;
static uint64_t sent[MAX_SENT];
static size_t num_sent;

static void lock_channel(void)
{
	pthread_mutex_lock(&lock);
}

static void unlock_channel(void)
{
	pthread_mutex_unlock(&lock);
}

static void forget_ring(void)
{
	if (ring)
		munmap(ring, sizeof(*ring) + shim_ring_size(&config));
	ring = NULL;
	own_tid = 0;
	epoch++;
	unlock_channel();
}

static void read_config(void)
{
	const char *text = secure_getenv(SHIM_VARIABLE);
	uint8_t *bytes = (uint8_t *)&config;

	if (!text || strlen(text) != 2 * sizeof(config))
		return;
	for (size_t i = 0; i < sizeof(config); i++)
		bytes[i] = (uint8_t)((text[2 * i] - 'a') * 16 + text[2 * i + 1] - 'a');
	memcpy(stpcpy(variable, SHIM_VARIABLE "="), text, 2 * sizeof(config));
	pthread_atfork(lock_channel, unlock_channel, forget_ring);
	measuring = true;
}

const struct shim_config *channel_config(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_config);
	return measuring ? &config : NULL;
}

/* The application may clear its environment before it first uses the NPU. */
static __attribute__((constructor)) void read_config_early(void)
{
	channel_config();
}

char *channel_variable(void)
{
	return variable;
}

/* Handlers that are added later run earlier, so the channel's lock is taken last. */
void channel_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
	if (channel_config())
		pthread_atfork(before, in_parent, in_child);
}

/* @fd may be -1, and @text NULL. */
static bool send_notice(enum shim_notice_type type, uint64_t id, int fd, const char *text)
{
	struct shim_notice notice = { config.key, id, type, now_ns(), family };
	struct iovec parts[] = { { &notice, sizeof(notice) },
				 { (void *)text, text ? strlen(text) : 0 } };
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(fd))];
	} control = { .room = { 0 } };
	const long timeout[2] = { SEND_TIMEOUT_S };
	struct sockaddr_un address;
	struct msghdr message = { .msg_name = &address, .msg_iov = parts, .msg_iovlen = 2 };
	int flags = MSG_NOSIGNAL | (stalled || type == SHIM_NOTICE_WAKE ? MSG_DONTWAIT : 0);
	int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), code = 0;

	if (sender < 0)
		return false;
	message.msg_namelen = shim_address(&config, &address);
	if (fd >= 0) {
		control.header = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(fd)),
						   .cmsg_level = SOL_SOCKET,
						   .cmsg_type = SCM_RIGHTS };
		memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
		message.msg_control = &control;
		message.msg_controllen = sizeof(control);
	}
	syscall(SYS_setsockopt, sender, SOL_SOCKET, SEND_TIMEOUT_OPTION, timeout, sizeof(timeout));
	if (TEMP_FAILURE_RETRY(syscall(SYS_sendmsg, sender, &message, flags)) < 0)
		code = errno;
	raw_close(sender);

	if (type != SHIM_NOTICE_WAKE)
		stalled = code == EAGAIN;
	if (code == ECONNREFUSED)
		measuring = false;
	return !code;
}

/* Returns a mapping of the new file @fd, or NULL having told ethosu-mon why not. */
static void *create_shared(size_t size, int *fd)
{
	void *memory = MAP_FAILED;
	struct rlimit limit;

	*fd = -1;
	/* To pass this limit is to be killed by SIGXFSZ. */
	if (size > SHIM_MAX_CONTENT || (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < size))
		errno = EFBIG;
	else
		*fd = memfd_create("ethosu-mon", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (*fd >= 0 && !ftruncate(*fd, (off_t)size) &&
	    !fcntl(*fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW))
		memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
	if (memory != MAP_FAILED)
		return memory;

	send_notice(SHIM_NOTICE_FAILURE, errno, -1, NULL);
	if (*fd >= 0)
		raw_close(*fd);
	return NULL;
}

static bool was_sent(uint64_t id)
{
	for (size_t i = 0; i < MIN(num_sent, MAX_SENT); i++)
		if (sent[i] == id)
			return true;
	return false;
}

uint64_t channel_send_content(enum shim_notice_type type, const void *content, size_t size)
{
	int fd;
	void *copy = size ? create_shared(size, &fd) : NULL;
	uint64_t id;

	if (!copy)
		return 0;
	/* The original may be in memory that is not cached, so it is read only once. */
	id = stream_id(memcpy(copy, content, size), size);
	munmap(copy, size);

	lock_channel();
	if (!was_sent(id) && send_notice(type, id, fd, NULL))
		sent[num_sent++ % MAX_SENT] = id;
	unlock_channel();
	raw_close(fd);
	return id;
}

void channel_send_model(const char *path, uint64_t stamp)
{
	pid_t pid = getpid();

	if (atomic_exchange(&model_opener, pid) != pid)
		family = now_ns();
	send_notice(SHIM_NOTICE_MODEL, stamp, -1, path);
}

void channel_send_puzzle(enum shim_puzzle puzzle)
{
	send_notice(SHIM_NOTICE_PUZZLE, puzzle, -1, NULL);
}

uint32_t channel_epoch(void)
{
	return epoch;
}

static void read_comm(char comm[PROCESS_NAME_SIZE])
{
	int fd = (int)syscall(SYS_openat, AT_FDCWD, "/proc/self/comm", O_RDONLY | O_CLOEXEC);
	long length;

	if (fd < 0)
		return;
	length = syscall(SYS_read, fd, comm, PROCESS_NAME_SIZE);
	comm[MAX(length, 1) - 1] = '\0';
	raw_close(fd);
}

static bool open_ring(void)
{
	size_t size = sizeof(*ring) + shim_ring_size(&config);
	int fd;

	if (ring && ring->closed)
		measuring = false;
	if (ring || ring_failed || !measuring)
		return ring && measuring;

	ring = create_shared(size, &fd);
	ring_failed = !ring;
	if (!ring)
		return false;
	ring->pid = getpid();
	read_comm(ring->comm);
	if (!send_notice(SHIM_NOTICE_RING, 0, fd, NULL)) {
		munmap(ring, size);
		ring = NULL;
	}
	raw_close(fd);
	return ring;
}

static uint32_t copy_in(uint32_t head, const void *data, size_t size)
{
	uint32_t ring_size = shim_ring_size(&config), offset = head & (ring_size - 1);
	size_t first = MIN(size, ring_size - offset);

	memcpy(ring->data + offset, data, first);
	memcpy(ring->data, (const uint8_t *)data + first, size - first);
	return head + size;
}

/* The message's body is @first_size bytes of @first, and then @rest. False if there is no room. */
static bool put(struct shim_message message, const void *first, size_t first_size, const void *rest)
{
	uint32_t ring_size = shim_ring_size(&config), head = ring->head, used = head - ring->tail;
	struct shim_message loss = { .type = APP_EVENTS_LOST, .time_ns = message.time_ns };
	uint32_t size = (after_loss ? sizeof(loss) : 0) + sizeof(message) + message.size;
	bool is_new_thread = !own_tid;

	if (size > ring_size - used)
		return false;
	if (is_new_thread)
		own_tid = syscall(SYS_gettid);
	message.tid = own_tid;
	if (after_loss)
		head = copy_in(head, &loss, sizeof(loss));
	after_loss = false;
	head = copy_in(head, &message, sizeof(message));
	if (first_size)
		head = copy_in(head, first, first_size);
	if (message.size > first_size)
		head = copy_in(head, rest, message.size - first_size);
	ring->head = head;

	/* A thread's number in another namespace can be translated only while the thread exists. */
	if ((used < ring_size / 4 && used + size >= ring_size / 4) ||
	    (is_new_thread && !ring->same_ids))
		send_notice(SHIM_NOTICE_WAKE, 0, -1, NULL);
	return true;
}

/* A wake-up that is refused is also how the shim learns that ethosu-mon was killed. */
static void count_loss(_Atomic uint32_t *losses)
{
	if ((*losses)++ % 64 == 0)
		send_notice(SHIM_NOTICE_WAKE, 0, -1, NULL);
}

void channel_put(struct shim_message message, const void *body)
{
	lock_channel();
	if (open_ring()) {
		message.time_ns = now_ns();
		if (!put(message, body, message.size, NULL)) {
			after_loss = true;
			epoch++;
			count_loss(&ring->lost_events);
		}
	}
	unlock_channel();
}

void channel_put_event(enum app_event_type type, uint64_t id)
{
	channel_put((struct shim_message){ .type = type, .id = id }, NULL);
}

void channel_put_job(uint64_t network, const struct job_report *job, const struct trace_slot *trace)
{
	struct shim_message message = {
		.type = SHIM_MESSAGE_JOB,
		.size = sizeof(*job) + job->trace_length * sizeof(*trace),
		.time_ns = job->submitted_ns,
		.id = network,
	};

	lock_channel();
	if (open_ring() && !put(message, job, sizeof(*job), trace) && job->state != JOB_AWAITED)
		count_loss(&ring->lost_jobs);
	unlock_channel();
}

void channel_lose_job(void)
{
	lock_channel();
	if (open_ring())
		ring->lost_jobs++;
	unlock_channel();
}
