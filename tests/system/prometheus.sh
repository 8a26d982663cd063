#!/bin/bash
# SPDX-License-Identifier: MIT
# tier: extra
# needs: prometheus
# Prometheus' own programs accept what stat writes, and pass it on unchanged.

cd "$(dirname "$0")/../.." || exit
# shellcheck source=../selftests/tap.sh
. tests/selftests/tap.sh

mkdir -p build
share=$(mktemp -d "$PWD/build/prometheus.XXXXXX")
trap 'rm -r "$share"' EXIT

# The process's name must stay one label.
# shellcheck disable=SC2016 # for the board's shell
tests/board/run --icount --share "$share" -- 'cp "$(command -v npu-run)" "/tmp/a\"b\\c" &&
	ethosu-mon stat -f prometheus -I 20ms --deadline 1us -e all -o /share/npu.prom -- \
		/tmp/a*c demo:100us -n 100' >&2

check "promtool has no complaint" \
	tests/board/in-tools --with prometheus promtool check metrics <"$share/npu.prom"

# Port 0 is any free one, and the log says which.
# shellcheck disable=SC2016 # for the shell in the tool root
served=$(tests/board/in-tools --with prometheus bash -c '
	prometheus-node-exporter --web.listen-address=127.0.0.1:0 --collector.disable-defaults \
		--collector.textfile --collector.textfile.directory="$0" 2>"$0/log" &
	trap "kill $!" EXIT
	for _ in {1..300}; do
		port=$(sed -n "/Listening on/s/.*127\.0\.0\.1:\([0-9]*\).*/\1/p" "$0/log")
		[[ $port ]] && break
		sleep 0.1
	done
	exec 3<>"/dev/tcp/127.0.0.1/${port:?the node exporter did not start}"
	printf "GET /metrics HTTP/1.0\r\n\r\n" >&3
	cat <&3' "$share")

check_match "the node exporter reads the file" "$served" '^node_textfile_scrape_error 0$'
check_equal "and keeps every type" "$(grep '^# TYPE ethosu_' <<<"$served" | sort)" \
	"$(grep '^# TYPE' "$share/npu.prom" | sort)"
check_match "counters are counters" "$served" '^# TYPE ethosu_events_total counter$'
for name in frames_total missed_deadlines_total frame_latency_seconds_count \
	inference_active_seconds_count; do
	check_match "$name covers the whole run" "$served" "^ethosu_$name\\{.*\\} 100$"
done
check_match "a name stays text" "$served" 'comm="a\\"b\\\\c"'
tap_done
