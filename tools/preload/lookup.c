// SPDX-License-Identifier: MIT
/* dlsym() cannot be asked for itself, and musl has no dlvsym(). So this reads the symbol table. */
#include "lookup.h"

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>
#include <stdint.h>

bool is_same_text(const char *a, const char *b)
{
	while (*a && *a == *b) {
		a++;
		b++;
	}
	return *a == *b;
}

static const void *find_table(const char *base, long tag)
{
	const ElfW(Ehdr) *header = (const void *)base;
	const ElfW(Phdr) *segment = (const void *)(base + header->e_phoff);
	const ElfW(Dyn) * entry;

	while (segment->p_type != PT_DYNAMIC)
		segment++;
	for (entry = (const void *)(base + segment->p_vaddr); entry->d_tag != tag; entry++)
		if (entry->d_tag == DT_NULL)
			return NULL;
	/* glibc has turned the offset into an address, and musl has not. */
	if (entry->d_un.d_ptr >= (uintptr_t)base)
		return base + (entry->d_un.d_ptr - (uintptr_t)base);
	return base + entry->d_un.d_ptr;
}

/* Only its hash table knows how many symbols a library has. */
static size_t count_symbols(const char *base)
{
	const uint32_t *table = find_table(base, DT_HASH), *buckets, *chains;
	uint32_t last = 0;

	if (table)
		return table[1];

	/* The number of buckets, the first symbol in one, and the words of a filter. */
	table = find_table(base, DT_GNU_HASH);
	buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof(*table));
	chains = buckets + table[0];
	for (uint32_t i = 0; i < table[0]; i++)
		last = buckets[i] > last ? buckets[i] : last;
	while (!(chains[last - table[1]] & 1))
		last++;
	return last + 1;
}

dlsym_function lookup_dlsym(const char *name)
{
	const ElfW(Sym) * symbols;
	const char *base, *names;
	Dl_info library;

	/* It is in the same library. */
	dladdr(dlinfo, &library);
	base = library.dli_fbase;
	symbols = find_table(base, DT_SYMTAB);
	names = find_table(base, DT_STRTAB);
	for (size_t i = count_symbols(base); i-- > 0;)
		if (symbols[i].st_shndx != SHN_UNDEF &&
		    is_same_text(names + symbols[i].st_name, name))
			return (dlsym_function)(base + symbols[i].st_value);
	return NULL;
}

void *lookup_next(const char *name)
{
	static _Atomic(dlsym_function) real;
	void *function;

	if (!real)
		real = lookup_dlsym("dlsym");
	function = real(RTLD_NEXT, name);
	/* The error is not the application's. */
	if (!function)
		dlerror();
	return function;
}
