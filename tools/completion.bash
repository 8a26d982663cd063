# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# bash completion for ethosu-mon. Every name comes from the program itself.

# Sets COMPREPLY to the words on standard input that continue $2, each after $1.
_ethosu_mon_offer() {
	local word
	while read -r word; do
		[[ $word != "$2"* ]] || COMPREPLY+=("$1$word")
	done
}

# With no NPU, the names of all products.
_ethosu_mon_events() {
	"$1" list -f names ${2:+-d "$2"} 2>/dev/null ||
		for product in u65 u85; do "$1" list -f names -d "$product"; done | sort -u
}

_ethosu_mon() {
	local program=${1/#\~/$HOME} current=$2 previous=$3
	local subcommand='' device='' help entry product i
	COMPREPLY=()

	# bash splits --option=value into three words.
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	for ((i = 1; i < COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		-d | --device)
			device=${COMP_WORDS[i + 1]}
			[[ $device != = ]] || device=${COMP_WORDS[i + 2]}
			;;
		--)
			((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$current")
			return
			;;
		esac
	done

	((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == -* ]] || subcommand=${COMP_WORDS[1]}
	help=$("$program" ${subcommand:+"$subcommand"} --help 2>/dev/null)
	# The line of the option before this word, if it takes a value.
	entry=$(grep -E '^  (-., |    )--[a-z0-9-]+ [A-Z]' <<<"$help" |
		awk -v option="$previous" '$1 == option "," || $1 == option || $2 == option')

	case $entry in
	*--events\ *)
		_ethosu_mon_offer "${current%"${current##*,}"}" "${current##*,}" \
			< <(_ethosu_mon_events "$program" "$device")
		;;
	*--device\ *)
		_ethosu_mon_offer '' "$current" \
			< <(compgen -G '/sys/bus/event_source/devices/ethosu_*' | sed 's|.*/||')
		;;
	*--user\ *) mapfile -t COMPREPLY < <(compgen -u -- "$current") ;;
	*--pid\ *) _ethosu_mon_offer '' "$current" < <(compgen -G '/proc/[0-9]*' | sed 's|.*/||') ;;
	*'one of '*) _ethosu_mon_offer '' "$current" < <(tr -s ', ' '\n' <<<"${entry#*one of }") ;;
	?*) ;;
	*)
		if [[ $current == -* ]]; then
			_ethosu_mon_offer '' "$current" \
				< <(sed -En 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p' <<<"$help")
		elif ((COMP_CWORD == 1)) || [[ $subcommand == help ]]; then
			_ethosu_mon_offer '' "$current" \
				< <(sed -n '/^Subcommands/,/^$/s/^  \([a-z]*\).*/\1/p' <<<"$help")
		elif [[ $subcommand == list ]]; then
			_ethosu_mon_offer '' "$current" < <(_ethosu_mon_events "$program" "$device")
		fi
		;;
	esac
}

# With nothing to offer, bash completes file names.
complete -o default -F _ethosu_mon ethosu-mon
