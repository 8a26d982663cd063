# SPDX-License-Identifier: MIT
# Add up lines of "PASSED FAILED SKIPPED NAME", and name those that failed.

{
	passed += $1
	failed += $2
	skipped += $3
}

$2 {
	$1 = $2 = $3 = ""
	sub(/^ +/, "")
	print "failed: " $0
}

END {
	print passed + 0 " passed, " failed + 0 " failed, " skipped + 0 " skipped"
	exit failed > 0
}
