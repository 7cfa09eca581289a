@tool
extends Node
## Drives the behaviour editor, the previews and the debugger tab, when the editor is started with `-- --test-design`.
## Other words after that choose among "3D", "2D", "graph", "large", "viewport" and "debugger".
## It saves what it sees as `user://design_*.png`.

const Checks := preload("checks.gd")
const Debugging := preload("debugging.gd")
const GraphEditing := preload("graph_editing.gd")
const LargeBehavior := preload("large_behavior.gd")
const Scratch := preload("scratch_scene.gd")
const Viewports := preload("viewports.gd")

const PARTS := {"graph": GraphEditing, "large": LargeBehavior, "viewport": Viewports, "debugger": Debugging}


func _ready() -> void:
	if not Engine.is_editor_hint() or "--test-design" not in OS.get_cmdline_user_args():
		return
	var checks := Checks.new()
	await checks.tree.create_timer(1.0).timeout
	await checks.wait_for(func() -> bool: return not EditorInterface.get_resource_filesystem().is_scanning())
	var tools := checks.tree.root.find_child("ThrongTools", true, false)
	checks.check(tools != null, "the tools are there with no plugin enabled")
	for suffix: String in _chosen(["3D", "2D"]) if tools else []:
		for part: String in _chosen(PARTS.keys()):
			if part == "large" and suffix == "2D":
				continue
			var scene := Scratch.new(checks, suffix)
			await scene.create()
			var test: RefCounted = PARTS[part].new(checks, scene, tools)
			checks.check(await test.run() == true, "%s: the test of the %s runs to its end" % [suffix, part])
			await scene.save()
			await scene.remove()
	print("%d passed, %d failed" % [checks.passed, checks.failed])
	checks.tree.quit(int(checks.failed > 0))


static func _chosen(all: Array) -> Array:
	var named := all.filter(OS.get_cmdline_user_args().has)
	return named if named else all
