extends RefCounted
## What the process holds. Only Linux tells; elsewhere the memory is Godot's own, and no threads are seen.


static func megabytes() -> float:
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
