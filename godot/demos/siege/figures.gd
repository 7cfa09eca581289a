extends RefCounted
## The siege's characters, as ordinary rigged scenes. Hats and weapons are meshes of their own, so one bake has all.

const Biped := preload("../horde/characters/biped.gd")
const Hero := preload("../horde/characters/hero.gd")
const Puppet := preload("../horde/characters/puppet.gd")
const Zombie := preload("../horde/characters/zombie.gd")

const STEEL := Color("cfd6dd")
const WOOD := Color("6b4a2b")
const BONE := Color("efe6cf")
const HAND := Vector3(0, -0.36, 0)


static func ghoul(skin: Color, shirt: Color) -> Node3D:
	var puppet := Biped.new(skin, skin.darkened(0.3), shirt, Color("4a4038"))
	puppet.add_eyes(Zombie.EYES)
	Zombie.add_clips(puppet)
	puppet.add_clip("fall", 0.5, true, _fall)
	puppet.add_clip("land", 0.3, false, _crouch)
	puppet.add_clip("hit", 0.25, false, _flinch)
	var rig := puppet.build()
	_add_part(rig, "Horns", "head", Vector3(0, 0.4, 0.04), Vector3(0.55, 0.1, 0.1), BONE)
	_add_part(rig, "Club", "right_forearm", HAND + Vector3.BACK * 0.3, Vector3(0.14, 0.14, 0.8), WOOD)
	_add_part(rig, "Keg", "chest", Vector3(0, 0.3, -0.38), Vector3(0.55, 0.7, 0.45), Color("e2572b"))
	return rig


static func soldier() -> Node3D:
	var puppet := Biped.new(Color("f2b98c"), STEEL, Color("3f7be0"), Color("27345c"))
	puppet.add_eyes(Biped.SHOES)
	Hero.add_clips(puppet)
	puppet.add_clip("attack", 0.6, false, _thrust)
	puppet.add_clip("hit", 0.25, false, _flinch)
	puppet.add_clip("death", 0.9, false, Zombie.death)
	var rig := puppet.build()
	_add_part(rig, "Sword", "right_forearm", HAND + Vector3.BACK * 0.45, Vector3(0.05, 0.12, 0.95), STEEL)
	_add_part(rig, "Spear", "right_forearm", HAND + Vector3.BACK * 0.5, Vector3(0.06, 0.06, 2.2), WOOD)
	_add_part(rig, "Bow", "left_forearm", HAND, Vector3(0.05, 0.08, 1.4), WOOD)
	_add_part(rig, "Shield", "left_forearm", Vector3(0.12, -0.2, 0), Vector3(0.08, 0.7, 0.55), Color("f0d24a"))
	_add_part(rig, "Plume", "head", Vector3(0, 0.47, 0), Vector3(0.07, 0.22, 0.4), Color("d8362a"))
	return rig


static func _add_part(rig: Node3D, title: String, bone: String, offset: Vector3, size: Vector3, color: Color) -> void:
	var material := StandardMaterial3D.new()
	material.albedo_color = color
	var box := BoxMesh.new()
	box.size = size
	box.material = material
	var part := MeshInstance3D.new()
	part.name = title
	part.mesh = box
	part.position = offset
	var holder := BoneAttachment3D.new()
	holder.add_child(part)
	var skeleton: Skeleton3D = rig.get_node("Skeleton")
	skeleton.add_child(holder, true)
	holder.bone_name = bone
	holder.bone_idx = skeleton.find_bone(bone)


static func _fall(share: float) -> Dictionary:
	var pose := {"chest": Vector3(0.3, 0, 0)}
	for side: String in Biped.SIDES:
		var flail := Biped.SIDES[side] * sin(TAU * share)
		pose[side + "_arm"] = Vector3(-2.3 + 0.5 * flail, 0, 0.5 * Biped.SIDES[side])
		pose[side + "_thigh"] = Vector3(-0.7 - 0.4 * flail, 0, 0)
		pose[side + "_shin"] = Vector3(1.2, 0, 0)
	return pose


static func _crouch(share: float) -> Dictionary:
	var depth := sin(PI * share)
	var pose := {Puppet.SHIFT: Vector3.DOWN * 0.35 * depth, "chest": Vector3(0.7 * depth, 0, 0)}
	for side: String in Biped.SIDES:
		pose[side + "_thigh"] = Vector3(-1.1 * depth, 0, 0)
		pose[side + "_shin"] = Vector3(1.9 * depth, 0, 0)
	return pose


static func _flinch(share: float) -> Dictionary:
	var reel := sin(PI * share)
	return {"chest": Vector3(-0.45 * reel, 0.2 * reel, 0), "head": Vector3(-0.4 * reel, 0, 0)}


static func _thrust(share: float) -> Dictionary:
	var raised := smoothstep(0.0, 0.35, share) - smoothstep(0.35, 0.55, share)
	var struck := smoothstep(0.35, 0.55, share) - smoothstep(0.6, 1.0, share)
	return {
		"chest": Vector3(0.3 * struck, 0.5 * (struck - raised), 0),
		"right_arm": Vector3(-2.0 * raised - 0.7 * struck, 0, 0),
		"left_arm": Vector3(-0.9, 0, 0),
		"left_forearm": Vector3(-0.6, 0, 0),
		"left_thigh": Vector3(-0.5 * struck, 0, 0),
	}
