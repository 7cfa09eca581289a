extends RefCounted
## What the demos' scripted runs share.


## The word that follows [param name] after `--` on the command line.
static func option(name: String, otherwise := "") -> String:
	var arguments := OS.get_cmdline_user_args()
	var at := arguments.find(name)
	return arguments[at + 1] if at >= 0 and at + 1 < arguments.size() else otherwise


## Whether to play a scripted run and quit: with no display, or for a screenshot.
static func is_wanted() -> bool:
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
