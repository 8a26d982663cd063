# SPDX-License-Identifier: MIT
# What the tests of lib/model need beyond the common rules.

$(O)/tests/unit/model_faults: TEST_LIBS += \
	$(addprefix -Xlinker --wrap=,read malloc calloc realloc reallocarray strdup strndup vasprintf)

$(O)/make_input: $(call objects,tests/unit/common/model_files.c tests/unit/common/flatbuffer_writer.c)
