@tool
extends HBoxContainer
## A row of controls that goes in the toolbar of the 2D or the 3D editor, whichever shows the node that it is for.

var _plugin: EditorPlugin
var _toolbar := -1


func _init(plugin: EditorPlugin) -> void:
	_plugin = plugin


## With null it is taken out.
func show_for(node: Node) -> void:
	var wanted := -1
	if node:
		wanted = (
			EditorPlugin.CONTAINER_CANVAS_EDITOR_MENU if node is Node2D else EditorPlugin.CONTAINER_SPATIAL_EDITOR_MENU
		)
	if wanted != _toolbar:
		if _toolbar >= 0:
			_plugin.remove_control_from_container(_toolbar, self)
		if wanted >= 0:
			_plugin.add_control_to_container(wanted, self)
		_toolbar = wanted
