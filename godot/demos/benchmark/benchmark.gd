extends Node3D
## Measures this machine with ever larger hordes, and reports a table and JSON.
##
## After `--` it takes `--agents N`, which leaves out the larger steps, and `--screenshot FILE`. With no display, or for
## a screenshot, it quits at the end.

const Memory := preload("memory.gd")
const Scenery := preload("../horde/scenery.gd")
const Scripted := preload("../common/scripted.gd")
const Step := preload("step.gd")
const Table := preload("table.gd")

const COUNTS: Array[int] = [500, 5_000, 10_000, 22_500, 50_000, 100_000, 250_000]
## After a step below this many frames a second, no larger one is tried.
const HOPELESS_FPS := 5.0
const REPORT := "user://benchmark.json"

var _table := Table.new()


func _ready() -> void:
	var most := Scripted.option("--agents", str(COUNTS[-1])).to_int()
	if most < COUNTS[0]:
		printerr("--agents must be at least %d, which is the first step." % COUNTS[0])
		get_tree().quit(1)
		return
	DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)
	Engine.max_fps = 0
	# With no display, Godot sleeps this long in every frame.
	OS.low_processor_usage_mode_sleep_usec = 0
	add_child(Scenery.new())
	add_child(_table)
	var report := _describe_machine()
	report.merge(await _run(COUNTS.filter(func(count: int) -> bool: return count <= most)))
	var notes := _explain(report)
	notes.append(_save(report))
	_table.show_note("\n".join(notes))
	var is_saved := await Scripted.take_screenshot(self)
	print(_table.as_text())
	print("\n".join(notes))
	print(JSON.stringify(report, "", false))
	if Scripted.is_wanted():
		get_tree().quit(0 if is_saved and report.steps else 1)


## Returns the figures of the `steps` that ran, and why it `stopped` if that was early.
func _run(counts: Array[int]) -> Dictionary:
	var steps: Array[Dictionary] = []
	var step: Step
	for count: int in counts:
		if steps and steps[-1].average_fps < HOPELESS_FPS:
			var figures := [steps[-1].agents, HOPELESS_FPS]
			return {"steps": steps, "stopped": "Stopped early: %d agents ran at under %d FPS." % figures}
		print("Measuring %d agents." % count)
		_table.show_note("Measuring %d agents." % count)
		if step:
			step.free()
		# Building blocks, so the note is drawn first.
		await get_tree().process_frame
		await get_tree().process_frame
		step = Step.new()
		add_child(step)
		if not step.build(count):
			return {"steps": steps, "stopped": "Stopped early: the town could not be built with %d agents." % count}
		steps.append(await step.measure())
		_table.add_row(steps[-1])
	return {"steps": steps, "stopped": ""}


func _describe_machine() -> Dictionary:
	var draws := DisplayServer.get_name() != "headless"
	return {
		"godot": Engine.get_version_info().string,
		"system": OS.get_name(),
		"processor": OS.get_processor_name(),
		"threads": OS.get_processor_count(),
		"graphics": RenderingServer.get_video_adapter_name() if draws else "",
		"renderer": RenderingServer.get_current_rendering_method() if draws else "",
		"resolution": [get_window().size.x, get_window().size.y] if draws else [0, 0],
		"memory_counts": Memory.describe(),
	}


func _explain(report: Dictionary) -> PackedStringArray:
	var graphics := "%s, %s, %d × %d." % ([report.graphics, report.renderer] + report.resolution)
	var notes: PackedStringArray = [
		"Godot %s on %s, %s, %d threads." % [report.godot, report.system, report.processor, report.threads],
		graphics if report.renderer else "There is no display, so nothing was drawn.",
		"The 1% low is the rate of the slowest hundredth of the frames. Draw calls and primitives are a frame's mean.",
		"Memory is %s." % report.memory_counts,
		"Bodies are the town's, the player's and those lent to agents.",
		"Under %d ticks a second is slow motion." % Step.Horde.TICK_RATE,
	]
	if report.stopped:
		notes.append(report.stopped)
	return notes


## Returns a line that says where [param report] went.
func _save(report: Dictionary) -> String:
	var path := ProjectSettings.globalize_path(REPORT)
	var file := FileAccess.open(path, FileAccess.WRITE)
	if file == null:
		return "%s cannot be written: %s." % [path, error_string(FileAccess.get_open_error())]
	file.store_line(JSON.stringify(report, "\t", false))
	return "Saved as %s" % path
