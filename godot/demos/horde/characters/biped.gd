extends "puppet.gd"
## A body 1.8 m tall, with no face or clips yet.

const SHOES := Color("2b2226")
const SIDES: Dictionary[String, float] = {"left": 1.0, "right": -1.0}


func _init(skin: Color, hair: Color, shirt: Color, trousers: Color) -> void:
	super()
	_add_trunk(skin, hair, shirt, trousers)
	for side: String in SIDES:
		_add_limbs(side, skin, shirt, trousers)


func add_eyes(color: Color) -> void:
	for x: float in [-0.07, 0.07]:
		add_mark("head", color, Vector3(x, 1.65, 0.228), Vector2(0.052, -0.04))


## A triangle on its front, which points up or down by the sign of its height.
func add_mark(bone: String, color: Color, at: Vector3, half: Vector2) -> void:
	var corners: Array[Array] = []
	for way: Vector2 in [Vector2(-1, -1), Vector2(1, -1), Vector2(0, 1)]:
		corners.append([bone, at + Vector3(way.x * half.x, way.y * half.y, 0)])
	add_sheet(color, corners)


func _add_trunk(skin: Color, hair: Color, shirt: Color, trousers: Color) -> void:
	add_bone("hips", "", Vector3(0, 0.85, 0))
	add_bone("chest", "hips", Vector3(0, 0.98, 0))
	add_bone("head", "chest", Vector3(0, 1.45, 0.03))
	var trunk: Array[Array] = [
		["hips", Vector3(0, 0.76, 0), Vector2(0.2, 0.13), trousers],
		["hips", Vector3(0, 0.94, 0), Vector2(0.19, 0.13), shirt],
		["chest", Vector3(0, 1.35, 0), Vector2(0.29, 0.19), shirt],
		["chest", Vector3(0, 1.48, 0.02), Vector2(0.15, 0.11)],
	]
	add_tube(6, trunk)
	var head: Array[Array] = [
		["head", Vector3(0, 1.43, 0.08), Vector2(0.16, 0.17), skin],
		["head", Vector3(0, 1.75, 0.07), Vector2(0.21, 0.21), hair],
		["head", Vector3(0, 1.82, 0.06), Vector2(0.13, 0.14)],
	]
	add_tube(4, head)


func _add_limbs(side: String, skin: Color, shirt: Color, trousers: Color) -> void:
	var x := SIDES[side]
	add_bone(side + "_arm", "chest", Vector3(0.29 * x, 1.36, 0))
	add_bone(side + "_forearm", side + "_arm", Vector3(0.31 * x, 1.06, 0))
	add_bone(side + "_thigh", "hips", Vector3(0.11 * x, 0.82, 0))
	add_bone(side + "_shin", side + "_thigh", Vector3(0.12 * x, 0.45, 0))
	var arm: Array[Array] = [
		[side + "_arm", Vector3(0.28 * x, 1.42, 0), Vector2(0.1, 0.11), shirt],
		[side + "_arm", Vector3(0.31 * x, 1.08, 0), Vector2(0.075, 0.075), skin],
		[side + "_forearm", Vector3(0.31 * x, 0.78, 0), Vector2(0.09, 0.06), skin],
		[side + "_forearm", Vector3(0.31 * x, 0.65, -0.05), Vector2(0.07, 0.02)],
	]
	add_tube(4, arm)
	var leg: Array[Array] = [
		[side + "_thigh", Vector3(0.11 * x, 0.84, 0), Vector2(0.125, 0.14), trousers],
		[side + "_shin", Vector3(0.12 * x, 0.45, 0.01), Vector2(0.1, 0.11), trousers],
		[side + "_shin", Vector3(0.12 * x, 0.12, 0), Vector2(0.075, 0.085), SHOES],
		[side + "_shin", Vector3(0.12 * x, 0, 0.06), Vector2(0.1, 0.2)],
	]
	add_tube(4, leg)
