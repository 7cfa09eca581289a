@tool
extends Node
## Keeps a preview of each group in the edited scene. The selected group's is animated.

const Look := preload("../look.gd")
const Preview := preload("preview.gd")
const Scene := preload("../scene.gd")
const Toolbar := preload("toolbar.gd")

## The seconds between looks at the groups.
const INTERVAL := 0.2
## The first items of the list of clips.
const MODES: Array[String] = ["All Clips", "No Clip"]

## By the instance id of each group.
var previews: Dictionary[int, Preview] = {}
var clip_list := OptionButton.new()

var _scene: Scene
var _toolbar: Toolbar
var _listed := PackedStringArray()
var _wait := 0.0


func _init(plugin: EditorPlugin, scene: Scene) -> void:
	_scene = scene
	_toolbar = Toolbar.new(plugin)
	Look.label(_toolbar, "Preview:")
	clip_list.tooltip_text = "The clips that the selected group plays in the viewport."
	clip_list.fit_to_longest_item = false
	clip_list.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	_toolbar.add_child(clip_list)
	scene.changed.connect(_reload)


func _exit_tree() -> void:
	_toolbar.show_for(null)
	_toolbar.free()


func _process(delta: float) -> void:
	_wait -= delta
	if _wait <= 0.0:
		_wait = INTERVAL
		_update()
	var preview := _selected_preview()
	if preview and preview.clips:
		preview.animate(delta)


func _selected_preview() -> Preview:
	var selected := Scene.selected()
	return previews.get(selected.get_instance_id()) if selected else null


func _reload() -> void:
	_update()
	if _selected_preview():
		_selected_preview().reload()


func _update() -> void:
	for id: int in previews.keys():
		if not previews[id].is_valid():
			previews[id].close()
			previews.erase(id)
	var selected := _selected_preview()
	var clips: PackedStringArray = selected.copy.get_clip_names() if selected else PackedStringArray()
	_list(clips)
	_toolbar.show_for(Scene.selected() if clips else null)
	if clip_list.selected > 0:
		clips = (
			clips.slice(clip_list.selected - MODES.size(), clip_list.selected - MODES.size() + 1)
			if clip_list.selected >= MODES.size()
			else PackedStringArray()
		)
	for group: Node in _scene.all("Group"):
		if group.get_instance_id() not in previews:
			previews[group.get_instance_id()] = Preview.new(group)
		var preview := previews[group.get_instance_id()]
		var levels := _scene.all("Level").filter(func(level: Node) -> bool: return level is Node2D == group is Node2D)
		preview.clips = clips if preview == selected else PackedStringArray()
		preview.update(_scene.spawners_of(group), levels[-1] if levels else null)


func _list(clips: PackedStringArray) -> void:
	if clips and clips != _listed:
		_listed = clips
		clip_list.clear()
		for item: String in MODES + Array(clips):
			clip_list.add_item(item)
