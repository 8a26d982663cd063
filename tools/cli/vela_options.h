/* SPDX-License-Identifier: MIT */
/* The options that name Vela's files. */
#ifndef TOOLS_CLI_VELA_OPTIONS_H
#define TOOLS_CLI_VELA_OPTIONS_H

#include "model/vela/vela.h"
#include "options.h"

/* The entries for a subcommand's own options. */
#define VELA_OPTIONS(files)                                                          \
	{ "debug-db",	0,                                                           \
	  "FILE",	"Vela's _debug.xml, or ExecuTorch's intermediates",          \
	  option_input, &(files)->database },                                        \
		{ "per-layer",	0,                                                   \
		  "FILE",	"Vela's _per-layer.csv, if not beside the model",    \
		  option_input, &(files)->per_layer },                               \
	{                                                                            \
		"no-names", 0, NULL, "do not look for those two files", option_flag, \
			&(files)->ignore                                             \
	}

#endif /* TOOLS_CLI_VELA_OPTIONS_H */
