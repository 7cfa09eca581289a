extends Node
## Takes the README's example through all that differs between platforms, and prints what it finds.
##
## The first run saves, and the second loads. In a browser the first reloads the page, and the second closes it.
## An argument after `--` names a file for the picture.

const Example := preload("example_game.gd")

const SAVE := "user://tour.save"
## A browser's clock is too coarse for one tick.
const TIMED_TICKS := 10

var _world: ThrongWorld3D


func _ready() -> void:
	var game := Example.make()
	add_child(game)
	_world = game.get_child(1)
	_world.auto_step = false
	_world.threads = 1
	if FileAccess.file_exists(SAVE):
		if _world.load_from_file(SAVE) == OK:
			_world.step(10)
			print("loaded: %d" % _world.get_checksum())
		DirAccess.remove_absolute(SAVE)
		_end("window.close()")
		return
	_time_ticks()
	print("checksum: %d" % _world.get_checksum())
	await _look()
	await _work_in_the_background()
	_world.save_to_file(SAVE)
	# A browser stores files after the frame.
	await get_tree().create_timer(2.0).timeout
	_end("location.reload()")


func _end(in_a_browser: String) -> void:
	if OS.has_feature("web"):
		JavaScriptBridge.eval(in_a_browser)
	else:
		get_tree().quit()


## The same ticks are played several times, since a browser optimises code only once it has run for a while.
func _time_ticks() -> void:
	var start := _world.save_state()
	var best := INF
	for turn: int in 6:
		_world.load_state(start)
		var times := PackedFloat64Array()
		for stretch: int in 30:
			var before := Time.get_ticks_usec()
			_world.step(TIMED_TICKS)
			times.append((Time.get_ticks_usec() - before) / 1000.0 / TIMED_TICKS)
		times.sort()
		best = minf(best, times[times.size() >> 1])
	print("tick: %.3f" % best)


func _look() -> void:
	if DisplayServer.get_name() == "headless":
		return
	var camera := Camera3D.new()
	var sun := DirectionalLight3D.new()
	add_child(camera)
	add_child(sun)
	camera.look_at_from_position(Vector3(0, 25, 40), Vector3.ZERO)
	sun.look_at_from_position(Vector3(1, 2, 1), Vector3.ZERO)
	for frame: int in 3:
		await RenderingServer.frame_post_draw
	var picture := get_viewport().get_texture().get_image()
	for path: String in OS.get_cmdline_user_args():
		picture.save_png(path)
	# Nothing else is drawn.
	picture.resize(128, 72, Image.INTERPOLATE_NEAREST)
	var covered := 0
	for pixel: int in 128 * 72:
		covered += int(picture.get_pixel(pixel & 127, pixel >> 7) != picture.get_pixel(0, 0))
	print("agents cover: %.3f" % (covered / (128.0 * 72.0)))
	camera.free()


func _work_in_the_background() -> void:
	var level: ThrongLevel3D = _world.get_child(0)
	level.bake_async()
	if await level.bake_finished != OK:
		return
	var last := _world.get_tick() + 20
	_world.background_ticks = true
	_world.auto_step = true
	while _world.get_tick() < last:
		await _world.ticked
	_world.paused = true
	print("after a bake in the background: %d" % _world.get_checksum())
