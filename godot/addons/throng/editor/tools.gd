@tool
extends EditorPlugin
## Adds Throng's tools to the editor. The addon's library makes this node, so there is no plugin to enable.

const BehaviorPanel := preload("behavior/panel.gd")
const Debugger := preload("debugger/plugin.gd")
const Document := preload("behavior/document.gd")
const Inspector := preload("inspector/plugin.gd")
const Previews := preload("viewport/previews.gd")
const Reach := preload("viewport/reach.gd")
const Scene := preload("scene.gd")

var scene := Scene.new()
var document := Document.new(get_undo_redo())
var panel := BehaviorPanel.new(document)
var debugger := Debugger.new()
var previews := Previews.new(self, scene)
var reach := Reach.new(self, scene)

var _inspector := Inspector.new(document, scene)


func _enter_tree() -> void:
	name = "ThrongTools"
	for tool: Node in [scene, previews, reach]:
		add_child(tool)
	add_control_to_bottom_panel(panel, "Behavior")
	add_inspector_plugin(_inspector)
	add_debugger_plugin(debugger)
	_inspector.editor_wanted.connect(show_panel)
	scene.changed.connect(document.outdate)
	document.scene_kinds = scene.site_kinds
	EditorInterface.get_inspector().edited_object_changed.connect(_follow_inspector)


func _exit_tree() -> void:
	remove_debugger_plugin(debugger)
	remove_inspector_plugin(_inspector)
	remove_control_from_bottom_panel(panel)
	panel.free()


func _process(_delta: float) -> void:
	document.update()


func show_panel() -> void:
	make_bottom_panel_item_visible(panel)


func _follow_inspector() -> void:
	var edited := EditorInterface.get_inspector().get_edited_object()
	if Scene.is_a(edited, "Group"):
		document.open(edited, edited.behavior)
	elif edited is ThrongBehavior:
		if edited != document.behavior:
			var users := scene.all("Group").filter(func(group: Node) -> bool: return group.behavior == edited)
			document.open(users[0] if users else null, edited)
		show_panel.call_deferred()
