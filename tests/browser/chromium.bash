# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Drives one headless Chromium over its DevTools pipe, which opens no port.

REPLY_TIMEOUT_S=180
last_id=0 session=''

# ask METHOD [PARAMETERS]
ask() {
	last_id=$((last_id + 1))
	printf '{"id":%d,%s"method":"%s","params":%s}\0' "$last_id" \
		"${session:+\"sessionId\":\"$session\",}" "$1" "${2:-{\}}" >&"$to_browser"
}

# send METHOD [PARAMETERS]: sets reply. Events that come first are added to events.log.
send() {
	ask "$@"
	while IFS= read -r -d '' -t "$REPLY_TIMEOUT_S" -u "$from_browser" reply; do
		[[ $reply != "{\"id\":$last_id,"* ]] || return 0
		echo "$reply" >>events.log
	done
	echo "Bail out! Chromium did not answer $1: $(tail -n 3 chromium.log)"
	exit 1
}

# Its files go to the current folder. Its sandbox cannot start inside the tool root's.
start_browser() {
	mkfifo commands replies
	: >events.log
	HOME=$PWD chromium-headless-shell --no-sandbox --disable-gpu --disable-background-networking \
		--user-data-dir="$PWD/profile" --remote-debugging-pipe \
		3<commands 4>replies >chromium.log 2>&1 &
	browser=$!
	exec {to_browser}>commands {from_browser}<replies
	send Target.createTarget '{"url":"about:blank"}'
	send Target.attachToTarget "$(jq -c '.result + {flatten: true}' <<<"$reply")"
	session=$(jq -r .result.sessionId <<<"$reply")
	send Runtime.enable
	send Log.enable
	send Emulation.setFocusEmulationEnabled '{"enabled":true}'
}

# It exits when its pipe closes.
stop_browser() {
	exec {to_browser}>&- {from_browser}<&-
	wait "$browser"
}

# evaluate JAVASCRIPT: sets value, to its result or its exception.
evaluate() {
	send Runtime.evaluate "$(jq -nc --arg code "$1" \
		'{expression: $code, returnByValue: true, awaitPromise: true, replMode: true}')"
	value=$(jq -rc '.result.result | if has("value") then .value else .description end' <<<"$reply")
}

# set_width PIXELS
set_width() {
	send Emulation.setDeviceMetricsOverride \
		"{\"width\":$1,\"height\":900,\"deviceScaleFactor\":1,\"mobile\":false}"
}

# open_page FILE
open_page() {
	send Page.navigate "{\"url\":\"file://$(realpath "$1")\"}"
	evaluate "while (document.readyState != 'complete') await new Promise(requestAnimationFrame)"
}

# press KEY...: each is one character, or a name such as ArrowDown.
press() {
	local -A codes=([Tab]=9 [Enter]=13 [Escape]=27 [End]=35 [ArrowRight]=39 [ArrowDown]=40)
	local key text fields
	for key; do
		text=''
		((${#key} > 1)) || text=$key
		[[ $key != Enter ]] || text='\r'
		fields="\"key\":\"$key\",\"windowsVirtualKeyCode\":${codes[$key]-0}"
		send Input.dispatchKeyEvent "{\"type\":\"keyDown\",$fields,\"text\":\"$text\"}"
		send Input.dispatchKeyEvent "{\"type\":\"keyUp\",$fields}"
	done
}

# point_at SELECTOR: moves the mouse to the middle of that element.
point_at() {
	evaluate "const element = document.querySelector('$1');
		element.scrollIntoView({ block: 'center' });
		await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
		const box = element.getBoundingClientRect();
		({ type: 'mouseMoved', x: box.x + box.width / 2, y: box.y + box.height / 2 })"
	send Input.dispatchMouseEvent "$value"
}

# save FILE METHOD PARAMETERS: for a method whose reply holds a file.
save() {
	ask "${@:2}"
	# The shell would read this long reply one byte at a time.
	timeout "$REPLY_TIMEOUT_S" grep -z -m 1 "^{\"id\":$last_id," <&"$from_browser" |
		tr -d '\0' | jq -r .result.data | base64 -d >"$1"
}

# screenshot FILE HEIGHT: of the top of the page.
screenshot() {
	evaluate "await new Promise(requestAnimationFrame); ({ captureBeyondViewport: true,
		clip: { x: 0, y: 0, scale: 1, width: innerWidth, height: $2 } })"
	save "$1" Page.captureScreenshot "$value"
}
