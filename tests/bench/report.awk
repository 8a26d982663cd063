# SPDX-License-Identifier: MIT
# Turns the lines of measure.sh into a table, or into JSON if format is "json".

BEGIN { IDLE_SECONDS = 4 }

{ first[$1] = $2; second[$1] = $3; third[$1] = $4 }

function growth(column, method) {
	return column[method "_long"] - column[method "_short"]
}

# What the workload costs by itself is left out. An idle poll has none.
function per_sample(column, method, workload) {
	if (method !~ /poll$/ && match(method, /^(polled_|nxp_)?/))
		workload = growth(column, substr(method, 1, RLENGTH) "nothing")
	return (growth(column, method) - workload) / growth(third, method)
}

function cost(method) {
	return per_sample(first, method)
}

function reads(method) {
	return per_sample(second, method)
}

# The NPU's own time has jitter, so compare the time around it.
function slowdown(name, around, alone) {
	around = first["latency_" name] - second["latency_" name]
	alone = first["latency_alone"] - second["latency_alone"]
	return 100 * (around - alone) / first["latency_alone"]
}

function wakeups(prefix) {
	return (second[prefix "idle"] + third[prefix "idle"]) / IDLE_SECONDS
}

function board(name, label, prefix, floor, record) {
	floor = cost(prefix "floor")
	record = cost(prefix "record")
	if (format != "json")
		printf "%-20s %8.0f %8.0f %10.2f %15.2f %16.1f\n", label, floor, record, record / floor,
			reads(prefix "record"), wakeups(prefix)
	else if (name)
		printf ", \"%s\": {\"floor\": %.0f, \"record\": %.0f, \"register_reads\": %.2f, " \
			"\"idle_wakeups_per_s\": %.1f}", name, floor, record, reads(prefix "record"),
			wakeups(prefix)
}

function short_slowdown(name) {
	return first["short_" name] / first["short_alone"] - 1
}

function row(key, label, value, target) {
	if (format == "json")
		printf ", \"%s\": %s", key, value
	else
		printf "%-52s %9s   %s\n", label, value, target
}

END {
	count = split("floor record text perf_record perf_stat", methods)
	split("empty hrtimer;ethosu-mon record;ethosu-mon, text;perf record;perf stat -I 1", labels, ";")
	if (format == "json") {
		printf "{\"schema_version\": 1, \"emulated\": true, \"instructions_per_sample\": {"
		for (i = 1; i <= count; i++)
			printf "%s\"%s\": %.0f", (i > 1 ? ", " : ""), methods[i], cost(methods[i])
		printf "}"
	} else {
		print "Emulated. One sample is four events and the cycle counter.\n"
		printf "%-20s %12s %10s %15s\n", "", "instructions", "x floor", "register reads"
		for (i = 1; i <= count; i++)
			printf "%-20s %12.0f %10.2f %15.2f\n", labels[i], cost(methods[i]),
				cost(methods[i]) / cost("floor"), reads(methods[i])
		printf "\n%-20s %8s %8s %10s %15s %16s\n", "board", "floor", "record", "x floor",
			"register reads", "idle wake-ups/s"
	}
	board("", "traced", "")
	board("polled", "polled", "polled_")
	board("nxp", "NXP", "nxp_")

	if (format == "json") {
		printf ", \"slowdown\": {\"stat\": %.4f, \"stat_all\": %.4f, \"record\": %.4f}",
			short_slowdown("stat"), short_slowdown("stat_all"), short_slowdown("record")
	} else {
		printf "\n%-52s %9s   %s\n", "", "measured", "target"
		split("stat;stat -e all;record", labels, ";")
		for (i = 1; i <= split("stat stat_all record", methods); i++)
			row("", "latency of a short model, % more with " labels[i],
				sprintf("%.1f", 100 * short_slowdown(methods[i])), "at most 5")
	}

	row("idle_poll_to_floor_ratio", "a poll of an idle NPU, against the floor",
		sprintf("%.2f", cost("polled_poll") / cost("polled_floor")), "at most 1.1")
	row("idle_poll_register_reads", "register reads of such a poll",
		sprintf("%.2f", reads("polled_poll")), "1")
	row("record_to_floor_ratio", "record, against the floor",
		sprintf("%.2f", cost("record") / cost("floor")), "at most 1.35")
	row("perf_stat_to_text_ratio", "perf stat -I, against text output",
		sprintf("%.1f", cost("perf_stat") / cost("text")), "at least 20")
	row("register_reads_per_sample", "register reads per sample of record",
		sprintf("%.2f", reads("record")), "at most 8")
	row("idle_samples", "timed samples of record while the NPU is idle", first["idle"], "0")
	row("idle_wakeups_per_second", "wake-ups a second of driver and tool then",
		sprintf("%.1f", wakeups("")), "at most 10")
	row("samples_at_100khz", "samples in 10 s at 100 kHz", first["fast_10"], "")
	row("samples_lost_at_100khz", "samples lost there", second["fast_10"], "0")
	row("ticks_missed_at_100khz", "ticks missed there, with interrupts off", third["fast_10"], "")
	row("latency_increase_counting_percent", "latency of a 1 ms model, % more when counting",
		sprintf("%.2f", slowdown("counting")), "under 1")
	row("latency_increase_sampling_percent", "latency of a 1 ms model, % more when recording",
		sprintf("%.2f", slowdown("sampling")), "under 1")
	row("recording_bytes_per_sample", "bytes a sample in a recording",
		sprintf("%.1f", growth(first, "bytes") / growth(third, "record")), "at most 32")
	row("record_resident_kb_1s", "resident kB of record, after 1 s at 100 kHz", first["resident_1"],
		"under 4096")
	row("record_resident_kb_10s", "resident kB of record, after 10 s", first["resident_10"], "the same")
	if (format == "json")
		print "}"
}
