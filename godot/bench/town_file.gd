extends SceneTree
## Bakes the horde's town for as many agents as the first argument says, and writes the level to the second.

const Town := preload("res://demos/horde/town.gd")


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var level := ThrongLevel3D.new()
	level.cell_size = Town.CELL_SIZE
	level.add_child(Town.new(arguments[0].to_int() / 0.5))
	level.bake()
	FileAccess.open(arguments[1], FileAccess.WRITE).store_buffer(level.data.bytes)
	print(JSON.stringify({"floor_m2": level.get_floor_area()}))
	level.free()
	quit()
