// SPDX-License-Identifier: GPL-2.0-only
/*
 * The stand-in for NXP's driver: buffers. The new ABI maps them cached. QEMU has no
 * caches, so there user space gets a copy, which only cache maintenance keeps in step.
 */
#include <linux/anon_inodes.h>
#include <linux/dma-mapping.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "nxp_driver.h"

#define LINE_BYTES 64

static bool late_write_back;
module_param(late_write_back, bool, 0644);
MODULE_PARM_DESC(late_write_back, "A new buffer's zeroes stay in the cache until its first use");

static bool check_outputs = true;
module_param(check_outputs, bool, 0644);
MODULE_PARM_DESC(check_outputs, "Look for dirty output buffers, which NXP's driver does not do");

static void free_buffer(struct kref *count)
{
	struct nxp_buffer *buffer = container_of(count, struct nxp_buffer, count);

	if (buffer->memory)
		dma_free_coherent(buffer->dev, buffer->capacity, buffer->memory, buffer->address);
	vfree(buffer->cache);
	kfree(buffer);
}

void nxp_buffer_put(struct nxp_buffer *buffer)
{
	if (buffer)
		kref_put(&buffer->count, free_buffer);
}

int nxp_buffer_resize(struct nxp_buffer *buffer, u64 offset, u64 size)
{
	if (offset + size > buffer->capacity)
		return -EINVAL;
	buffer->window = (struct nxp_window){ offset, size };
	return 0;
}

static void copy_lines(const struct nxp_buffer *buffer, void *to, const void *from, u32 offset,
		       u32 size)
{
	size_t start = ALIGN_DOWN(offset, LINE_BYTES);
	size_t end = ALIGN((size_t)offset + size, LINE_BYTES);

	if (!buffer->cache || !size)
		return;
	if (end > PAGE_ALIGN((size_t)buffer->capacity))
		npu_board_breach("bad-request", "a tensor that lies outside the arena");
	else
		memcpy(to + start, from + start, end - start);
}

void nxp_buffer_clean(struct nxp_buffer *buffer, u32 offset, u32 size)
{
	if (size == buffer->capacity)
		buffer->zeroes_in_cache = false;
	copy_lines(buffer, buffer->memory, buffer->cache, offset, size);
}

void nxp_buffer_invalidate(struct nxp_buffer *buffer, u32 offset, u32 size)
{
	/* Dirty lines are written back before they are dropped. */
	if (buffer->zeroes_in_cache)
		nxp_buffer_clean(buffer, 0, buffer->capacity);
	WRITE_ONCE(buffer->cache_is_stale, atomic_read(&buffer->writers));
	copy_lines(buffer, buffer->cache, buffer->memory, offset, size);
}

/* A stale cache differs from memory too, and then we cannot tell. */
bool nxp_buffer_is_dirty(const struct nxp_buffer *buffer)
{
	return check_outputs && buffer->cache && !READ_ONCE(buffer->cache_is_stale) &&
	       memcmp(buffer->cache, buffer->memory, buffer->capacity);
}

static long handle_ioctl(void *object, unsigned int command, void __user *argument)
{
	struct nxp_buffer *buffer = object;
	struct nxp_window window;

	switch (command) {
	case NXP_BUFFER_SET:
		if (copy_from_user(&window, argument, sizeof(window)))
			return 0;
		return nxp_buffer_resize(buffer, window.offset, window.size);
	case NXP_BUFFER_GET:
		return copy_to_user(argument, &buffer->window, sizeof(window)) ? -EFAULT : 0;
	default:
		return nxp_unknown_ioctl(command);
	}
}

static long buffer_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	return nxp_locked_ioctl(handle_ioctl, file, command, argument);
}

static int buffer_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct nxp_buffer *buffer = file->private_data;

	if (buffer->cache)
		return remap_vmalloc_range(vma, buffer->cache, vma->vm_pgoff);
	return dma_mmap_coherent(buffer->dev, vma, buffer->memory, buffer->address,
				 buffer->capacity);
}

static int buffer_release(struct inode *inode, struct file *file)
{
	nxp_buffer_put(file->private_data);
	return 0;
}

static const struct file_operations buffer_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = buffer_ioctl,
	.mmap = buffer_mmap,
	.release = buffer_release,
};

struct nxp_buffer *nxp_buffer_get(int fd)
{
	struct nxp_buffer *buffer = NULL;
	struct file *file = fget(fd);

	if (!file)
		return NULL;
	if (file->f_op == &buffer_fops) {
		buffer = file->private_data;
		kref_get(&buffer->count);
	}
	fput(file);
	return buffer;
}

int nxp_buffer_create(struct device *dev, u32 capacity)
{
	struct nxp_buffer *buffer;
	int fd = -ENOMEM;

	if (!capacity)
		return -EINVAL;
	buffer = kcalloc(1, sizeof(*buffer), GFP_KERNEL);
	if (!buffer)
		return -ENOMEM;
	kref_init(&buffer->count);
	buffer->dev = dev;
	buffer->capacity = capacity;
	buffer->zeroes_in_cache = READ_ONCE(late_write_back);
	buffer->memory = dma_alloc_coherent(dev, capacity, &buffer->address,
					    GFP_KERNEL | __GFP_NOWARN);
	if (buffer->memory && !nxp_has_old_abi())
		buffer->cache = vmalloc_user(PAGE_ALIGN((size_t)capacity));
	if (buffer->cache || (buffer->memory && nxp_has_old_abi()))
		fd = anon_inode_getfd("ethosu-buffer", &buffer_fops, buffer, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		nxp_buffer_put(buffer);
	return fd;
}
