#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: pages.sh FOLDER. The HTML pages in a browser, from the recordings of tests/unit/page.c.
# Screenshots go to build/screenshots, for a person to look at.

# shellcheck source=../selftests/tap.sh
. "$(dirname "$0")/../selftests/tap.sh"
# shellcheck source=chromium.bash
. "$(dirname "$0")/chromium.bash"
shots=$(realpath -m "$(dirname "$0")/../../build/screenshots")
data=$(realpath "$(dirname "$0")/../unit/data")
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
	expect "$1: no cell is cut off, or covers another" "
		all('td').filter(cell => cell.offsetHeight && (cell.scrollWidth > cell.clientWidth + 1 ||
			cell.getBoundingClientRect().right > innerWidth)).map(cell => cell.textContent)" '[]'
	screenshot "$shots/${1// /-}.png" 'Math.min(document.documentElement.scrollHeight, 5000)'
}

check_page() {
	open_page "$1.html"
	expect "$1: every column and every point explains itself" \
		"[all('thead th').filter(th => th.textContent.trim() && !th.title).length,
			all('.plot .stop').filter(point => !point.querySelector('title').textContent).length]" \
		'[0,0]'
	expect "$1: every link has a target" \
		"all('a').filter(a => !document.querySelector(a.getAttribute('href'))).length" 0
	expect "$1: no name became an element, and no figure is NaN" \
		"[all('img').length, /\\b(nan|inf)\\b|\\{\\d\\}/.test(document.querySelector('main').innerHTML)]" \
		'[0,false]'
	for width in 400 1280; do
		set_width "$width"
		check_layout "$1 $width"
	done
}

# filter WORDS: types them into the first filter.
filter() {
	evaluate "const input = document.querySelector('.filter input');
		input.value = '$1';
		input.dispatchEvent(new Event('input'))"
}

# check_filter WORDS CONDITION: they keep those layers of real.json that meet jq's CONDITION.
check_filter() {
	filter "$1"
	expect "the filter '$1' keeps the rows that show it" "$SHOWN.map(body => body.id)" \
		"$(jq -c "[.layers[] | select($2) | \"m0-layer\(.index)\"] | select(length > 0 and length < 20)" real.json)"
}

# emulate MEDIA [COLOUR_SCHEME]
emulate() {
	send Emulation.setEmulatedMedia \
		"{\"media\":\"$1\",\"features\":[{\"name\":\"prefers-color-scheme\",\"value\":\"${2-light}\"}]}"
}

FOCUS='document.activeElement'
SHOWN="all('.layers tbody', document.querySelector('article')).filter(body => body.offsetHeight)"
TIP="document.getElementById('tip')"
SETTLE='await new Promise(done => setTimeout(() => requestAnimationFrame(done), 20));'

check_parts() {
	expect "the verdict comes first, and every part is there" \
		"all('.answer, h2', document.querySelector('article'))
			.map(part => part.matches('h2') ? part.textContent : 'Verdict')
			.filter(name => !/Slowest|Notes/.test(name)).join()" \
		"Verdict,What to change,A typical frame,Frames,Latency histogram,Time per layer,$(
		)Totals by type of operator,Memory traffic,Operators on the CPU,Layers"
	expect "there is a roofline where DRAM's traffic is known" "all('#m1 .roofline circle').length > 0" true
	expect "the advice links to its layers" "all('.advice a').length > 0" true
	expect "each model has its article" "all('article').length" 2
	expect "the timeline has the CPU's three stretches" \
		"all('.cpu title', document.querySelector('.timeline')).map(title => title.textContent)" \
		'["60 us on the CPU.","60 us on the CPU: ARG_MAX.","60 us on the CPU."]'
	expect "the missed deadlines are above the first model" \
		"/missed/i.test(document.querySelector('.contents .failed').textContent)" true
	expect "the histogram has the deadline's line, with late frames on its right" "
		const line = document.querySelector('line.deadline').getBoundingClientRect().x;
		all('.plot .failed rect:not(.reach)').map(bar => bar.getBoundingClientRect().x >= line)" '[true]'
	expect "an estimate above the chart has an arrow" "all('polygon.estimate').length" 1

	set_width 400
	expect "at 400 px, a CPU operator and its reason are in view together" "
		const row = document.querySelector('.cpu_operators tbody');
		row.scrollIntoView();
		/ARG_MAX/.test(row.innerText) && /quantised/.test(row.innerText) && all('td', row).every(cell => {
			const box = cell.getBoundingClientRect();
			return box.right <= innerWidth && box.bottom <= innerHeight;
		})" true
	set_width 1280
}

check_keys() {
	point_at '.layers th:nth-child(4)'
	expect "the mouse brings up a column's tip" "!$TIP.hidden && /time/.test($TIP.textContent)" true

	open_page small.html
	for ((presses = 0; presses < 60; presses++)); do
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
	expect "Enter opens the layer's row, with its whole name as text" "$SETTLE
		$FOCUS.closest('tbody').querySelector('.detail').innerText.includes('</script><img src=x')" true
	press ArrowDown Enter
	expect "the arrows go from row to row" "[$FOCUS.closest('tbody').id, $FOCUS.ariaExpanded]" \
		'["m0-layer3","true"]'

	press / K _ 1 7
	expect "/ goes to the filter, which ignores case" "$SHOWN.map(body => body.id)" '["m0-layer17"]'
	evaluate "all('.operators button.stop').find(button => button.textContent == 'conv').focus()"
	press Enter
	expect "a type of operator shows only its layers" \
		"[...new Set($SHOWN.map(body => body.querySelector('.type').textContent))]" '["conv"]'
	evaluate "$FOCUS.blur(); all('article')[1].scrollIntoView()"
	press /
	expect "/ goes to the filter of the model that is in view" "$FOCUS.closest('article').id" m1

	ethosu-mon report -f html -o command.html "$data/version3.data"
	open_page command.html
	evaluate "document.oncopy = () => window.copied = String(getSelection());
		document.querySelector('.copy').focus()"
	press Enter
	expect "the keyboard can copy the advice's command" \
		"[copied.length > 10, copied.trim() == document.querySelector('pre').textContent, $FOCUS.textContent]" \
		'[true,true,"Copied"]'
}

check_dark() {
	local brightness="[getComputedStyle(document.body).backgroundColor, getComputedStyle(document.body).color]
		.map(colour => colour.match(/\\d+/)[0] > 128 ? 'light' : 'dark')"

	open_page small.html
	emulate print dark
	expect "paper is always light" "$brightness" '["light","dark"]'
	emulate screen dark
	expect "there is a dark theme" "$brightness" '["dark","light"]'
	screenshot "$shots/small-dark.png" 2000
	emulate ''
}

check_diff() {
	check_page diff
	expect "the comparison opens with the gate" \
		"document.querySelector('main').innerText.startsWith('The gate failed:')" true
	filter '=conv'
	expect "= finds a type of operator there too" \
		"[...new Set($SHOWN.map(body => body.querySelector('.type').textContent))]" '["conv"]'
}

check_large() {
	check_page large
	send Performance.enable '{"timeDomain":"threadTicks"}'
	open_page large.html
	show_cost "opening $(wc -c <large.html) bytes"
	expect "the large model has 1,000 layers" "$SHOWN.length >= 1000" true
	evaluate "document.querySelector('.layers th:nth-child(4) button').focus()"
	show_cost "the checks before sorting"
	press Enter
	show_cost sorting
	expect "a heading sorts them" "const times = $SHOWN.map(body =>
		parseFloat(body.rows[0].cells[3].textContent.replace('~', '')));
		times[0] > times.at(-1) && times.every((time, i) => !i || time <= times[i - 1])" true
	evaluate "document.querySelector('.layers .stop[tabindex=\"0\"]').focus()"
	press End
	expect "the heading stays in view at the last row" "scrollY > 10000 &&
		Math.abs(document.querySelector('.layers thead').getBoundingClientRect().top) < 1" true
	press Tab
	expect "one press of Tab leaves the rows" "!$FOCUS.closest('.layers')" true

	filter block_1
	save large.pdf Page.printToPDF '{}'
	check_equal "each printed page of layers has the headings" "$(pdftotext large.pdf - | jq -Rs '
		split("\f") | map(select([scan("model/block_")] | length > 10)) | length > 1 and all(test("Waits"))')" true
	check_match "and the filter is printed" "$(pdftotext large.pdf -)" '^[0-9]+ of [0-9]+ layers'
}

# MobileNet as --optimise Size builds it: its names are long, and its first layers interleave.
check_real_model() {
	ethosu-mon report -f html -o real.html real.data
	check_page real
	expect "the timeline draws each of the interleaved layers, in order" \
		"all('.timeline a title').slice(0, 7).map(title => title.textContent.split(' ')[0]).join(' ')" \
		'#0 #1 #2 #3 #4 #5 #6'
	set_width 400
	expect "no line of the advice ends inside an option" \
		"[...new Set(all('.advice span').map(word => word.getClientRects().length))]" '[1]'
	set_width 1280

	ethosu-mon report -f json -o real.json real.data
	check_filter depthwise '.operator == "DepthwiseConv2DBias"'
	expect "MobileNet has 13 of those" "$SHOWN.length" 13
	check_filter output '.limited_by == "output" or .stall == "output"'
	check_filter '=Conv2DBias dram' '.operator == "Conv2DBias" and .limited_by == "dram"'
	expect "the filter's example is a type that this model has" \
		"document.querySelector('.filter input').placeholder" 'words, #12 or =Conv2DBias'
	filter 'with an output'
	expect "folded text finds nothing" "$SHOWN.length" 0

	evaluate "scrollTo(0, 0); document.querySelector('.advice a[href\$=layer0]').focus({ preventScroll: true })"
	press Enter
	expect "the advice's link shows a layer's own row, above its many operations and below the headings" "$SETTLE
		const box = document.getElementById('m0-layer0').rows[0].getBoundingClientRect();
		document.elementFromPoint(innerWidth / 2, box.top + 5).closest('tr').cells[0].textContent" 0
	expect "and Back returns" "
		await new Promise(done => { onpopstate = done; history.back(); }); $SETTLE
		[location.pathname.endsWith('real.html'), scrollY]" '[true,0]'
}

ethosu-mon report -f html -o small.html --deadline 450us small.data
ethosu-mon report -f html -o large.html large.data
ethosu-mon diff -f html -o diff.html --fail-above 5% small.data slower.data 2>log
start_browser

check_page small
check_parts
check_keys
check_dark
check_diff
check_large
if [[ -e real.data ]]; then
	check_real_model
else
	skip "a real model" "MODELS_DIR is not set"
fi

check_equal "no script failed, and nothing was loaded or blocked" \
	"$(grep -E 'exceptionThrown|Log.entryAdded' events.log)" ''
stop_browser
tap_done
