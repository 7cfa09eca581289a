extends Logger
## Tells panics and script errors from the errors with which the addon refuses a call.

const MOST_KEPT := 20

var panics := 0
var refusals := 0
## The first few different panics, each with what was being done.
var kept: Dictionary[String, String] = {}
var doing := "":
	set(value):
		doing = value
		if _is_traced:
			printerr("%d ms: %s" % [Time.get_ticks_msec(), doing])

var _is_traced := OS.has_environment("THRONG_SOAK_TRACE")
var _mutex := Mutex.new()


## Provokes a script error, and says whether it was counted. The counts then start afresh.
func prove() -> bool:
	_index_nothing([])
	var has_counted := panics == 1
	panics = 0
	kept.clear()
	return has_counted


func _index_nothing(nothing: Array) -> void:
	nothing[0] = 0


func _log_error(
	_function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	_script_backtraces: Array[ScriptBacktrace]
) -> void:
	_mutex.lock()
	if error_type == ERROR_TYPE_SCRIPT or (code + rationale).containsn("panic"):
		panics += 1
		if kept.size() < MOST_KEPT:
			kept.get_or_add(("%s:%d %s %s" % [file, line, code, rationale]).left(400).replace("\n", " "), doing)
	else:
		refusals += 1
	_mutex.unlock()
