extends RefCounted
## The colony's three kinds of people. Each is the farmer preset, or that with another day's work.

const Cast := preload("cast.gd")
const Figure := preload("../common/figure.gd")

## The team of all who live in the colony, and of its towers.
const TEAM := 0


static func farmers() -> ThrongGroup2D:
	return _villagers(ThrongBehavior.farmer(), Cast.farmer(), {"working": "work"})


## Where a farmer would go to its field, it fetches wood to a store.
static func woodcutters() -> ThrongGroup2D:
	var behavior := _retrained("woodcutter", "cutting", "hauling")
	var cutting := behavior.get_state("cutting")
	cutting.action = ThrongState.ACTION_TAKE
	cutting.kind = "tree"
	cutting.good = "wood"
	cutting.amount = 2.0
	cutting.other_kind = "store"
	cutting.duration = 0.3
	var hauling := behavior.get_state("hauling")
	hauling.action = ThrongState.ACTION_DELIVER
	hauling.kind = "store"
	hauling.duration = 0.05
	for state: ThrongState in [cutting, hauling]:
		state.place = ThrongState.PLACE_NEAREST
	for transition: ThrongTransition in behavior.transitions:
		if transition.to == "hauling":
			transition.condition = "done"
	behavior.add_transition("hauling", "idle", "done")
	return _villagers(behavior, Cast.woodcutter(), {"cutting": "work", "hauling/move": "carry"})


static func scholars() -> ThrongGroup2D:
	var behavior := _retrained("scholar", "walking_to_desk", "studying")
	for state: String in ["walking_to_desk", "studying"]:
		behavior.get_state(state).kind = "desk"
	return _villagers(behavior, Cast.scholar(), {"studying": "work"})


## The farmer with another [param job], and other names for its two states of the working day.
static func _retrained(job: String, first: String, second: String) -> ThrongBehavior:
	var behavior := ThrongBehavior.farmer()
	behavior.job = job
	behavior.get_state("walking_to_field").name = first
	behavior.get_state("working").name = second
	for transition: ThrongTransition in behavior.transitions:
		transition.from = transition.from.replace("walking_to_field", first).replace("working", second)
		transition.to = transition.to.replace("walking_to_field", first).replace("working", second)
	return behavior


## People who run from raiders, unless they are indoors. [param clips] are those of their states.
static func _villagers(behavior: ThrongBehavior, figure: Figure, clips: Dictionary) -> ThrongGroup2D:
	behavior.add_state("fleeing", ThrongState.ACTION_FLEE, {"range": 12})
	behavior.add_transition("*, !sleeping", "fleeing", "enemy within 6", 100)
	behavior.add_transition("fleeing", "idle", "done")
	var group := make_group(behavior, figure)
	group.clips = clips.merged({"fleeing/move": "flee"})
	return group


## A group of the colony's team, sorted among its buildings and trees.
static func make_group(behavior: ThrongBehavior, figure: Figure) -> ThrongGroup2D:
	var group := ThrongGroup2D.new()
	group.team = TEAM
	group.behavior = behavior
	group.sprite_frames = figure.frames
	group.mesh_transform = Transform2D(0.0, figure.get_offset())
	group.y_sort_enabled = true
	group.corpse_time = 8.0
	group.health_bars = ThrongGroup2D.BARS_HURT
	group.bar_color = Color("6fe05a")
	group.bar_width = 9.0
	group.bar_height = 1.5
	group.bar_lift = 12.0
	return group
