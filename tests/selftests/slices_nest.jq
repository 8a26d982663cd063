# SPDX-License-Identifier: MIT
# Whether a trace has slices, and no two on one row overlap unless one lies inside the other.
# It adds in floating point, as the viewers in a browser do.
[.traceEvents[] | select(.ph == "X") | { pid, tid, start: .ts, end: (.ts + .dur) }]
| length > 0 and (group_by([.pid, .tid]) | all(
	reduce sort_by([.start, -.end])[] as $slice ({ open: [], nests: true };
		.open |= map(select(. > $slice.start))
		| .nests = (.nests and all(.open[]; . >= $slice.end))
		| .open += [$slice.end])
	| .nests))
