extends RefCounted
## The player's figure, which the engine animates. It has the clips idle and run.

const Biped := preload("biped.gd")

const COAT := Color("ffc21a")
const HAT := Color("e8402c")


static func build() -> Node3D:
	var puppet := Biped.new(Color("f2b98c"), HAT, COAT, Color("2f62c9"))
	puppet.add_eyes(Biped.SHOES)
	var hat: Array[Array] = [
		["head", Vector3(0, 1.73, 0.08), Vector2(0.3, 0.33), HAT],
		["head", Vector3(0, 1.78, 0.07), Vector2(0.19, 0.2), HAT],
		["head", Vector3(0, 1.93, 0.06), Vector2(0.13, 0.14)],
	]
	puppet.add_tube(8, hat)
	add_clips(puppet)
	return puppet.build()


static func add_clips(puppet: Biped) -> void:
	puppet.add_clip("idle", 1.6, true, _stride.bind(0.06))
	puppet.add_clip("run", 0.5, true, _stride.bind(1.0))


static func _stride(share: float, vigour: float) -> Dictionary:
	var swing := vigour * sin(TAU * share)
	var pose := {"chest": Vector3(0.25 * vigour, 0.25 * swing, 0), "head": Vector3(-0.2 * vigour, -0.25 * swing, 0)}
	for side: String in Biped.SIDES:
		var x := Biped.SIDES[side]
		pose[side + "_thigh"] = Vector3(-0.2 * vigour - 0.9 * x * swing, 0, 0)
		pose[side + "_shin"] = Vector3(vigour * (0.5 + 1.2 * maxf(x * cos(TAU * share), 0.0)), 0, 0)
		pose[side + "_arm"] = Vector3(x * swing, 0, 0.12 * x)
		pose[side + "_forearm"] = Vector3(-0.3 - 1.1 * vigour, 0, 0)
	return pose
