extends RefCounted
## Runs worker.gd in a process of its own, and drops the errors that it provokes.
## [member Engine.print_error_messages] would not do: it also silences the [Logger] that counts the panics.

const Arena := preload("arena.gd")
const Usage := preload("usage.gd")

## The worker writes these to its standard error round the random calls.
const MARKS: Array[String] = ["== calls begin", "== calls end"]
## Its other lines begin with one of these.
const NOTE := "soak: "
const RESULT := "soak result: "
const LAST_LINES := 60

## What the worker found wrong, its errors outside the marks, and its last words if it crashed.
var complaints := PackedStringArray()

var _result := {}
var _is_provoking := false
var _last := PackedStringArray()
var _leaked_rids := 0
var _printed_panics := 0


## The worker's figures, or none if it did not finish. It is ended after [param patience] seconds.
func run(numbers: Array, patience := INF) -> Dictionary:
	var project := ProjectSettings.globalize_path("res://")
	var arguments := ["--headless", "--path", project, "--fixed-fps", Arena.TICK_RATE]
	var folder := DirAccess.create_temp("throng_soak_log")
	var log_file := folder.get_current_dir().path_join("godot.log")
	arguments += ["--log-file", log_file, "--script", "res://bench/soak/worker.gd", "--"] + numbers
	if not Usage.knows_heap():
		# Left alone, glibc keeps freed buffers in a heap for each thread, which resident memory would count.
		OS.set_environment("MALLOC_MMAP_THRESHOLD_", str(256 << 10))
		OS.set_environment("MALLOC_ARENA_MAX", "1")
	var child := OS.execute_with_pipe(OS.get_executable_path(), PackedStringArray(arguments.map(str)), false)
	var deadline := Time.get_ticks_msec() + 1000.0 * patience
	var unread := PackedByteArray()
	while true:
		var is_running := OS.is_process_running(child.pid)
		child.stdio.get_buffer(1 << 16)
		var bytes: PackedByteArray = child.stderr.get_buffer(1 << 16)
		unread += bytes
		var end := unread.rfind("\n".unicode_at(0)) + 1
		for line: String in unread.slice(0, end).get_string_from_utf8().split("\n", false):
			_read(line.strip_edges(false))
		unread = unread.slice(end)
		if is_running and Time.get_ticks_msec() > deadline:
			OS.kill(child.pid)
			complaints.append("The soak took over %d s." % patience)
			return {}
		if bytes.is_empty():
			if not is_running:
				break
			OS.delay_msec(5)
	if _result.is_empty() or OS.get_process_exit_code(child.pid) != 0:
		complaints += _last.slice(-LAST_LINES)
		complaints.append("The soak ended with code %d." % OS.get_process_exit_code(child.pid))
		return {}
	_result.panics = maxi(_result.panics, _printed_panics)
	_result.rids_leaked = _leaked_rids
	return _result


func _read(line: String) -> void:
	_last.append(line.left(300))
	if _last.size() > 2 * LAST_LINES:
		_last = _last.slice(-LAST_LINES)
	# A panic on one of the addon's own threads may not reach the logger.
	_printed_panics += int(not line.begins_with(NOTE) and ("[panic " in line or "panicked at" in line))
	if line in MARKS:
		_is_provoking = line == MARKS[0]
	elif line.begins_with(RESULT):
		_result = str_to_var(line.trim_prefix(RESULT))
	elif line.begins_with(NOTE) or not _is_provoking:
		complaints.append(line)
		# Only at its exit does Godot count its RIDs.
		if "RID" in line and "leaked" in line:
			_leaked_rids += maxi(line.get_slice(" ", 1).to_int(), 1)
