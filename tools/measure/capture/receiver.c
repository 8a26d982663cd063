// SPDX-License-Identifier: MIT
#include "receiver.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "error.h"
#include "proc.h"

/* Other users can send to the socket too, and must not keep us from the rest of our work. */
#define MAX_NOTICES_AT_ONCE 4096
#define MAX_KNOWN_THREADS 64

struct sender {
	struct sender *next;
	pid_t pid;
	char comm[PROCESS_NAME_SIZE];
	bool gone;
	pid_t inner_pid; /* in its own PID namespace */
	struct known_thread {
		uint32_t inner, ours;
	} threads[MAX_KNOWN_THREADS];
	struct shim_ring *ring;
	uint32_t tail, end; /* of what this round delivers */
	uint32_t lost_jobs, lost_events; /* as last reported */
	uint64_t last_ns; /* of the last message that was delivered */
	struct shim_message waiting; /* at @tail, unless that is @end */
};

struct receiver {
	int socket;
	uint64_t key;
	uint32_t ring_size;
	const struct receiver_hooks *hooks;
	void *data;
	struct sender *processes;
	void *body;
	size_t body_room;
};

int receiver_open(struct shim_config *config, const struct receiver_hooks *hooks, void *data,
		  struct receiver **result, struct ethosu_mon_error *error)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), ret;
	struct sockaddr_un address;

	/* A board that has just booted may have little entropy, and we must not wait for more. */
	if (fd < 0 || getrandom(&config->address, sizeof(config->address), GRND_INSECURE) < 0 ||
	    getrandom(&config->key, sizeof(config->key), GRND_INSECURE) < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, (struct sockaddr *)&address, shim_address(config, &address))) {
		ret = fail_errno(error, "cannot create a socket for the shim");
		if (fd >= 0)
			close(fd);
		return ret;
	}
	*result = must_new(1, sizeof(**result));
	**result = (struct receiver){ .socket = fd,
				      .key = config->key,
				      .ring_size = shim_ring_size(config),
				      .hooks = hooks,
				      .data = data };
	return 0;
}

int receiver_fd(const struct receiver *receiver)
{
	return receiver->socket;
}

/* The size of a memfd, or 0. One that could shrink, or has huge pages, could give us SIGBUS. */
static size_t sealed_size(int fd)
{
	int seals = fcntl(fd, F_GET_SEALS);
	struct statfs file_system;
	struct stat status;

	if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstatfs(fd, &file_system) ||
	    file_system.f_type != TMPFS_MAGIC || fstat(fd, &status) ||
	    status.st_size > SHIM_MAX_CONTENT)
		return 0;
	return status.st_size;
}

/* A copy, since the sender could change a mapping while it is being parsed. */
static struct byte_span read_content(int fd)
{
	size_t size = sealed_size(fd);
	uint8_t *copy = size ? malloc(size) : NULL;

	return (struct byte_span){ copy,
				   copy && pread(fd, copy, size, 0) == (ssize_t)size ? size : 0 };
}

static void add_process(struct receiver *receiver, pid_t pid, int fd)
{
	size_t size = sizeof(struct shim_ring) + receiver->ring_size;
	struct sender **link = &receiver->processes, *process;
	void *ring = MAP_FAILED;

	/* We take all its pages now, so that the application need not while it runs frames. */
	if (sealed_size(fd) == size)
		ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
	if (ring == MAP_FAILED)
		return;
	/* The child that loads a model may be another user. */
	madvise(ring, size, MADV_DONTFORK);
	/* A process that has run another program has a new ring. */
	for (; *link; link = &(*link)->next)
		(*link)->gone |= (*link)->pid == pid;
	process = must_new(1, sizeof(*process));
	process->pid = pid;
	process->ring = ring;
	memcpy(process->comm, process->ring->comm, sizeof(process->comm) - 1);
	process->inner_pid = (pid_t)process->ring->pid;
	process->ring->same_ids = process->inner_pid == pid;
	*link = process;
}

static void handle_notice(struct receiver *receiver, const struct ucred *sender,
			  const struct shim_notice *notice, int fd, const char *text)
{
	struct byte_span content = { (const uint8_t *)text, strlen(text) }, copy = { 0 };

	if (notice->type == SHIM_NOTICE_RING) {
		add_process(receiver, sender->pid, fd);
	} else if (notice->type != SHIM_NOTICE_MODEL && fd >= 0) {
		copy = read_content(fd);
		content = copy;
	}
	receiver->hooks->notice(sender, notice, content, receiver->data);
	free((void *)copy.data);
}

/* Returns false if there was none. */
static bool receive_notice(struct receiver *receiver)
{
	struct shim_notice notice;
	char text[PATH_MAX];
	struct iovec parts[] = { { &notice, sizeof(notice) }, { text, sizeof(text) - 1 } };
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(struct ucred)) + CMSG_LEN(sizeof(int))];
	} control;
	struct msghdr message = { .msg_iov = parts,
				  .msg_iovlen = ARRAY_SIZE(parts),
				  .msg_control = &control,
				  .msg_controllen = sizeof(control.room) };
	ssize_t size = recvmsg(receiver->socket, &message, MSG_CMSG_CLOEXEC);
	struct ucred sender = { 0 };
	int fd = -1;

	if (size < 0)
		return false;
	for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part;
	     part = CMSG_NXTHDR(&message, part)) {
		if (part->cmsg_type == SCM_CREDENTIALS)
			memcpy(&sender, CMSG_DATA(part), sizeof(sender));
		else if (part->cmsg_type == SCM_RIGHTS)
			memcpy(&fd, CMSG_DATA(part), sizeof(fd));
	}
	if ((size_t)size >= sizeof(notice) && notice.key == receiver->key && sender.pid) {
		text[size - sizeof(notice)] = '\0';
		handle_notice(receiver, &sender, &notice, fd, text);
	}
	if (fd >= 0)
		close(fd);
	return true;
}

static void receive_notices(struct receiver *receiver)
{
	for (size_t i = 0; i < MAX_NOTICES_AT_ONCE && receive_notice(receiver); i++)
		;
}

static void copy_out(const struct receiver *receiver, const struct sender *process,
		     uint32_t position, void *to, size_t size)
{
	uint32_t offset = position & (receiver->ring_size - 1);
	size_t first = MIN(size, receiver->ring_size - offset);

	memcpy(to, process->ring->data + offset, first);
	memcpy((uint8_t *)to + first, process->ring->data, size - first);
}

/* The shim marks the very place of a loss too, but only if it has more to say. */
static void report_loss(const struct receiver *receiver, const struct sender *process,
			uint32_t jobs, uint32_t events)
{
	struct shim_message loss = { .type = APP_EVENTS_LOST, .time_ns = process->last_ns };

	if (events)
		receiver->hooks->message(process->pid, process->comm, &loss, NULL, receiver->data);
	receiver->hooks->lost(jobs, events, receiver->data);
}

/* An application that has written over its ring loses what is in it. */
static void peek(const struct receiver *receiver, struct sender *process)
{
	uint32_t left = process->end - process->tail;

	if (!left)
		return;
	copy_out(receiver, process, process->tail, &process->waiting, sizeof(process->waiting));
	if (left <= receiver->ring_size && left >= sizeof(process->waiting) &&
	    process->waiting.size <= left - sizeof(process->waiting))
		return;
	process->tail = process->end;
	process->ring->tail = process->tail;
	report_loss(receiver, process, 1, 1);
}

static uint32_t translate_thread(struct sender *process, uint32_t inner)
{
	struct known_thread *thread = &process->threads[inner % MAX_KNOWN_THREADS];

	if (process->inner_pid == process->pid || !inner)
		return inner;
	if (inner == (uint32_t)process->inner_pid)
		return process->pid;
	if (thread->inner != inner)
		*thread = (struct known_thread){ inner,
						 proc_find_thread(process->pid, (pid_t)inner) };
	return thread->ours;
}

static void deliver(struct receiver *receiver, struct sender *process)
{
	struct shim_message *message = &process->waiting;

	process->last_ns = message->time_ns;
	message->tid = translate_thread(process, message->tid);
	if (message->size > receiver->body_room) {
		receiver->body_room = message->size;
		receiver->body = must(realloc(receiver->body, message->size));
	}
	if (message->size)
		copy_out(receiver, process, process->tail + sizeof(*message), receiver->body,
			 message->size);
	process->tail += sizeof(*message) + message->size;
	process->ring->tail = process->tail;
	receiver->hooks->message(process->pid, process->comm, message, receiver->body,
				 receiver->data);
	peek(receiver, process);
}

static struct sender *find_earliest(const struct receiver *receiver)
{
	struct sender *earliest = NULL;

	for (struct sender *process = receiver->processes; process; process = process->next)
		if (process->tail != process->end &&
		    (!earliest || process->waiting.time_ns < earliest->waiting.time_ns))
			earliest = process;
	return earliest;
}

static void report_losses(const struct receiver *receiver, struct sender *process)
{
	uint32_t jobs = process->ring->lost_jobs - process->lost_jobs;
	uint32_t events = process->ring->lost_events - process->lost_events;

	process->lost_jobs += jobs;
	process->lost_events += events;
	if (jobs || events)
		report_loss(receiver, process, jobs, events);
}

static void drop_process(const struct receiver *receiver, struct sender **link)
{
	struct sender *process = *link;

	*link = process->next;
	munmap(process->ring, sizeof(*process->ring) + receiver->ring_size);
	free(process);
}

void receiver_drain(struct receiver *receiver)
{
	struct sender *process;

	receive_notices(receiver);
	if (!receiver->processes)
		return;
	for (process = receiver->processes; process; process = process->next) {
		process->gone |= kill(process->pid, 0) && errno == ESRCH;
		process->end = process->ring->head;
		peek(receiver, process);
	}
	/* A message may name a stream that was sent just now. */
	receive_notices(receiver);
	while ((process = find_earliest(receiver)))
		deliver(receiver, process);

	for (struct sender **link = &receiver->processes; (process = *link);) {
		report_losses(receiver, process);
		if (process->gone && process->tail == process->ring->head)
			drop_process(receiver, link);
		else
			link = &process->next;
	}
}

void receiver_close(struct receiver *receiver)
{
	if (!receiver)
		return;
	while (receiver->processes) {
		receiver->processes->ring->closed = true;
		drop_process(receiver, &receiver->processes);
	}
	close(receiver->socket);
	free(receiver->body);
	free(receiver);
}
