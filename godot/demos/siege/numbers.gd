extends Node3D
## Damage numbers for a few of each tick's hits.

const LABELS := 40
const PER_TICK := 2
const SECONDS := 0.9
const COLORS := {"fire": Color("ff8a3c"), "poison": Color("b6ff3c")}

var shown := 0

var _labels: Array[Label3D] = []
var _ages := PackedFloat32Array()


func _init(world: ThrongWorld3D) -> void:
	world.hits_dealt.connect(_on_hits_dealt)
	for number: int in LABELS:
		var label := Label3D.new()
		label.billboard = BaseMaterial3D.BILLBOARD_ENABLED
		label.visible = false
		_labels.append(label)
		_ages.append(SECONDS)
		add_child(label)


func _process(delta: float) -> void:
	for number: int in LABELS:
		_ages[number] += minf(delta, 0.05)
		_labels[number].visible = _ages[number] < SECONDS
		_labels[number].position.y += 2.5 * minf(delta, 0.05)


## A critical hit comes first, if there is one.
func _on_hits_dealt(
	_victims: PackedInt64Array,
	amounts: PackedFloat32Array,
	_sources: PackedInt64Array,
	types: PackedStringArray,
	positions: PackedVector3Array,
	flags: PackedByteArray
) -> void:
	var critical := ThrongWorld3D.HIT_CRITICAL
	var first := maxi(flags.find(critical), flags.find(critical | ThrongWorld3D.HIT_FATAL))
	for hit: int in range(maxi(first, 0), mini(maxi(first, 0) + PER_TICK, amounts.size())):
		var is_critical := flags[hit] & ThrongWorld3D.HIT_CRITICAL != 0
		var label := _labels[shown % LABELS]
		label.text = str(roundi(amounts[hit])) + ("!" if is_critical else "")
		label.pixel_size = 0.04 if is_critical else 0.024
		label.modulate = Color("ffd83c") if is_critical else COLORS.get(types[hit], Color.WHITE)
		label.position = positions[hit] + Vector3.UP * 2.2
		_ages[shown % LABELS] = 0.0
		shown += 1
