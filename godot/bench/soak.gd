extends SceneTree
## The `soak` benchmark: seeded random calls to the whole API, valid and not, and then a count of what went wrong.
## The arguments are the game's seconds, the agents, the seed, and the worlds to create and free.

const Worker := preload("soak/worker_process.gd")

const DEFAULTS: Array[int] = [3600, 10_000, 1, 1000]


func _initialize() -> void:
	var given := OS.get_cmdline_user_args()
	var numbers := DEFAULTS.duplicate()
	for index: int in mini(given.size(), numbers.size()):
		numbers[index] = given[index].to_int()
	var worker := Worker.new()
	var result := worker.run(numbers)
	for line: String in worker.complaints:
		print(line)
	if result:
		print(JSON.stringify(result, "", false))
	quit(int(result.is_empty()))
