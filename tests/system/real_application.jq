# SPDX-License-Identifier: MIT
# Holds a JSON report against $verbose, which is what Mesa printed while it compiled the model.

def words: [splits(" +") | select(. != "")];

# Mesa's short names. It calls most operators that it lacks "unknown".
{
	AVGPOOL: "AVERAGE_POOL_2D", CONCAT: "CONCATENATION", CONV: "CONV_2D", DEQUANT: "DEQUANTIZE",
	DWCONV: "DEPTHWISE_CONV_2D", FC: "FULLY_CONNECTED", HSWISH: "HARD_SWISH", LOG: "LOGISTIC",
	MAXPOOL: "MAX_POOL_2D", QUANT: "QUANTIZE", RESIZE: "RESIZE_NEAREST_NEIGHBOR"
} as $long_names
| ($verbose | split("\n")) as $lines

# The model's operators, from the first table
| [$lines[] | select(contains("supported ")) | words | {
	index: (.[0] | tonumber), type: ($long_names[.[1]] // .[1]), on_cpu: (.[3] == "unsupported"),
	output: (.[index("out:") + 1] | rtrimstr(")") | split("(")[0])
}] as $operators
| INDEX($operators[]; .output) as $producer

# The operator behind each NPU operation, from the table of each job. Mesa merges
# a PAD into the next convolution, and copies each input of a concatenation.
| [$lines[] | select(test("^ *[0-9]+ [A-Z_]+ +[0-9,-]+ +[0-9,]+ *$")) | words
	| select(.[1] != "PAD")
	| range(if .[1] == "CONCAT" then .[2] | split(",") | length else 1 end) as $_
	| $producer[.[3] | split(",")[0]].index] as $expected

# Medians do not add up, so the delegate's time is taken from each frame's before the median.
| [$frames | splits("\r?\n") | select(. != "") | split(",")] as $rows
| ($rows[0] | [index("cpu_ms", "delegate_ms")]) as [$cpu, $delegate]
| ([$rows[1:][] | (.[$cpu] | tonumber) - (.[$delegate] | tonumber)] | sort) as $outside_ms

# Mesa 26.1 and 26.3 both make one operation of each convolution, in order.
| [$expected[] | select($operators[.].type | endswith("CONV_2D"))] as $convolutions

| . as $report
| [.operations[] | select(.kind | IN("conv", "depthwise")) | $report.layers[.layer]
	| if .name then .source_index else null end] as $named_convolutions
| [.operations[] | select(.kind != "dma") | $report.layers[.layer]
	| if .name then .source_index else null end] as $named
| [$operators[] | select(.on_cpu).type] as $mesa_cpu
| [$operators[].type] as $mesa_types
| {
	operations: ($expected | length),
	found: ($named | length),
	named: ([$named[] | values] | length),
	wrong: ([[$named, $expected] | transpose[] | select(.[0] != null and .[0] != .[1])] | length),
	convolutions: ($convolutions | length),
	named_convolutions: ([$named_convolutions[] | values] | length),
	wrong_convolutions: ([[$named_convolutions, $convolutions] | transpose[]
		| select(.[0] != null and .[0] != .[1])] | length),
	mesa_cpu: ($mesa_cpu | sort),
	our_cpu: ([.cpu_operators[].operator | if IN($mesa_types[]) then . else "unknown" end] | sort),
	# A graph that only reshapes has no commands.
	jobs: ([$verbose | split("teflon: compiling graph")[1:][]
		| select(test("\n *[0-9]+ (?!RESHAPE)[A-Z_]+ +[0-9,-]+ +[0-9,]+ *\n"))] | length),
	models: [.models[] | {name, frames, jobs_per_frame}],
	cpu_ns: (.models[0].cpu_ms.median * 1e6),
	operators_ns: ([.cpu_operators[].time_ns] | add // 0),
	outside_delegate_ns: ($outside_ms[($outside_ms | length) / 2 | floor] * 1e6),
	delegate_ns: (.models[0].delegate_ms.median * 1e6),
	median_ns: (.models[0].latency_ms.median * 1e6)
}
