extends RefCounted
## What the process holds. Only Linux tells; elsewhere the memory is Godot's own, and no threads are seen.


## Whether bench/heap_in_use.c is preloaded.
static func knows_heap() -> bool:
	return OS.has_environment("THRONG_HEAP_FOLDER")


## The heap in use if that is known, and else the resident size.
static func megabytes() -> float:
	if knows_heap():
		var path := OS.get_environment("THRONG_HEAP_FOLDER").path_join(str(OS.get_process_id()))
		return FileAccess.get_file_as_string(path).to_int() / 1e6
	var kilobytes := _status("VmRSS:")
	return (kilobytes * 1024 if kilobytes else OS.get_static_memory_usage()) / 1e6


static func threads() -> int:
	return _status("Threads:")


static func objects() -> int:
	return int(Performance.get_monitor(Performance.OBJECT_COUNT))


static func _status(key: String) -> int:
	var file := FileAccess.open("/proc/self/status", FileAccess.READ)
	while file != null and not file.eof_reached():
		var line := file.get_line()
		if line.begins_with(key):
			return line.to_int()
	return 0
