extends RefCounted
## A zombie, 1.8 m tall, that limps with its arms out. Its shirt is pale, to take a tint.

const Puppet := preload("puppet.gd")

const SKIN := Color("86b85c")
const SHIRT := Color("b9b4a4")
const TROUSERS := Color("39425e")
const DARK := Color("2b2226")
const BLOOD := Color("8c1f1f")
const EYES := Color("fff27a")
const SIDES: Dictionary[String, float] = {"left": 1.0, "right": -1.0}


static func build() -> Node3D:
	var puppet := Puppet.new()
	_add_trunk(puppet)
	for side: String in SIDES:
		_add_limbs(puppet, side, SIDES[side])
	puppet.add_clip("idle", 2.0, true, _idle)
	puppet.add_clip("run", 0.7, true, _run)
	puppet.add_clip("climb", 0.8, true, _climb)
	puppet.add_clip("attack", 0.8, false, _attack)
	puppet.add_clip("death", 0.9, false, _death)
	return puppet.build()


static func _add_trunk(puppet: Puppet) -> void:
	puppet.add_bone("hips", "", Vector3(0, 0.85, 0))
	puppet.add_bone("chest", "hips", Vector3(0, 0.98, 0))
	puppet.add_bone("head", "chest", Vector3(0, 1.45, 0.03))
	var trunk: Array[Array] = [
		["hips", Vector3(0, 0.76, 0), Vector2(0.2, 0.13), TROUSERS],
		["hips", Vector3(0, 0.94, 0), Vector2(0.19, 0.13), SHIRT],
		["chest", Vector3(0, 1.35, 0), Vector2(0.29, 0.19), SHIRT],
		["chest", Vector3(0, 1.48, 0.02), Vector2(0.15, 0.11)],
	]
	puppet.add_tube(6, trunk)
	var head: Array[Array] = [
		["head", Vector3(0, 1.43, 0.08), Vector2(0.16, 0.17), SKIN],
		["head", Vector3(0, 1.75, 0.07), Vector2(0.21, 0.21), SKIN.darkened(0.3)],
		["head", Vector3(0, 1.82, 0.06), Vector2(0.13, 0.14)],
	]
	puppet.add_tube(4, head)
	_add_mark(puppet, "head", BLOOD.darkened(0.5), Vector3(0, 1.5, 0.225), Vector2(0.075, 0.04))
	_add_mark(puppet, "chest", BLOOD, Vector3(0.04, 1.22, 0.16), Vector2(0.08, -0.11))
	for x: float in [-0.07, 0.07]:
		_add_mark(puppet, "head", EYES, Vector3(x, 1.65, 0.228), Vector2(0.052, -0.04))


## A triangle on its front, which points up or down by the sign of its height.
static func _add_mark(puppet: Puppet, bone: String, color: Color, at: Vector3, half: Vector2) -> void:
	var corners: Array[Array] = []
	for way: Vector2 in [Vector2(-1, -1), Vector2(1, -1), Vector2(0, 1)]:
		corners.append([bone, at + Vector3(way.x * half.x, way.y * half.y, 0)])
	puppet.add_sheet(color, corners)


static func _add_limbs(puppet: Puppet, side: String, x: float) -> void:
	puppet.add_bone(side + "_arm", "chest", Vector3(0.29 * x, 1.36, 0))
	puppet.add_bone(side + "_forearm", side + "_arm", Vector3(0.31 * x, 1.06, 0))
	puppet.add_bone(side + "_thigh", "hips", Vector3(0.11 * x, 0.82, 0))
	puppet.add_bone(side + "_shin", side + "_thigh", Vector3(0.12 * x, 0.45, 0))
	var arm: Array[Array] = [
		[side + "_arm", Vector3(0.28 * x, 1.42, 0), Vector2(0.1, 0.11), SHIRT],
		[side + "_arm", Vector3(0.31 * x, 1.08, 0), Vector2(0.075, 0.075), SKIN],
		[side + "_forearm", Vector3(0.31 * x, 0.78, 0), Vector2(0.09, 0.06), SKIN],
		[side + "_forearm", Vector3(0.31 * x, 0.65, -0.05), Vector2(0.07, 0.02)],
	]
	puppet.add_tube(4, arm)
	var leg: Array[Array] = [
		[side + "_thigh", Vector3(0.11 * x, 0.84, 0), Vector2(0.125, 0.14), TROUSERS],
		[side + "_shin", Vector3(0.12 * x, 0.45, 0.01), Vector2(0.1, 0.11), TROUSERS if x > 0.0 else SKIN],
		[side + "_shin", Vector3(0.12 * x, 0.12, 0), Vector2(0.075, 0.085), DARK],
		[side + "_shin", Vector3(0.12 * x, 0, 0.06), Vector2(0.1, 0.2)],
	]
	puppet.add_tube(4, leg)


static func _idle(share: float) -> Dictionary:
	var sway := sin(TAU * share)
	var pose := {"chest": Vector3(0.2, 0.15 * sway, 0.08 * cos(TAU * share)), "head": Vector3(-0.2, -0.3 * sway, 0.2)}
	for side: String in SIDES:
		pose[side + "_arm"] = Vector3(-0.9 + 0.35 * SIDES[side] * sway, 0, 0)
		pose[side + "_forearm"] = Vector3(-0.5, 0, 0)
	return pose


static func _run(share: float) -> Dictionary:
	var stride := sin(TAU * share)
	var pose := {
		Puppet.SHIFT: Vector3(0.03 * stride, -0.1 * stride * stride, 0),
		"hips": Vector3(0, -0.15 * stride, 0),
		"chest": Vector3(0.35, 0.35 * stride, 0.08 + 0.1 * stride),
		"head": Vector3(-0.4, -0.15 * stride, -0.2 * cos(TAU * share)),
	}
	for side: String in SIDES:
		var x := SIDES[side]
		var limp := 0.85 + 0.15 * x
		pose[side + "_thigh"] = Vector3(-0.2 - 0.75 * limp * x * stride, 0, 0)
		pose[side + "_shin"] = Vector3(0.25 + 1.1 * limp * maxf(x * cos(TAU * share), 0.0), 0, 0)
		pose[side + "_arm"] = Vector3(-1.65 + 0.15 * x + 0.25 * x * stride, 0, 0)
		pose[side + "_forearm"] = Vector3(-0.25 - 0.2 * sin(2.0 * TAU * share), 0, 0)
	return pose


static func _climb(share: float) -> Dictionary:
	var pose := {"chest": Vector3(0.15, 0, 0.12 * sin(TAU * share)), "head": Vector3(-0.6, 0, 0)}
	for side: String in SIDES:
		var reach := SIDES[side] * sin(TAU * share)
		pose[side + "_arm"] = Vector3(-2.0 - 0.8 * reach, 0, 0)
		pose[side + "_forearm"] = Vector3(-0.7 + 0.6 * reach, 0, 0)
		pose[side + "_thigh"] = Vector3(-0.9 + 0.6 * reach, 0, 0)
		pose[side + "_shin"] = Vector3(1.1 - 0.6 * reach, 0, 0)
	return pose


static func _attack(share: float) -> Dictionary:
	var raised := smoothstep(0.0, 0.25, share) - smoothstep(0.25, 0.42, share)
	var struck := smoothstep(0.25, 0.42, share) - smoothstep(0.55, 1.0, share)
	var pose := {
		Puppet.SHIFT: Vector3(0, -0.06, 0.2) * struck,
		"chest": Vector3(0.2 - 0.45 * raised + 0.55 * struck, 0.3 * (raised - struck), 0),
		"head": Vector3(-0.2 - 0.4 * struck, 0, 0),
		"left_thigh": Vector3(-0.5 * struck, 0, 0),
		"left_shin": Vector3(0.5 * struck, 0, 0),
		"right_thigh": Vector3(0.4 * struck, 0, 0),
	}
	for side: String in SIDES:
		pose[side + "_arm"] = Vector3(-1.1 - 1.7 * raised - 0.3 * struck, 0, 0)
		pose[side + "_forearm"] = Vector3(-0.5 + 0.4 * struck, 0, 0)
	return pose


static func _death(share: float) -> Dictionary:
	var fallen := pow(minf(share / 0.75, 1.0), 2.0)
	var reel := sin(PI * share)
	var pose := {
		Puppet.SHIFT: Vector3(0, -0.7, -0.4) * fallen,
		"hips": Vector3(-PI / 2.0 * fallen, 0, 0),
		"chest": Vector3(-0.4 * reel, 0, 0.2 * fallen),
		"head": Vector3(-0.5 * reel, 0.7 * fallen, 0),
	}
	for side: String in SIDES:
		var x := SIDES[side]
		pose[side + "_arm"] = Vector3(-1.2 * (1.0 - share) - 1.4 * reel, 0, (1.4 + 0.6 * x) * x * share)
		pose[side + "_thigh"] = Vector3(-0.6 * reel, 0, 0.25 * x * fallen)
		pose[side + "_shin"] = Vector3(1.1 * reel, 0, 0)
	return pose
