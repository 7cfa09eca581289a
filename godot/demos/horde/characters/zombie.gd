extends RefCounted
## A zombie, 1.8 m tall, that limps with its arms out. Its shirt is pale, to take a tint.

const Biped := preload("biped.gd")
const Puppet := preload("puppet.gd")

const SKIN := Color("86b85c")
const BLOOD := Color("8c1f1f")
const EYES := Color("fff27a")
const SIDES := Biped.SIDES


static func build() -> Node3D:
	var puppet := Biped.new(SKIN, SKIN.darkened(0.3), Color("b9b4a4"), Color("39425e"))
	puppet.add_mark("head", BLOOD.darkened(0.5), Vector3(0, 1.5, 0.225), Vector2(0.075, 0.04))
	puppet.add_mark("chest", BLOOD, Vector3(0.04, 1.22, 0.16), Vector2(0.08, -0.11))
	puppet.add_eyes(EYES)
	add_clips(puppet)
	return puppet.build()


static func add_clips(puppet: Biped) -> void:
	puppet.add_clip("idle", 2.0, true, _idle)
	puppet.add_clip("run", 0.7, true, _run)
	puppet.add_clip("climb", 0.8, true, _climb)
	puppet.add_clip("attack", 0.8, false, _attack)
	puppet.add_clip("death", 0.9, false, death)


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


static func death(share: float) -> Dictionary:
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
