extends RefCounted
## The memory that this process uses. Godot's own monitor does not see Rust's heap, so the system is asked first.


static func megabytes() -> float:
	var kilobytes := _resident_kilobytes()
	return kilobytes / 1024.0 if kilobytes > 0 else OS.get_static_memory_usage() / 1_048_576.0


## What [method megabytes] counts.
static func describe() -> String:
	if _resident_kilobytes() > 0:
		return "the whole process's resident size at the end of the step, without the graphics card's own"
	return "Godot's static memory alone, which leaves out the simulation"


## 0 where the system does not say.
static func _resident_kilobytes() -> int:
	var output := []
	match OS.get_name():
		"Linux":
			var status := FileAccess.open("/proc/self/status", FileAccess.READ)
			while status and not status.eof_reached():
				var line := status.get_line()
				if line.begins_with("VmRSS:"):
					return line.to_int()
		"macOS":
			if OS.execute("ps", ["-o", "rss=", "-p", str(OS.get_process_id())], output) == 0:
				return output[0].to_int()
		"Windows":
			if OS.execute("tasklist", ["/FI", "PID eq %d" % OS.get_process_id(), "/FO", "CSV", "/NH"], output) == 0:
				# The fifth column is such as "123,456 K", and to_int skips all but the digits up to a point.
				return output[0].get_slice('","', 4).replace(".", "").to_int()
	return 0
