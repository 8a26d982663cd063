// SPDX-License-Identifier: MIT
/*
 * Stands in for dlsym(), with which every runtime finds the function that creates an external
 * delegate. That holds also for Python, and for a runtime that is linked into the program.
 */
#include <dlfcn.h>

#include "channel.h"
#include "lookup.h"
#include "tflite.h"

static _Atomic(dlsym_function) real, real_time64;

static void *find_delegate_maker(void *handle, const char *name)
{
	void *found = real(handle, name);

	return found ? tflite_watch_maker(found) : NULL;
}

static __attribute__((used)) dlsym_function choose_dlsym(void *handle, const char *name)
{
	if (!real)
		real = lookup_dlsym("dlsym");
	if (handle != RTLD_NEXT && handle != RTLD_DEFAULT && name &&
	    is_same_text(name, "tflite_plugin_create_delegate") && channel_config())
		return find_delegate_maker;
	return real;
}

/* A 32-bit program that was built for musl calls this one. */
static __attribute__((used)) dlsym_function choose___dlsym_time64(void *handle, const char *name)
{
	dlsym_function chosen = choose_dlsym(handle, name);

	if (!real_time64)
		real_time64 = lookup_dlsym("__dlsym_time64");
	return chosen == real ? real_time64 : chosen;
}

/*
 * What RTLD_NEXT finds depends on who calls, so the stand-in must jump to the real function and
 * leave the return address as it is. C cannot promise that.
 */
#define JUMP_TO_CHOICE(name, instructions)                                          \
	__asm__(".pushsection .text\n.balign 16\n.globl " name "\n.type " name      \
		", %function\n" name ":\n" instructions ".size " name ", . - " name \
		"\n.popsection")

#if defined(__aarch64__)
JUMP_TO_CHOICE("dlsym", "hint 34\n" /* bti c */
			"stp x29, x30, [sp, -32]!\n"
			"stp x0, x1, [sp, 16]\n"
			"bl choose_dlsym\n"
			"mov x16, x0\n"
			"ldp x0, x1, [sp, 16]\n"
			"ldp x29, x30, [sp], 32\n"
			"br x16\n");
#elif defined(__arm__)
#define ARM_JUMP_TO_CHOICE(name)                       \
	JUMP_TO_CHOICE(name, "push {r0, r1, r2, lr}\n" \
			     "bl choose_" name "\n"    \
			     "mov ip, r0\n"            \
			     "pop {r0, r1, r2, lr}\n"  \
			     "bx ip\n")
ARM_JUMP_TO_CHOICE("dlsym");
ARM_JUMP_TO_CHOICE("__dlsym_time64");
#elif defined(__x86_64__)
JUMP_TO_CHOICE("dlsym", "endbr64\n"
			"push %rdi\n"
			"push %rsi\n"
			"push %rax\n"
			"call choose_dlsym\n"
			"pop %rcx\n"
			"pop %rsi\n"
			"pop %rdi\n"
			"jmp *%rax\n");
#endif
