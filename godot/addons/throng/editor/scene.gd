@tool
extends Node
## Throng's nodes in the edited scene.

## Another scene is edited, or an action was done or undone.
signal changed

var root: Node

## By kind, as in [method is_a].
var _nodes: Dictionary[String, Array] = {}
## Whether the nodes are yet to be found again, and whether [signal changed] is due.
var _is_stale := true
var _has_changed := false


## Whether [param object] is of the class Throng[param kind]2D or Throng[param kind]3D.
static func is_a(object: Object, kind: String) -> bool:
	return object != null and (object.is_class("Throng%s2D" % kind) or object.is_class("Throng%s3D" % kind))


## The group that a [param spawner] spawns, or null.
static func group_of(spawner: Node) -> Node:
	var group: Node = spawner.group if spawner.group else spawner.get_parent()
	return group if is_a(group, "Group") else null


## The one selected node, or null.
static func selected() -> Node:
	var nodes := EditorInterface.get_selection().get_selected_nodes()
	return nodes[0] if nodes.size() == 1 else null


func _ready() -> void:
	var history := EditorInterface.get_editor_undo_redo()
	history.history_changed.connect(_outdate)
	history.version_changed.connect(_outdate)
	get_tree().node_added.connect(_note_node)
	get_tree().node_removed.connect(_note_node)


func _process(_delta: float) -> void:
	var edited := EditorInterface.get_edited_scene_root()
	if _is_stale or not is_same(edited, root):
		_is_stale = false
		_has_changed = true
		root = edited
		_nodes.clear()
		for node: Node in ([root] + root.find_children("*", "", true, false)).filter(_is_ours) if root else []:
			_nodes.get_or_add(node.get_class().trim_prefix("Throng").left(-2), []).append(node)
	if _has_changed:
		_has_changed = false
		changed.emit()


## The nodes of a [param kind] as in [method is_a], in the order of the tree.
func all(kind: String) -> Array[Node]:
	var is_there := func(node: Variant) -> bool: return is_instance_valid(node) and node.is_inside_tree()
	return Array(_nodes.get(kind, []).filter(is_there), TYPE_OBJECT, &"Node", null)


func site_kinds() -> PackedStringArray:
	return PackedStringArray(all("Site").map(func(site: Node) -> String: return site.kind))


func spawners_of(group: Node) -> Array[Node]:
	return all("Spawner").filter(func(spawner: Node) -> bool: return group_of(spawner) == group)


func _is_ours(node: Node) -> bool:
	return node.get_class().begins_with("Throng")


func _note_node(node: Node) -> void:
	if _is_ours(node) and is_instance_valid(root) and (root == node or root.is_ancestor_of(node)):
		_is_stale = true


func _outdate() -> void:
	_has_changed = true
