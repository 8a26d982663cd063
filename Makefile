# SPDX-License-Identifier: MIT

VERSION := 0.2.0
O ?= build

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man

.DELETE_ON_ERROR:
.PHONY: all install uninstall clean help

all: module user ## Build the module, the library and ethosu-mon

install: install-module install-user ## Install them (DESTDIR, PREFIX)

uninstall: uninstall-module uninstall-user ## Remove what install put there

clean: ## Remove the build folder
	rm -rf $(O)

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' $(filter-out %.d,$(MAKEFILE_LIST)) | \
		awk -F'|' '{ printf "  %-20s %s\n", $$1, $$2 }'

# First, since the others add to its variables and targets.
include mk/user.mk
include $(filter-out mk/user.mk,$(sort $(wildcard mk/*.mk)))
