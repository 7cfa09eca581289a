extends SceneTree
## Runs the open-ground trials of the `crowds` benchmark on Godot's own avoidance.
##
## After `--` it takes a folder. It reads `crossings.json` there, and writes where everyone was to `avoidance.json`.

const NEIGHBORS := 10
const NEIGHBOR_DISTANCE := 5.0
const TIME_HORIZON := 1.0
## An agent slows down within this many seconds of its goal.
const BRAKING := 0.25

var _positions := PackedVector3Array()
var _velocities := PackedVector3Array()


func _initialize() -> void:
	var folder := OS.get_cmdline_user_args()[0]
	var trials: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(folder.path_join("crossings.json")))
	var films := {}
	for trial: String in trials:
		films[trial] = await _film(trials[trial])
	FileAccess.open(folder.path_join("avoidance.json"), FileAccess.WRITE).store_string(JSON.stringify(films))
	print(JSON.stringify({"trials": films.size()}))
	quit()


func _film(trial: Dictionary) -> Array[Array]:
	var goals := _to_vectors(trial.goals)
	var speed: float = trial.speed
	var home: float = trial.home
	_positions = _to_vectors(trial.starts)
	_velocities.resize(goals.size())
	_velocities.fill(Vector3.ZERO)
	var map := NavigationServer3D.map_create()
	NavigationServer3D.map_set_active(map, true)
	var agents: Array[RID] = []
	for index: int in goals.size():
		agents.append(_add_agent(map, index, trial.radius, speed))
	var away := range(goals.size())
	var frames: Array[Array] = []
	while not away.is_empty() and frames.size() * trial.sample < trial.patience:
		for _tick: int in roundi(trial.sample * Engine.physics_ticks_per_second):
			for index: int in agents.size():
				NavigationServer3D.agent_set_position(agents[index], _positions[index])
				var wanted := (goals[index] - _positions[index]) / BRAKING
				NavigationServer3D.agent_set_velocity(agents[index], wanted.limit_length(speed))
			await physics_frame
			for index: int in agents.size():
				_positions[index] += _velocities[index] / Engine.physics_ticks_per_second
		frames.append(Array(_positions).map(func(point: Vector3) -> Array: return [point.x, point.y, point.z]))
		away = away.filter(func(index: int) -> bool: return _positions[index].distance_to(goals[index]) >= home)
	for agent: RID in agents:
		NavigationServer3D.free_rid(agent)
	NavigationServer3D.free_rid(map)
	# The server frees them in its next step, and must let go of the callbacks before this script ends.
	for _step: int in 2:
		await physics_frame
	return frames


func _add_agent(map: RID, index: int, radius: float, speed: float) -> RID:
	var agent := NavigationServer3D.agent_create()
	NavigationServer3D.agent_set_map(agent, map)
	NavigationServer3D.agent_set_radius(agent, radius)
	NavigationServer3D.agent_set_max_speed(agent, speed)
	NavigationServer3D.agent_set_max_neighbors(agent, NEIGHBORS)
	NavigationServer3D.agent_set_neighbor_distance(agent, NEIGHBOR_DISTANCE)
	NavigationServer3D.agent_set_time_horizon_agents(agent, TIME_HORIZON)
	NavigationServer3D.agent_set_avoidance_enabled(agent, true)
	var keep := func(velocity: Vector3) -> void: _velocities[index] = velocity
	NavigationServer3D.agent_set_avoidance_callback(agent, keep)
	return agent


func _to_vectors(points: Array) -> PackedVector3Array:
	return PackedVector3Array(points.map(func(point: Array) -> Vector3: return Vector3(point[0], point[1], point[2])))
