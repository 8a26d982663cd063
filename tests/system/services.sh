#!/bin/bash
# SPDX-License-Identifier: MIT
# tier: extra
# systemd accepts the example units. Their commands work, and end well when they are stopped.

cd "$(dirname "$0")/../.." || exit
# shellcheck source=../selftests/tap.sh
. tests/selftests/tap.sh

# setting UNIT NAME: read joins continued lines, as systemd does.
setting() {
	# shellcheck disable=SC2162
	while read line; do
		[[ $line != "$2="* ]] || echo "${line#*=}"
	done <"examples/systemd/ethosu-$1.service"
}

# systemd wants to find each program on this computer.
if command -v systemd-analyze >/dev/null; then
	units=$(mktemp -d)
	trap 'rm -r "$units"' EXIT
	cp examples/systemd/* "$units"
	sed -i 's|=/usr/bin/ethosu-mon |=/bin/true |' "$units"/*
	check_equal "systemd finds no fault" \
		"$(systemd-analyze verify "$units"/* 2>&1 || echo failed)" ""
else
	skip "systemd finds no fault" "needs systemd-analyze"
fi

# Under KillMode=mixed only the main process gets SIGTERM.
said=$(tests/board/run --icount -- "
	export STATE_DIRECTORY=/var/lib/$(setting late-frames StateDirectory)
	mkdir -p \$STATE_DIRECTORY /var/lib/prometheus/node-exporter
	echo my-app:x:1234:1234::/:/bin/sh >>/etc/passwd
	echo npu:x:1235:my-app >>/etc/group
	chgrp npu /dev/accel/accel0
	chmod 660 /dev/accel/accel0
	npu-run demo --save /tmp/net.tflite
	cat >/usr/bin/my-app <<-'END'
		#!/bin/sh
		npu-run /tmp/net.tflite --marks --stage 50ms
		exec npu-run /tmp/net.tflite --marks -n 1000 --gap 500ms
	END
	chmod +x /usr/bin/my-app

	$(setting prometheus ExecStart) &
	exporter=\$!
	sleep 1
	$(setting late-frames ExecStart) &
	recorder=\$!
	sleep 10
	kill -USR2 \$recorder
	sleep 1
	cat /var/lib/prometheus/node-exporter/npu.prom
	kill \$recorder \$exporter
	wait \$recorder && wait \$exporter && echo both ended well
	$(setting prometheus ExecStopPost)
	echo left: \$(pidof npu-run) \$(cd /var/lib && find . -type f | sort)
	echo misses: \$(ethosu-mon report -f json --deadline 33ms \$STATE_DIRECTORY/late.1 |
		jq '[.models[].missed_deadlines] | add')")

check_match "Prometheus gets the jobs" "$said" '^ethosu_inferences_total\{.*\} [1-9]'
check_match "the late frame is recorded" "$said" '^misses: 1$'
check_match "stopping them is no failure" "$said" '^both ended well$'
check_match "and leaves only the files of the miss and the signal" "$said" \
	'^left: ./ethosu-mon/late.1 ./ethosu-mon/late.2$'
tap_done
