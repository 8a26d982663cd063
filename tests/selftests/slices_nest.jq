# SPDX-License-Identifier: MIT
# Whether a trace has slices, and no two on one row overlap unless one lies inside the other.
[.traceEvents[] | select(.ph == "X")
	| (.ts * 1000 | round) as $start | { pid, tid, $start, end: ($start + .dur * 1000 | round) }]
| length > 0 and (group_by([.pid, .tid]) | all(
	reduce sort_by([.start, -.end])[] as $slice ({ open: [], nests: true };
		.open |= map(select(. > $slice.start))
		| .nests = (.nests and all(.open[]; . >= $slice.end))
		| .open += [$slice.end])
	| .nests))
