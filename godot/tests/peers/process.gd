extends Node
## A headless Godot on this project or another, which runs in real time and is ended when this node is freed.

## A wait fails after this many milliseconds.
const PATIENCE := 120_000
## It ends by itself after this many frames, in case the tests are killed.
const LIFE := 60 * 600

## All that it has printed so far.
var lines := PackedStringArray()

var _pid: int
var _pipes: Array[FileAccess] = []
var _unread: Array[PackedByteArray] = [PackedByteArray(), PackedByteArray()]
var _code := -1
var _has_ended := false


## A port of 127.0.0.1 that is free now.
static func free_port() -> int:
	var socket := PacketPeerUDP.new()
	socket.bind(0, "127.0.0.1")
	return socket.get_local_port()


func _init(arguments: PackedStringArray, project := "res://") -> void:
	var usual := PackedStringArray(["--headless", "--path", ProjectSettings.globalize_path(project)])
	usual.append_array(["--max-fps", "60", "--quit-after", str(LIFE)])
	var started := OS.execute_with_pipe(OS.get_executable_path(), usual + arguments, false)
	_pid = started.pid
	_pipes.assign([started.stdio, started.stderr])


func _process(_delta: float) -> void:
	if not _has_ended and not OS.is_process_running(_pid):
		_has_ended = true
		_code = OS.get_process_exit_code(_pid)
	for index: int in _pipes.size():
		while _pipes[index].get_length() > 0:
			_unread[index].append_array(_pipes[index].get_buffer(_pipes[index].get_length()))
		var end := _unread[index].rfind(10) + 1
		lines.append_array(_unread[index].slice(0, end).get_string_from_utf8().replace("\r", "").split("\n", false))
		_unread[index] = _unread[index].slice(end)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		kill()


func kill() -> void:
	if not _has_ended and OS.is_process_running(_pid):
		OS.kill(_pid)
	_has_ended = true


## Returns whether [param holds] came true before it ended or time ran out.
func until(holds: Callable) -> bool:
	var deadline := Time.get_ticks_msec() + PATIENCE
	while not holds.call() and not _has_ended and Time.get_ticks_msec() < deadline:
		# The tests' own frames take no time, and would leave it none.
		OS.delay_msec(20)
		await get_tree().process_frame
	return holds.call()


## Its exit code, or -1 if it does not end.
func ending() -> int:
	await until(func() -> bool: return _has_ended)
	return _code


## The rest of each line that begins with [param word].
func said(word: String) -> Array:
	var found := Array(lines).filter(func(line: String) -> bool: return line.begins_with(word))
	return found.map(func(line: String) -> String: return line.trim_prefix(word).strip_edges())


func complaints() -> Array:
	return Array(lines).filter(func(line: String) -> bool: return "ERROR" in line or "WARNING" in line)
