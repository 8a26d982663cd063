# SPDX-License-Identifier: MIT
# Judge a log in the form that selftests/run_tests.sh prints. Prints a line for each
# test, with the output of those that failed, and appends the totals to a file.
#
# Variables: expected (test names), where (a label), status (of the whole job), totals.

function finish(exit_status,    fault, verdict) {
	if (exit_status == "none")
		fault = "did not finish"
	else if (plan == "" && exit_status == 4 && !(ok + bad + skipped))
		skipped = 1
	else if (plan == "")
		fault = "printed no TAP plan (exit status " exit_status ")"
	else if (plan != ok + bad + skipped)
		fault = "planned " plan " checks and ran " ok + bad + skipped
	else if (exit_status != 0 && exit_status != 4 && !bad)
		fault = "ended with exit status " exit_status
	else if (plan == 0 && plan_skips)
		skipped = 1
	else if (plan == 0)
		fault = "checked nothing"
	bad += fault != ""
	verdict = bad ? "FAIL" : ok ? "ok" : "skip"
	printf "%-4s %s%s: %d passed, %d failed, %d skipped\n", verdict, name, where, ok, bad, skipped
	if (bad)
		printf "%s%s", output, fault == "" ? "" : "     " name " " fault "\n"
	print ok, bad, skipped, name where >>totals
	any_bad += bad
	finished[name] = 1
	name = ""
}

function start(test) {
	name = test
	output = plan = ""
	ok = bad = skipped = plan_skips = 0
}

/^# selftests: ethosu: / {
	start($4)
	next
}

/^(not )?ok [0-9]+ selftests: ethosu: / {
	finish(/# SKIP$/ ? 4 : sub(/.*# exit=/, "") ? $0 + 0 : 0)
	next
}

name != "" && sub(/^# /, "") {
	if (/^ok( |$)/ && tolower($0) ~ /# skip/)
		skipped++
	else if (/^ok( |$)/)
		ok++
	else
		output = output "     " $0 "\n"
	if (/^not ok( |$)/)
		bad++
	if (/^1\.\.[0-9]+/) {
		plan = substr($1, 4) + 0
		plan_skips = tolower($0) ~ /# skip/
	}
	next
}

!/^(TAP version|1\.\.)/ {
	other = other "     " $0 "\n"
}

END {
	if (name != "")
		finish("none")
	count = split(expected, tests, " ")
	for (i = 1; i <= count; i++) {
		if (!(tests[i] in finished)) {
			start(tests[i])
			finish("none")
		}
	}
	if (status > 1 || (status && !any_bad)) {
		printf "FAIL board%s: exit status %d\n%s", where, status, other
		print 0, 1, 0, "board" where >>totals
	}
}
