extends "../case.gd"

const Grounds := preload("res://bench/soak/grounds.gd")
const Worker := preload("res://bench/soak/worker_process.gd")


func test_a_short_soak_has_no_panics_no_agents_in_walls_and_no_leaks() -> void:
	var worker := Worker.new()
	var result := worker.run([20, 400, 1, 100], 300.0)
	same(worker.complaints, PackedStringArray())
	check(result.get("counts_errors", false), "a provoked script error is counted")
	if result:
		for figure: String in ["panics", "agents_in_walls", "threads_leaked", "objects_leaked", "rids_leaked"]:
			check(result[figure] == 0, "%s is %d" % [figure, result[figure]])
		check(result.leaked_mb < 3.0, "%.1f MB leaked" % result.leaked_mb)
		same(result.never_called, [])
		check(result.agents > 300 and result.loads > 0 and result.calls_in_handlers > 0 and result.refusals > 0, str(result))


func test_the_soak_knows_what_is_in_a_wall() -> void:
	for is_flat: bool in [false, true]:
		var grounds := Grounds.new(is_flat, 2)
		var points := [Vector3(8, 0, 8), Vector3(8, 1, 4), Vector3(27.5, 1, 27), Vector3(2.5, 1, 4), Vector3.INF]
		same(Array(grounds.find_buried(points.map(grounds.vector), true, [])), [1, 2, 3, 4])
		same(Array(grounds.find_buried(points.map(grounds.vector), false, [])), [1, 2, 4])
		grounds.level.free()
	var spatial := Grounds.new(false, 1)
	same(Array(spatial.find_buried([Vector3(8, 0, 4), Vector3(8, 3, 4), Vector3(8, -0.5, 8)], true, [])), [0, 2])
	spatial.level.free()
