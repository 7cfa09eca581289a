@tool
extends RefCounted
## The names that the inspector offers. They come from a behaviour, its group, and the rest of the edited scene.

const Outline := preload("../behavior/outline.gd")
const Scene := preload("../scene.gd")

const GROUND := "ground"
const ACTS: PackedStringArray = [
	"idle", "move", "climb", "attack", "death", "fall", "land", "hit", "stun", "strafe", "press"
]

var _scene: Scene
var _behavior: ThrongBehavior
var _group: Node


## The animations in a model's scene, baked or not.
static func source_clips(model: ThrongModel) -> PackedStringArray:
	var clips := PackedStringArray()
	var rig := model.scene.instantiate() if model.scene else Node.new()
	for player: AnimationPlayer in rig.find_children("*", "AnimationPlayer", true, false).slice(0, 1):
		clips = PackedStringArray(
			Array(player.get_animation_list()).filter(func(it: String) -> bool: return it != "RESET")
		)
	rig.free()
	return clips


## Either of [param behavior] and [param group] may be null.
func _init(scene: Scene, behavior: ThrongBehavior, group: Node) -> void:
	_scene = scene
	_behavior = behavior
	_group = group


func states() -> PackedStringArray:
	return _distinct(Outline.texts(Outline.parts(_behavior, "states"), "name"))


func state_groups() -> PackedStringArray:
	return PackedStringArray(Outline.groups(_behavior).keys())


func sources() -> PackedStringArray:
	return _distinct(PackedStringArray([Outline.ANY]) + states() + state_groups())


func needs() -> PackedStringArray:
	return _distinct(Outline.texts(Outline.parts(_behavior, "needs"), "name"))


## The needs, and the group's fields.
func values() -> PackedStringArray:
	return _distinct(needs() + PackedStringArray(_group.fields.keys() if is_instance_valid(_group) else []))


func bands(need_name: String) -> PackedStringArray:
	for need: ThrongNeed in Outline.parts(_behavior, "needs"):
		if need.name == need_name:
			return PackedStringArray(need.bands.keys())
	return []


func sum_keys() -> PackedStringArray:
	return PackedStringArray(["always"]) + values()


func score_keys() -> PackedStringArray:
	var conditions := Array(timetable_words()).map(func(word: String) -> String: return "scheduled " + word)
	return sum_keys() + PackedStringArray(["distance", "time 22:00-07:00"] + conditions)


## The kinds that the behaviour may name already.
func declared_kinds() -> PackedStringArray:
	return _distinct((_behavior.site_kinds if _behavior else PackedStringArray()) + PackedStringArray([GROUND]))


func kinds() -> PackedStringArray:
	var found := _scene.site_kinds()
	for behavior: ThrongBehavior in _behaviors():
		found.append_array(behavior.site_kinds)
	return _distinct(found + ThrongBehavior.new().site_kinds + PackedStringArray([GROUND]))


func goods() -> PackedStringArray:
	var found := PackedStringArray()
	for behavior: ThrongBehavior in _behaviors():
		found.append_array(Outline.texts(Outline.parts(behavior, "states"), "good"))
	for site: Node in _scene.all("Site"):
		found.append_array(site.accepts)
		for property: String in ["stocks", "limits", "regrowth", "inputs", "outputs"]:
			found.append_array(site.get(property).keys())
	return _distinct(found)


func jobs() -> PackedStringArray:
	return _distinct(Outline.texts(_behaviors(), "job"))


func timetable_words() -> PackedStringArray:
	return _distinct(PackedStringArray(_behavior.timetable.values() if _behavior else []))


func usual_words() -> PackedStringArray:
	return _distinct(timetable_words() + PackedStringArray(["work", "free", "sleep"]))


func clip_keys() -> PackedStringArray:
	var moving := Array(states()).map(func(state: String) -> String: return state + "/move")
	return _distinct(ACTS + states() + PackedStringArray(moving))


func clips() -> PackedStringArray:
	return _group.get_clip_names() if is_instance_valid(_group) else PackedStringArray()


func damage_types() -> PackedStringArray:
	var found := Outline.texts(_scene.all("Projectiles"), "damage_type")
	found.append_array(Outline.texts(_scene.all("Group") + _scene.all("Tower"), "attack_damage_type"))
	for group: Node in _scene.all("Group"):
		found.append_array(group.resistances.keys())
	return _distinct(found)


## For a name that the designer makes up.
func none() -> PackedStringArray:
	return []


func _behaviors() -> Array:
	var all := [_behavior] + _scene.all("Group").map(func(group: Node) -> ThrongBehavior: return group.behavior)
	return all.filter(is_instance_valid)


func _distinct(names: PackedStringArray) -> PackedStringArray:
	var kept := PackedStringArray()
	for name: String in names:
		if name and name not in kept:
			kept.append(name)
	return kept
