extends RefCounted
## A crawler, which runs on six legs, three at a time, and rears up to bite.

const Puppet := preload("puppet.gd")

const SHELL := Color("d2401e")
const STRIPE := Color("ffb03a")
const DARK := Color("47161a")
const FANGS := Color("fff0d0")
const LEGS := 6


static func build() -> Node3D:
	var puppet := Puppet.new()
	puppet.add_bone("body", "", Vector3(0, 0.45, 0))
	puppet.add_bone("tail", "body", Vector3(0, 0.48, -0.12))
	var body: Array[Array] = [
		["tail", Vector3(0, 0.7, -0.85), Vector2(0.05, 0.05), SHELL],
		["tail", Vector3(0, 0.66, -0.6), Vector2(0.3, 0.26), STRIPE],
		["tail", Vector3(0, 0.62, -0.47), Vector2(0.33, 0.28), SHELL],
		["body", Vector3(0, 0.48, -0.1), Vector2(0.14, 0.13), SHELL.darkened(0.35)],
		["body", Vector3(0, 0.48, 0.22), Vector2(0.24, 0.19), SHELL],
		["body", Vector3(0, 0.45, 0.48), Vector2(0.13, 0.1)],
	]
	puppet.add_tube(6, body)
	for x: float in [-1.0, 1.0]:
		var fang: Array[Array] = [
			["body", Vector3(0.09 * x, 0.47, 0.45), Vector2(0.06, 0.06), FANGS],
			["body", Vector3(0.05 * x, 0.25, 0.68), Vector2(0.008, 0.008)],
		]
		puppet.add_tube(3, fang)
	for leg: int in LEGS:
		var bone := "leg%d" % leg
		var hip := Vector3(0.14 * _side(leg), 0.45, 0.24 - 0.14 * (leg >> 1))
		var out := Vector3(_side(leg), 0, 0.8 - 0.75 * (leg >> 1)).normalized()
		puppet.add_bone(bone, "body", hip)
		var rings: Array[Array] = [
			[bone, hip, Vector2(0.06, 0.06), DARK],
			[bone, hip + out * 0.36 + Vector3.UP * 0.36, Vector2(0.06, 0.08), DARK],
			[bone, hip + out * 0.7 + Vector3.DOWN * 0.45, Vector2(0.015, 0.015)],
		]
		puppet.add_tube(3, rings, out.cross(Vector3.UP))
	puppet.add_clip("idle", 1.2, true, _scuttle.bind(0.15))
	puppet.add_clip("run", 0.4, true, _scuttle.bind(1.0))
	puppet.add_clip("climb", 0.5, true, _scuttle.bind(1.2))
	puppet.add_clip("attack", 0.8, false, _attack)
	puppet.add_clip("death", 0.7, false, _death)
	return puppet.build()


static func _side(leg: int) -> float:
	return 1.0 if leg % 2 else -1.0


static func _scuttle(share: float, vigour: float) -> Dictionary:
	var pose := {"tail": Vector3(0.08 * sin(2.0 * TAU * share), 0.15 * vigour * sin(TAU * share), 0)}
	for leg: int in LEGS:
		var angle := TAU * share + PI * (leg + (leg >> 1))
		pose["leg%d" % leg] = Vector3(0, -0.45 * sin(angle), 0.4 * maxf(cos(angle), 0.0)) * _side(leg) * vigour
	return pose


static func _attack(share: float) -> Dictionary:
	var reared := smoothstep(0.0, 0.25, share) - smoothstep(0.25, 0.42, share)
	var struck := smoothstep(0.25, 0.42, share) - smoothstep(0.5, 1.0, share)
	var pose := {
		Puppet.SHIFT: Vector3(0, 0.25 * reared, 0.35 * struck),
		"body": Vector3(0.15 * struck - 0.7 * reared, 0, 0),
		"tail": Vector3(0.7 * reared + 0.4 * struck, 0, 0),
	}
	for leg: int in 2:
		pose["leg%d" % leg] = Vector3(0, -0.5 * (reared + struck), 0.7 * reared) * _side(leg)
	return pose


## It flips on to its back and curls up.
static func _death(share: float) -> Dictionary:
	var flipped := smoothstep(0.0, 0.7, share)
	var pose := {
		Puppet.SHIFT: Vector3.UP * (0.5 * sin(PI * flipped) - 0.2 * flipped),
		"body": Vector3(0, 0, PI * flipped),
		"tail": Vector3(-0.4 * flipped, 0, 0),
	}
	for leg: int in LEGS:
		pose["leg%d" % leg] = Vector3(0, 0.3 * sin(12.0 * share + leg), -0.9 * share * _side(leg))
	return pose
