extends Node3D
## The fort's breakable side. The game keeps the pieces' health, and the host tells the others of it.

const Blocks := preload("blocks.gd")
const Fort := preload("fort.gd")

const PIECES := 10
const SIZE := Vector3(3.8, 4.5, 1.0)
const HEALTH := 9000.0

var healths := PackedFloat32Array()

var _pieces: Array[ThrongObstacle3D] = []


func _init() -> void:
	name = "Palisade"
	for number: int in PIECES:
		var piece := ThrongObstacle3D.new()
		piece.name = "Piece%d" % number
		piece.size = SIZE
		piece.position = Vector3((number + 0.5 - PIECES / 2.0) * SIZE.x, SIZE.y / 2.0, Fort.REACH)
		piece.breakable = true
		piece.break_cost = 12.0
		piece.attacked.connect(_on_attacked.bind(number))
		piece.add_child(_build_stakes())
		_pieces.append(piece)
		healths.append(HEALTH)
		add_child(piece)


@rpc("call_local", "reliable")
func set_healths(all: PackedFloat32Array) -> void:
	healths = all
	for number: int in PIECES:
		_pieces[number].enabled = healths[number] > 0.0
		var stakes: Node3D = _pieces[number].get_child(0)
		stakes.scale.y = 1.0 if healths[number] > 0.0 else 0.08
		stakes.rotation.x = -0.2 * (1.0 - healths[number] / HEALTH)


func count_broken() -> int:
	return healths.count(0.0)


func _build_stakes() -> MeshInstance3D:
	var blocks := Blocks.new()
	for stake: int in 6:
		var foot := Vector3((stake - 2.5) * SIZE.x / 6.0, 0, 0)
		var height := SIZE.y - 0.5 - 0.2 * (stake % 3)
		var color := Fort.TIMBER.darkened(0.07 * (stake * 2 % 5))
		blocks.add_box(foot + Vector3.UP * height / 2.0, Vector3(0.6, height, 0.8), color)
		blocks.add_cone(foot + Vector3.UP * height, 0.45, 0.8, color.lightened(0.2), 4)
	var stakes := blocks.build()
	stakes.position.y = -SIZE.y / 2.0
	return stakes


func _on_attacked(damage: float, _sources: PackedInt64Array, _amounts: PackedFloat32Array, number: int) -> void:
	if multiplayer.is_server():
		var before := healths[number]
		healths[number] = maxf(before - damage, 0.0)
		if ceili(10.0 * healths[number] / HEALTH) < ceili(10.0 * before / HEALTH):
			set_healths.rpc(healths)
