# SPDX-License-Identifier: MIT
# Holds a profile (the input) against `npu-truth --operations` ($truth), layer by layer.
# Shares are in percentage points. Bytes are in percent, for layers above 2% of the time.
#   mac_error        mac_active, in percent of the whole model's cycles
#   bytes_error      what moved while the layer ran, on both ports together
#   port_error       the same on the worse port, as a part of both
#   own_bytes_error  what the layer causes, which is what the profile shows as its bytes

def abs: if . < 0 then -. else . end;
def rounded: . * 100 | round / 100;
def total(f): map(f) | add;
def worst(f): map(f | abs * 100) | max // 0 | rounded;

(if .npu.product == "u55" then 8 else 16 end) as $beat
| .npu.ports as $ports
| (.operations | map({ key: "\(.stream),\(.offset)", value: .layer }) | from_entries) as $layer_at
| .layers as $layers
| [foreach ($truth | split("\n")[1:][] | select(. != "") | split(",")) as $row (null;
	# A stream's last row is its STOP, which goes with the operation before it.
	($row[4:] | map(tonumber) | .[0] as $runs | map(. / $runs)) as $mean
	| { layer: (if $row[3] == "stop" then .layer else $layer_at["\($row[0]),\($row[2])"] end),
	    cycles: $mean[1],
	    mac_active: $mean[2],
	    bytes: [($mean[3] + $mean[4]) * $beat, ($mean[5] + $mean[6]) * $beat],
	    own_bytes: ($mean[7:11] | add * $beat) })]
| total(.cycles) as $cycles
| group_by(.layer)
| map($layers[.[0].layer] + {
	true_share: (total(.cycles) / $cycles),
	true_mac_active: total(.mac_active),
	true_bytes: [total(.bytes[0]), total(.bytes[1])],
	own_bytes: total(.own_bytes) })
| map(select(.true_share > 0.02)) as $main
| ($main | map(select(.port0_bytes and .port1_bytes) | .events as $events | .moved = ($ports | map(
	($events["\(.)_rd_data_beat_received"] + $events["\(.)_wr_data_beat_written"]) * $beat))))
	as $counted
| { layers: length,
    share_error: worst((.share // 0) - .true_share),
    within_margin: (map(select(
	((.share // 0) - .true_share | abs) <= ([.share_margin, 0.0001] | max))) | length),
    mac_error: ($main | worst(((.events.mac_active // 0) - .true_mac_active) / $cycles)),
    main_layers: ($main | length),
    counted_layers: ($counted | length),
    bytes_error: ($counted | worst((.moved | add) / (.true_bytes | add) - 1)),
    port_error: ($counted | worst(
	(.moved[0] - .true_bytes[0], .moved[1] - .true_bytes[1]) / (.true_bytes | add))),
    own_bytes_error: ($counted | worst((.port0_bytes + .port1_bytes) / .own_bytes - 1)) }
