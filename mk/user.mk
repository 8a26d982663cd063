# SPDX-License-Identifier: MIT
# User space: the library, ethosu-mon, and the programs that test them.

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
ifeq ($(origin AR),default)
AR := $(CROSS_COMPILE)ar
endif
OBJCOPY ?= $(CROSS_COMPILE)objcopy
CFLAGS ?= -O2 -g
KSELFTEST_DIR ?= $(or $(ETHOSU_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/ethosu-pmu)/kselftest
SHIMDIR ?= $(LIBDIR)/ethosu-mon
COMPLETIONDIR ?= $(DATADIR)/bash-completion/completions

# $(call optional,MACRO,header,link flag): used if the compiler finds it, unless MACRO=0.
has_header = $(shell $(CC) $(CPPFLAGS) $(CFLAGS) -E -include $1 -x c /dev/null >/dev/null 2>&1 && echo 1)
define optional
ifndef $1
$1 := $$(call has_header,$2)
endif
ifeq ($$($1),1)
FEATURE_FLAGS += -D$1
TOOL_LIBS += $3
endif
endef
$(eval $(call optional,HAVE_JSONC,json-c/json.h,-ljson-c))
$(eval $(call optional,HAVE_LIBCSV,csv.h,-lcsv))
$(eval $(call optional,HAVE_EXPAT,expat.h,-lexpat))
$(eval $(call optional,HAVE_LIBPFM,perfmon/pfmlib.h,-lpfm))
$(eval $(call optional,HAVE_NCURSES,curses.h,-lncurses -ltinfo))
TOOL_LIBS += -lm
PROFILE_LIBS := $(filter -ljson-c -lcsv -lexpat -lm,$(TOOL_LIBS))

SANITIZERS := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
USER_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Ilib/include $(FEATURE_FLAGS) \
	-DETHOSU_MON_VERSION='"$(VERSION)"' -DETHOSU_MON_SHIMDIR='"$(SHIMDIR)"' \
	-DETHOSU_MON_SHIM_FILE='"$(O)/libethosu-mon-preload.so"'
USER_CFLAGS = -std=gnu11 -Wall -Wextra -fPIC $(if $(WERROR),-Werror) $(SANITIZERS)
LINK = $(CC) $(SANITIZERS) $(CFLAGS) $(LDFLAGS)
say = $(if $(V),,@printf '  %-7s %s\n' $1 $@;)

below = $(wildcard $1/*.$2 $1/*/*.$2 $1/*/*/*.$2 $1/*/*/*/*.$2)
objects = $(patsubst %.c,$(O)/obj/%.o,$(sort $(wildcard $1)))
programs = $(patsubst %.c,$(O)/%,$(sort $(wildcard $1/*.c)))

# libethosu-mon needs only libc. All else in lib/ is libethosu-profile.
include lib/core.mk
LIB_OBJS := $(filter-out $(call objects,$(NOT_CORE)),$(call objects,$(CORE)))
PROFILE_LIB_OBJS := $(filter-out $(LIB_OBJS),$(call objects,$(call below,lib,c)))
SHIM_OBJS := $(call objects,$(call below,tools/preload,c))
EMBEDDED := $(sort $(foreach type,css js html,$(call below,tools,$(type))))
TOOL_OBJS := $(filter-out $(SHIM_OBJS),$(call objects,$(call below,tools,c))) \
	$(EMBEDDED:%=$(O)/embedded/%.o) $(PROFILE_LIB_OBJS)
GUEST_COMMON := $(call objects,tests/board/guest/common/*.c)

SONAME := libethosu-mon.so.1
SHARED_LIB := $(O)/$(SONAME)
STATIC_LIB := $(O)/libethosu-mon.a
PROFILE_SHARED_LIB := $(O)/libethosu-profile.so.1
PROFILE_STATIC_LIB := $(O)/libethosu-profile.a
LIBRARIES := $(SHARED_LIB) $(STATIC_LIB) $(PROFILE_SHARED_LIB) $(PROFILE_STATIC_LIB)
PKGCONFIG := $(O)/ethosu-mon.pc $(O)/ethosu-profile.pc
HEADERS := $(wildcard lib/include/*.h)
MAN3 := $(wildcard Documentation/man/*.3)
SHIM := $(if $(SHIM_OBJS),$(O)/libethosu-mon-preload.so)
TOOL := $(if $(wildcard tools/main.c),$(O)/ethosu-mon)

EXAMPLES := $(call programs,examples)
UNIT_TESTS := $(call programs,tests/unit)
SELFTESTS := $(call programs,tests/selftests)
GUEST_PROGRAMS := $(call programs,tests/board/guest) $(call programs,tests/bench)

.PHONY: user install-user uninstall-user test-programs unit-programs guest-programs FORCE

user: $(LIBRARIES) $(PKGCONFIG) $(TOOL) $(SHIM) ## Build user space alone
unit-programs: user $(UNIT_TESTS)
guest-programs: user $(EXAMPLES) $(SELFTESTS) $(GUEST_PROGRAMS)
test-programs: unit-programs guest-programs

# Rebuild when the compiler, a flag or an optional library changes.
$(O)/flags: export BUILD_FLAGS := $(CC) $(USER_CPPFLAGS) $(CPPFLAGS) $(USER_CFLAGS) $(CFLAGS) $(LDFLAGS)
$(O)/flags: FORCE
	@mkdir -p $(@D)
	@echo "$$BUILD_FLAGS" | cmp -s - $@ || echo "$$BUILD_FLAGS" >$@

# Only the library and the tests see the driver's headers.
$(O)/obj/lib/%.o: INCLUDES := -Ikernel -Ilib
$(O)/obj/tools/%.o: INCLUDES := -Ilib -Itools
$(O)/obj/tests/%.o: INCLUDES := -Ikernel -Ilib -Itools -Itests/board/guest -isystem $(KSELFTEST_DIR)

$(O)/obj/%.o: %.c $(O)/flags
	@mkdir -p $(@D)
	$(call say,CC)$(CC) $(USER_CPPFLAGS) $(INCLUDES) $(CPPFLAGS) $(USER_CFLAGS) $(CFLAGS) -MD -MP -c -o $@ $<

# tools/report/page.css becomes "const char embedded_page_css[]", which ends with a NUL.
$(O)/embedded/%.o: % $(O)/flags
	@mkdir -p $(@D)
	$(call say,EMBED){ echo 'const char embedded_$(subst -,_,$(subst .,_,$(<F)))[] = ""'; \
		od -An -v -tx1 $< | sed 's/ /\\x/g; s/.*/"&"/'; echo ';'; } | \
		$(CC) $(USER_CFLAGS) $(CFLAGS) -c -o $@ -x c -

# Its inner functions have plain names, which must not clash with those of a user's program.
$(O)/obj/ethosu-profile.o: $(PROFILE_LIB_OBJS)
	$(call say,LD)$(CC) -r -nostdlib -o $@ $^ && \
		$(OBJCOPY) --wildcard --keep-global-symbol='ethosu_mon_*' $@

$(STATIC_LIB): $(LIB_OBJS)
$(PROFILE_STATIC_LIB): $(O)/obj/ethosu-profile.o
$(STATIC_LIB) $(PROFILE_STATIC_LIB):
	$(call say,AR)rm -f $@ && $(AR) rcs $@ $^

# The archive comes last, for the few helpers that libethosu-mon does not export.
$(SHARED_LIB): $(LIB_OBJS)
$(PROFILE_SHARED_LIB): $(PROFILE_LIB_OBJS) $(SHARED_LIB) $(STATIC_LIB)
$(PROFILE_SHARED_LIB): private NEEDS = $(SHARED_LIB) $(STATIC_LIB) $(PROFILE_LIBS)
$(SHARED_LIB) $(PROFILE_SHARED_LIB): $(O)/%.so.1: lib/%.map
	$(call say,LD)$(LINK) -shared -Wl,-soname,$(@F) -Wl,--version-script=$< \
		$(if $(SANITIZE),,-Xlinker --no-undefined) -o $@ $(filter %.o,$^) $(NEEDS)
	@ln -sf $(@F) $(O)/$*.so

$(O)/ethosu-mon.pc: ABOUT := 'Description: Performance counters of Arm Ethos-U NPUs'
$(O)/ethosu-profile.pc: ABOUT := 'Description: Recordings and profiles of Arm Ethos-U NPUs' \
	'Requires: ethosu-mon' 'Libs.private: $(PROFILE_LIBS)'
$(PKGCONFIG): $(O)/%.pc: FORCE
	@mkdir -p $(@D)
	@printf '%s\n' 'libdir=$(LIBDIR)' 'includedir=$(INCLUDEDIR)' '' 'Name: $*' $(ABOUT) \
		'Version: $(VERSION)' 'Cflags: -I$${includedir}' 'Libs: -L$${libdir} -l$*' >$@

$(O)/ethosu-mon: $(TOOL_OBJS) $(STATIC_LIB)
	$(call say,LD)$(LINK) $(if $(STATIC),-static) -o $@ $^ $(TOOL_LIBS)

$(O)/libethosu-mon-preload.so: $(SHIM_OBJS)
	$(call say,LD)$(LINK) -shared -o $@ $^ -ldl -pthread

# The tool carries the shim, since it may be the only file that is copied to a board.
$(O)/obj/tools/measure/capture/shim_file.o: $(SHIM)

# Examples link as a user's program would, so they prove that the symbols are exported.
$(EXAMPLES): $(O)/%: $(O)/obj/%.o $(SHARED_LIB) $(PROFILE_SHARED_LIB)
	@mkdir -p $(@D)
	$(call say,LD)$(LINK) -o $@ $< -L$(O) -Wl,--as-needed -lethosu-profile -lethosu-mon -lm

$(UNIT_TESTS): $(call objects,tests/unit/common/*.c) $(filter-out %/tools/main.o,$(TOOL_OBJS))
$(UNIT_TESTS): TEST_LIBS = $(TOOL_LIBS)
$(O)/tests/unit/timing_model: $(call objects,tests/board/qemu/timing-*.c)
# QEMU's style leaves out the last fields of an initialiser.
$(O)/obj/tests/board/qemu/%.o: USER_CFLAGS += -Wno-missing-field-initializers
$(SELFTESTS): $(call objects,tests/selftests/common/*.c)
$(UNIT_TESTS) $(SELFTESTS) $(GUEST_PROGRAMS): $(O)/%: $(O)/obj/%.o $(GUEST_COMMON) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(call say,LD)$(LINK) -o $@ $(filter %.o,$^) $(STATIC_LIB) $(TEST_LIBS) -lm -pthread

install-user: user ## Install user space alone
	install -D -m 755 -t $(DESTDIR)$(BINDIR) $(TOOL)
	install -D -m 644 -t $(DESTDIR)$(LIBDIR) $(LIBRARIES)
	ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libethosu-mon.so
	ln -sf $(notdir $(PROFILE_SHARED_LIB)) $(DESTDIR)$(LIBDIR)/libethosu-profile.so
	install -D -m 644 -t $(DESTDIR)$(SHIMDIR) $(SHIM)
	install -D -m 644 -t $(DESTDIR)$(LIBDIR)/pkgconfig $(PKGCONFIG)
	install -D -m 644 -t $(DESTDIR)$(INCLUDEDIR) $(HEADERS)
	install -D -m 644 -t $(DESTDIR)$(INCLUDEDIR)/ethosu-mon lib/include/ethosu-mon/*.h \
		kernel/uapi/ethosu_pmu.h
	install -D -m 644 -t $(DESTDIR)$(MANDIR)/man1 Documentation/man/ethosu-mon.1
	install -D -m 644 -t $(DESTDIR)$(MANDIR)/man3 $(MAN3)
	install -D -m 644 tools/completion.bash $(DESTDIR)$(COMPLETIONDIR)/ethosu-mon
	$(if $(DESTDIR),,-ldconfig)

uninstall-user:
	rm -f $(addprefix $(DESTDIR),$(BINDIR)/ethosu-mon $(COMPLETIONDIR)/ethosu-mon \
		$(addprefix $(LIBDIR)/,$(notdir $(LIBRARIES)) libethosu-mon.so libethosu-profile.so) \
		$(addprefix $(LIBDIR)/pkgconfig/,$(notdir $(PKGCONFIG))) \
		$(addprefix $(INCLUDEDIR)/,$(notdir $(HEADERS))) $(SHIMDIR)/libethosu-mon-preload.so \
		$(MANDIR)/man1/ethosu-mon.1 $(addprefix $(MANDIR)/man3/,$(notdir $(MAN3))))
	rm -rf $(DESTDIR)$(INCLUDEDIR)/ethosu-mon
	$(if $(DESTDIR),,-ldconfig)

-include $(shell find $(O)/obj -name '*.d' 2>/dev/null)
