#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: pages.sh FOLDER. The HTML pages in a browser, from the recordings of tests/unit/page.c.
# Screenshots go to build/screenshots, for a person to look at.

# shellcheck source=../selftests/tap.sh
. "$(dirname "$0")/../selftests/tap.sh"
# shellcheck source=chromium.bash
. "$(dirname "$0")/chromium.bash"
shots=$(realpath -m "$(dirname "$0")/../../build/screenshots")
mkdir -p "$shots"
cd "$1" || exit

# expect NAME JAVASCRIPT VALUE
expect() {
	evaluate "$2"
	check_equal "$1" "$value" "$3"
}

# show_cost WHAT: the page's CPU time since the last call. It is shown, and not tested.
show_cost() {
	local before=${cost_ms-0}
	evaluate 'await new Promise(done => requestAnimationFrame(() => setTimeout(done)))'
	send Performance.getMetrics
	cost_ms=$(jq '.result.metrics | from_entries | .TaskDuration * 1000 | round' <<<"$reply")
	diag "$1: $((cost_ms - before)) ms of the main thread's CPU time"
}

check_layout() {
	expect "$1: nothing is wider than the window" \
		'document.documentElement.scrollWidth <= innerWidth' true
	expect "$1: the charts' labels are readable, on the page, and apart" "
		all('.plot').flatMap(plot => {
			const boxes = all('text', plot).filter(text => text.textContent)
				.map(text => [text.textContent, text.getBoundingClientRect()]);
			return boxes.filter(([, a]) => a.height < 12 || a.left < 0 || a.right > innerWidth ||
				boxes.some(([, b]) => a != b && a.left < b.right && b.left < a.right &&
					a.top + 2 < b.bottom && b.top + 2 < a.bottom)).map(([text]) => text);
		})" '[]'
	screenshot "$shots/${1// /-}.png"
}

check_page() {
	open_page "$1.html"
	expect "$1: every column and every point explains itself" \
		"[all('thead th:not([title])').length,
			all('.plot .stop').filter(point => !point.querySelector('title').textContent).length]" \
		'[0,0]'
	expect "$1: every link has a target" \
		"all('a').filter(a => !document.querySelector(a.getAttribute('href'))).length" 0
	expect "$1: no name became an element, and no figure is NaN" \
		"[all('img').length, /\\b(nan|inf)\\b|{{/.test(document.querySelector('main').innerHTML)]" \
		'[0,false]'
	for width in 400 1280; do
		set_width "$width"
		check_layout "$1 $width"
	done
}

ethosu-mon report -f html -o small.html small.data
ethosu-mon report -f html -o large.html large.data
ethosu-mon diff -f html -o diff.html --fail-above 5% small.data slower.data 2>log
start_browser

FOCUS='document.activeElement'
SHOWN="all('.layers tbody', document.querySelector('article')).filter(body => body.offsetHeight)"
TIP="document.getElementById('tip')"

check_page small
expect "the advice comes first, and every part is there" \
	"all('h2', document.querySelector('article')).map(h => h.textContent).join()" \
	"What to change,Verdict,A typical frame,Time per frame,Latency histogram,Time per layer,$(
	)Totals by operator type,Roofline,Memory traffic,Operators on the CPU,Layers,Notes"
expect "each advice's heading gives the saving that its text does" "all('.saving').map(saving =>
	saving.closest('li').querySelector('p').textContent.match(/at most (about )?(\\d+%)/)[2] ==
		saving.textContent.match(/\\d+%/)[0]).every(Boolean)" true
expect "each model has its article" "all('article').length" 2
expect "the timeline has the CPU's three stretches" \
	"all('.cpu title', document.querySelector('.timeline')).map(title => title.textContent)" \
	'["60 us on the CPU.","60 us on the CPU: ARG_MAX.","60 us on the CPU."]'

point_at '.layers th:nth-child(9)'
expect "the mouse brings up a column's tip" "!$TIP.hidden && $TIP.textContent.split(':')[0]" Utilisation

open_page small.html
for ((presses = 0; presses < 40; presses++)); do
	press Tab
	evaluate "$FOCUS.closest('.plot')?.ariaLabel"
	[[ $value != 'Time per layer' ]] || break
done
press ArrowRight ArrowRight
expect "Tab and the arrows reach a layer's bar, and its tip" \
	"!$TIP.hidden && $TIP.textContent.split(' ')[0]" '#2'
press Escape
expect "Escape closes the tip" "$TIP.hidden" true
press Enter
expect "Enter opens the layer's row, with its whole name as text" \
	"$FOCUS.closest('tbody').querySelector('.detail').innerText.includes('</script><img src=x')" true
press ArrowDown Enter
expect "the arrows go from row to row" "[$FOCUS.closest('tbody').id, $FOCUS.ariaExpanded]" \
	'["m0-layer3","true"]'

press / K _ 1 7
expect "/ goes to the filter, which ignores case" "$SHOWN.map(body => body.id)" '["m0-layer17"]'
evaluate "all('.operators button').find(button => button.textContent == 'conv').focus()"
press Enter
expect "a type of operator shows only its layers" \
	"[...new Set($SHOWN.map(body => body.dataset.operator))]" '["conv"]'

check_page diff
expect "the comparison opens with the gate" "document.querySelector('.box strong').textContent" \
	'The gate failed:'

check_page large
send Performance.enable '{"timeDomain":"threadTicks"}'
open_page large.html
show_cost "opening $(wc -c <large.html) bytes"
expect "the large model has 1,000 layers" "$SHOWN.length >= 1000" true
evaluate "document.querySelector('.layers th:nth-child(5) button').focus()"
show_cost "the checks before sorting"
press Enter
show_cost sorting
expect "a heading sorts them" "const times = $SHOWN.map(body =>
	parseFloat(body.rows[0].cells[4].textContent.replace('~', '')));
	times[0] > times.at(-1) && times.every((time, i) => !i || time <= times[i - 1])" true
evaluate "document.querySelector('.layers .stop[tabindex=\"0\"]').focus()"
press End
expect "the heading stays in view at the last row" "const scroller = $FOCUS.closest('.scroll');
	scroller.scrollTop > 10000 && Math.abs(scroller.querySelector('th').getBoundingClientRect().top -
		scroller.getBoundingClientRect().top) < 1" true
press Tab
expect "one press of Tab leaves the rows" "!$FOCUS.closest('.layers')" true

check_equal "no script failed, and nothing was loaded or blocked" \
	"$(grep -E 'exceptionThrown|Log.entryAdded' events.log)" ''
stop_browser
tap_done
