# SPDX-License-Identifier: MIT
# Turns the lines of measure.sh and slowdowns.sh into a table, or into JSON if format is "json".

BEGIN { IDLE_SECONDS = 4 }

{ first[$1] = $2; second[$1] = $3; third[$1] = $4 }

# The NPU's own time has jitter, so only the time around it is compared.
/^(short|long)_/ {
	runs[$1]++
	mean[$1, runs[$1]] = $2 - $5
	median[$1, runs[$1]] = $3 - $5
	npu[$1] = $5
}

function average(times, name, run, sum) {
	for (run = 1; run <= runs[name]; run++)
		sum += times[name, run]
	return sum / runs[name]
}

function spread(times, name, run, other, most) {
	for (run = 1; run <= runs[name]; run++)
		for (other = 1; other <= runs[name]; other++)
			if (times[name, run] - times[name, other] > most)
				most = times[name, run] - times[name, other]
	return most
}

function growth(column, method) {
	return column[method "_long"] - column[method "_short"]
}

# What the workload costs by itself is left out.
function per_sample(column, board, method) {
	return (growth(column, board method) - growth(column, board "nothing")) / \
		growth(third, board method)
}

function cost(board, method) {
	return per_sample(first, board, method)
}

function row(key, label, digits, value, target) {
	if (format == "json")
		printf ", \"%s\": %." digits "f", key, value
	else
		printf "%-60s %9." digits "f   %s\n", label, value, target
}

function alone_ns(model) {
	return average(mean, model "_alone") + npu[model "_alone"]
}

function slowdown(model, method, label, target, name, alone, percent) {
	name = model "_" method
	alone = model "_alone"
	percent = 100 / alone_ns(model)
	row(name "_median_percent", label ": median, % more", 2,
		percent * (average(median, name) - average(median, alone)), target)
	row(name "_mean_percent", label ": mean, % more", 2,
		percent * (average(mean, name) - average(mean, alone)), target)
	if (runs[name] > 1)
		row(name "_spread_percent", label ": spread of the runs' means", 2,
			percent * spread(mean, name))
}

function board(prefix, label) {
	row(prefix "floor", label ": instructions of an empty timer", 0, cost(prefix, "floor"))
	row(prefix "record", label ": instructions of a sample", 0, cost(prefix, "record"))
	row(prefix "ratio", label ": their ratio", 2, cost(prefix, "record") / cost(prefix, "floor"),
		"at most 1.30")
	row(prefix "register_reads", label ": register reads of a sample", 1,
		per_sample(second, prefix, "record"), "at most 8")
	row(prefix "idle_wakeups_per_s", label ": more wake-ups a second, NPU idle", 1,
		(second[prefix "idle"] - first[prefix "idle"]) / IDLE_SECONDS, "at most 100")
}

END {
	if (format == "json")
		printf "{\"schema_version\": 2, \"emulated\": true"
	else
		printf "%-60s %9s   %s\n", "Emulated. A sample has four events and the cycles.", "measured", "target"

	board("", "traced")
	board("polled_", "polled")
	board("nxp_", "NXP")
	row("text", "instructions of a sample as text", 0, cost("", "text"))
	row("perf_record", "instructions of a sample with perf record", 0, cost("", "perf_record"))
	row("perf_stat", "instructions of a sample with perf stat -I 1", 0, cost("", "perf_stat"))
	row("bytes_per_sample", "bytes of a sample in a recording", 1,
		growth(first, "bytes") / growth(third, "record"), "at most 32")

	row("short_latency_us", "short model: us alone", 1, alone_ns("short") / 1000)
	slowdown("short", "perf", "short model, perf stat")
	slowdown("short", "stat", "short model, stat", "at most 2")
	slowdown("short", "stat_all", "short model, stat -e all", "at most 3")
	slowdown("short", "record", "short model, record", "at most 2")
	slowdown("long", "stat", "1 ms model, stat", "under 1")
	slowdown("long", "record", "1 ms model, record", "under 1")

	row("samples_at_100khz", "samples in a second at 100 kHz", 0, first["fast_1"])
	row("samples_lost_at_100khz", "samples lost there", 0, second["fast_1"], "0")
	row("resident_kb", "kB of memory there", 0, third["fast_1"])
	if (format == "json")
		print "}"
}
