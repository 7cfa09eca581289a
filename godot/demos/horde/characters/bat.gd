extends RefCounted
## A bat, whose wing tips trail each beat.

const Puppet := preload("puppet.gd")

const FUR := Color("38214d")
const WING := Color("7a3fb0")
const EYES := Color("ff5a3c")
const HEIGHT := 0.4
const SIDES: Dictionary[String, float] = {"left": 1.0, "right": -1.0}


static func build() -> Node3D:
	var puppet := Puppet.new()
	puppet.add_bone("body", "", Vector3.UP * HEIGHT)
	var body: Array[Array] = [
		["body", Vector3(0, HEIGHT - 0.04, -0.3), Vector2(0.02, 0.02), FUR],
		["body", Vector3(0, HEIGHT, 0.02), Vector2(0.13, 0.13), FUR],
		["body", Vector3(0, HEIGHT + 0.04, 0.22), Vector2(0.11, 0.1), EYES],
		["body", Vector3(0, HEIGHT + 0.02, 0.29), Vector2(0.04, 0.03)],
	]
	puppet.add_tube(5, body)
	for side: String in SIDES:
		_add_side(puppet, side + "_wing", side + "_tip", SIDES[side])
	puppet.add_clip("idle", 0.5, true, _flap.bind(-0.6))
	puppet.add_clip("run", 0.4, true, _flap.bind(0.0))
	puppet.add_clip("climb", 0.3, true, _flap.bind(-0.9))
	puppet.add_clip("attack", 0.6, false, _attack)
	puppet.add_clip("death", 0.8, false, _death)
	return puppet.build()


static func _add_side(puppet: Puppet, wing: String, tip: String, x: float) -> void:
	var at := func(bone: String, out: float, ahead: float, up := 0.0) -> Array:
		return [bone, Vector3(out * x, HEIGHT + up, ahead)]
	puppet.add_bone(wing, "body", Vector3(0.06 * x, HEIGHT, 0))
	puppet.add_bone(tip, wing, Vector3(0.36 * x, HEIGHT, 0))
	var wrist: Array = at.call(wing, 0.36, 0.27)
	var finger: Array = at.call(wing, 0.36, -0.2)
	var flank: Array[Array] = [at.call("body", 0.05, 0.1), at.call("body", 0.03, -0.24), at.call(wing, 0.2, -0.08)]
	puppet.add_sheet(WING.darkened(0.25), [wrist, flank[0], flank[1], flank[2], finger])
	var hand: Array[Array] = [at.call(tip, 0.46, -0.03), at.call(tip, 0.6, -0.13), at.call(tip, 0.62, 0.04)]
	puppet.add_sheet(WING, [wrist, finger, hand[0], hand[1], hand[2], at.call(tip, 0.8, 0.05)])
	var ear: Array[Array] = [at.call("body", 0.01, 0.2, 0.1), at.call("body", 0.1, 0.17, 0.05)]
	puppet.add_sheet(WING, [ear[0], ear[1], at.call("body", 0.11, 0.18, 0.27)])


static func _flap(share: float, pitch: float) -> Dictionary:
	var pose := {Puppet.SHIFT: Vector3.DOWN * 0.07 * sin(TAU * share), "body": Vector3(pitch, 0, 0)}
	for side: String in SIDES:
		pose[side + "_wing"] = Vector3(0, 0, SIDES[side] * (0.15 + 0.75 * sin(TAU * share)))
		pose[side + "_tip"] = Vector3(0, 0, SIDES[side] * (-0.2 - 0.55 * cos(TAU * share)))
	return pose


static func _attack(share: float) -> Dictionary:
	var pose := _flap(2.0 * share, 0.9 * sin(TAU * share))
	pose[Puppet.SHIFT] = Vector3(0, -0.35, 0.35) * sin(PI * share)
	return pose


static func _death(share: float) -> Dictionary:
	var pose := {Puppet.SHIFT: Vector3.DOWN * 0.28 * share, "body": Vector3(0, 4.0, PI) * share}
	for side: String in SIDES:
		pose[side + "_wing"] = Vector3(0, 0, SIDES[side] * 1.1 * sin(PI * share))
		pose[side + "_tip"] = Vector3(0, 0, SIDES[side] * -0.9 * share)
	return pose
