extends SceneTree
## Compiles each script that is named after `--`. Godot prints what is wrong with any, an untyped declaration included.


func _initialize() -> void:
	var failed := 0
	for path: String in OS.get_cmdline_user_args():
		var script: GDScript = load(path)
		if script == null or not script.can_instantiate():
			failed += 1
	quit(1 if failed > 0 else 0)
