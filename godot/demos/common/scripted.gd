extends RefCounted
## What the demos' scripted runs share.


## The word that follows [param name] after `--` on the command line.
static func option(name: String, otherwise := "") -> String:
	var arguments := OS.get_cmdline_user_args()
	var at := arguments.find(name)
	return arguments[at + 1] if at >= 0 and at + 1 < arguments.size() else otherwise


## Whether to play a scripted run and quit: with no display, or for a screenshot, unless `--unscripted` is given.
static func is_wanted() -> bool:
	if "--unscripted" in OS.get_cmdline_user_args():
		return false
	return DisplayServer.get_name() == "headless" or option("--screenshot") != ""


## Prints the spread of the ticks' [param times], in milliseconds.
static func print_times(times: PackedFloat64Array) -> void:
	times.sort()
	var spread := [times[times.size() >> 1], times[int(times.size() * 0.99)], times[-1], times.size()]
	print("tick: %.2f ms median, %.2f ms at 99%%, %.2f ms worst, of %d ticks" % spread)


## Saves what [param node] sees if `--screenshot FILE` was given. Returns false if that failed.
static func take_screenshot(node: Node) -> bool:
	var path := option("--screenshot")
	if path.is_empty():
		return true
	await node.get_tree().create_timer(0.5).timeout
	await node.get_tree().process_frame
	await RenderingServer.frame_post_draw
	var image := node.get_viewport().get_texture().get_image()
	var saved := image.save_jpg(path, 0.9) if path.get_extension().to_lower() in ["jpg", "jpeg"] else image.save_png(path)
	if saved != OK:
		printerr("%s cannot be written: %s" % [path, error_string(saved)])
	return saved == OK


## Saves the world under [param demo] at a tick that its checksum picks, and returns whether it has the same future
## after loading that. The demo's own scripts hear nothing of those ticks, so this ends its run.
static func check_save(demo: Node) -> bool:
	var nodes := demo.find_children("*", "", true, false)
	var world: Node = nodes.filter(func(node: Node) -> bool: return node.has_method("save_state"))[0]
	for node: Node in nodes:
		node.set_block_signals(node.get_class().begins_with("Throng"))
	world.step(1 + posmod(world.get_checksum(), 100))
	var tick: int = world.get_tick()
	var bytes: PackedByteArray = world.save_state()
	world.step(120)
	var wanted: int = world.get_checksum()
	world.load_state(bytes)
	world.step(120)
	var is_same: bool = world.get_checksum() == wanted
	print("save: %s future from tick %d, in %d bytes" % ["the same" if is_same else "another", tick, bytes.size()])
	return is_same
