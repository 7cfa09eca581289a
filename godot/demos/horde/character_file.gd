extends RefCounted
## Bakes a character from a .glb or .gltf file while the game runs.

const MAX_BYTES := 512 * 1024 * 1024
## For idling, moving, attacking and dying, the words that a clip's name may hold, the best first.
const WORDS: Array[Array] = [
	["idle", "stand", "survey", "default"],
	["move", "run", "walk", "fly", "crawl"],
	["melee_attack", "attack", "slash", "punch", "bite", "shoot"],
	["death", "die", "dying"],
]

## Why the last load failed.
var error := ""


## The file's character, [param height] metres tall, or null.
func load_model(path: String, height: float) -> ThrongModel:
	var file := FileAccess.open(path, FileAccess.READ)
	if file == null:
		return _fail("%s cannot be opened: %s" % [path, error_string(FileAccess.get_open_error())])
	if file.get_length() > MAX_BYTES:
		return _fail("%s is over the limit of 512 MB" % path)
	if path.get_extension().to_lower() not in ["glb", "gltf"]:
		return _fail("%s is not a .glb or .gltf file" % path)
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	var rig := document.generate_scene(state) if document.append_from_file(path, state) == OK else null
	if rig == null:
		return _fail("%s is not valid glTF" % path)
	var model := ThrongModel.new()
	model.height = height
	model.clips_to_bake = _needed_clips(rig)
	var baked := model.bake_node(rig)
	rig.free()
	return model if baked == OK else _fail("%s cannot be baked as a character" % path)


func _fail(reason: String) -> ThrongModel:
	error = reason
	return null


## The clips that a walker plays. If none can be told by its name this is empty, and all are baked.
func _needed_clips(rig: Node) -> PackedStringArray:
	var clips: Array[String] = []
	for player: AnimationPlayer in rig.find_children("*", "AnimationPlayer", true, false).slice(0, 1):
		clips.assign(Array(player.get_animation_list()))
	clips.sort_custom(func(one: String, other: String) -> bool: return one.length() < other.length())
	var needed := PackedStringArray()
	for words: Array in WORDS:
		for word: String in words:
			var pattern := RegEx.create_from_string("(^|[^a-z])" + word)
			var found := clips.filter(func(clip: String) -> bool: return pattern.search(clip.to_snake_case()) != null)
			if found:
				needed.append(found[0])
				break
	return needed
