extends "../case.gd"
## Co-op between real processes, over ENet on 127.0.0.1.

const Process := preload("../peers/process.gd")

const HORDE := ["res://demos/horde/horde.tscn", "--", "--agents", "500"]
const SIEGE := ["res://demos/siege/siege.tscn", "--", "--agents", "300"]

var _server: Process
var _orders: Dictionary[Process, FileAccess] = {}


func _exit_tree() -> void:
	for file: FileAccess in _orders.values():
		file.close()
		DirAccess.remove_absolute(file.get_path_absolute())


func _run(arguments: Array) -> Process:
	var process := Process.new(arguments)
	add_child(process)
	return process


## After one failure nothing more is waited for.
func _wait(process: Process, holds: Callable, what: String) -> void:
	if failures.is_empty() and not await process.until(holds):
		failures.append("it never came true that %s; it ended with %s" % [what, process.lines.slice(-12)])


## Waits until the last line that begins with [param word] goes on with [param rest].
func _hear(process: Process, word: String, rest := "") -> void:
	var holds := func() -> bool: return process.said(word) and process.said(word)[-1].begins_with(rest)
	await _wait(process, holds, 'it says "%s %s"' % [word, rest])


func _peer(arguments: Array = []) -> Process:
	var file := FileAccess.open("user://orders_%d_%d.txt" % [OS.get_process_id(), _orders.size()], FileAccess.WRITE)
	var process := _run(["--script", "res://tests/peers/peer.gd", "--", "--orders", file.get_path_absolute()] + arguments)
	_orders[process] = file
	await _hear(process, "ready")
	return process


func _number(process: Process) -> String:
	return "".join(process.said("ready"))


func _join(mode: int) -> Process:
	var client := await _peer(["--port", _number(_server), "--mode", str(mode)])
	await _hear(client, "joined")
	await _hear(_server, "peer_joined", _number(client))
	return client


func _order(process: Process, order: String) -> void:
	_orders[process].store_line(order)
	_orders[process].flush()


func _agree(clients: Array, count: int) -> void:
	await _hear(_server, "living", "%d " % count)
	for client: Process in clients + [_server]:
		await _hear(client, "living", "".join(_server.said("living").slice(-1)))
		await _hear(client, "running", "%d of %d" % [clients.size(), clients.size()])
		var ticks := client.said("tick").size()
		await _wait(client, func() -> bool: return client.said("tick").size() >= ticks + 2, "it ticks on")


func _play(mode: int) -> void:
	_server = await _peer()
	var first := await _join(mode)
	_order(first, "kill")
	await _agree([first], 290)
	var late := await _join(mode)
	_order(_server, "spawn")
	_order(late, "kill")
	await _agree([first, late], 300)
	first.kill()
	_order(late, "kill")
	await _hear(_server, "peer_left", _number(first))
	var again := await _join(mode)
	_order(again, "kill")
	await _agree([late, again], 280)
	if failures:
		return

	var deaths := _server.said("died")
	var killers := deaths.map(func(death: String) -> String: return death.get_slice(" ", 1))
	same([first, late, again].map(_number).map(killers.count), [10, 20, 10])
	for case: Array in [[first, 0, 20], [late, 10, 40], [again, 30, 40]]:
		var client: Process = case[0]
		same([client.said("died"), client.said("joined").size()], [deaths.slice(case[1], case[2]), 1])
		same([client.said("diverged"), client.said("authority")], [[], ["false"]])
		if mode == ThrongReplicator.MODE_EXACT:
			var ticks := client.said("tick")
			await _wait(_server, func() -> bool: return ticks.all(_server.said("tick").has), "the checksums agree")
	_order(again, "quit")
	await _hear(_server, "peer_left", _number(again))
	_order(_server, "quit")
	await _hear(late, "authority", "true")
	_order(late, "spawn")
	await _hear(late, "living", "300 ")
	_order(late, "quit")
	same([await _server.ending(), await late.ending(), await again.ending()], [0, 0, 0])
	for process: Process in _orders:
		same(process.complaints(), [])


func test_exact_clients_join_late_are_killed_and_rejoin() -> void:
	await _play(ThrongReplicator.MODE_EXACT)


func test_corrected_clients_join_late_are_killed_and_rejoin() -> void:
	await _play(ThrongReplicator.MODE_CORRECTED)


func test_the_horde_demo_serves_both_modes_and_refuses_another_town() -> void:
	var address := "127.0.0.1:%d" % Process.free_port()
	_server = _run(HORDE + ["--host", address])
	await _hear(_server, "hosting")
	for more: Array in [] if failures else [[], ["--corrected"]]:
		var client := _run(HORDE + ["--join", address] + more)
		check(await client.ending() == 0 and client.complaints().is_empty(), str(client.lines))
		same([client.said("mode:"), client.said("agents:")], [["corrected" if more else "exact"], ["500"]])
		check("".join(client.said("killed:")).to_int() > 0 and "".join(client.said("tinted:")).to_int() > 300)
	await _wait(_server, func() -> bool: return _server.said("left:").size() == 2, "both have left")
	await _refused(["--host", address], "in use")
	await _refused(["--agents", "9000", "--join", address], "another level")
	same(_server.complaints(), [])


func test_the_siege_demo_takes_orders_from_both_kinds_of_client() -> void:
	for more: Array in [[], ["--corrected"]]:
		var address := "127.0.0.1:%d" % Process.free_port()
		_server = _run(SIEGE + ["--host", address])
		await _hear(_server, "hosting")
		var client := _run(SIEGE + ["--join", address] + more)
		check(await client.ending() == 0 and client.complaints().is_empty() and client.said("charmed:"), str(client.lines))
		same(_server.complaints(), [])
		_server.free()


func test_the_horde_demo_names_a_bad_address() -> void:
	await _refused(["--host", "127.0.0.1:99999"], "port")
	await _refused(["--join", "127.0.0.1:x"], "port")
	await _refused(["--host", "127.0.0"], "not an IP address")
	await _refused(["--join"], "needs an address")
	await _refused(["--corrected"], "--join")


func _refused(arguments: Array, words: String) -> void:
	var process := _run(HORDE.slice(0, 2) + arguments + HORDE.slice(2))
	check(await process.ending() == 1 and words in " ".join(process.lines), "%s: %s" % [arguments, process.lines])
	same(process.complaints(), [])
