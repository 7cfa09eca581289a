extends SceneTree
## Runs the tests in cases/. Words after `--` choose files by name; "drawing" chooses all that need a display.
## With THRONG_ONLY set, it runs only the tests that have that in their name.

const Case := preload("case.gd")


class Catcher:
	extends Logger

	var case: Case

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_editor_notify: bool,
		_error_type: int,
		_script_backtraces: Array[ScriptBacktrace]
	) -> void:
		case.errors.append(code + rationale)


var _counts := {"passed": 0, "failed": 0, "skipped": 0}
var _failures := PackedStringArray()


func _initialize() -> void:
	await process_frame
	var chosen := OS.get_cmdline_user_args()
	var only := OS.get_environment("THRONG_ONLY")
	for file: String in DirAccess.get_files_at("res://tests/cases"):
		var topic := file.trim_prefix("test_").trim_suffix(".gd")
		var draws := topic.begins_with("drawing")
		if file.ends_with(".gd") and (topic in chosen or (draws and "drawing" in chosen) if chosen else not draws):
			var script: GDScript = load("res://tests/cases/" + file)
			_counts.failed += int(not script.can_instantiate())
			for method: Dictionary in script.get_script_method_list():
				if method.name.begins_with("test_") and (only.is_empty() or only in method.name):
					await _run(script, method.name)
	for failure: String in _failures:
		print(failure)
	print("%d passed, %d failed, %d skipped" % _counts.values())
	quit(1 if _counts.failed > 0 or _counts.passed == 0 else 0)


func _run(script: GDScript, test: String) -> void:
	var catcher := Catcher.new()
	var case: Case = script.new()
	catcher.case = case
	print("== test begins")
	OS.add_logger(catcher)
	root.add_child(case)
	await case.call(test)
	await process_frame
	root.remove_child(case)
	for child: Node in case.get_children():
		child.free()
	await process_frame
	OS.remove_logger(catcher)
	print("== test ends")
	for error: String in case.errors:
		case.failures.append("unexpected error: " + error)
	var result := "failed" if case.failures else ("skipped" if case.skipped else "passed")
	_counts[result] += 1
	print("%s: %s %s" % [result, test, case.skipped + "; ".join(case.failures)])
	if case.failures:
		_failures.append("%s failed: %s" % [test, "; ".join(case.failures).left(2000)])
	case.free()
