extends SceneTree
## Loads the save that is named after `--` into the siege of the tests of saves, and prints the checksum of its future.

const Saves := preload("../cases/test_saves.gd")


func _initialize() -> void:
	await process_frame
	var saves := Saves.new()
	root.add_child(saves)
	print("future ", saves.resume(OS.get_cmdline_user_args()[0]))
	quit()
