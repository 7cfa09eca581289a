extends RefCounted
## The colony's three kinds of people. Each is the farmer preset, or that with another day's work.

const Art := preload("art.gd")

## The team of all who live in the colony, and of its towers.
const TEAM := 0


static func farmers() -> ThrongGroup2D:
	return make_group(ThrongBehavior.farmer(), Art.person("y", "b"))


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
	return make_group(behavior, Art.person("d", "r"))


static func scholars() -> ThrongGroup2D:
	var behavior := _retrained("scholar", "walking_to_desk", "studying")
	for state: String in ["walking_to_desk", "studying"]:
		behavior.get_state(state).kind = "desk"
	return make_group(behavior, Art.person("S", "o"))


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


## A group of the colony's team, drawn upright.
static func make_group(behavior: ThrongBehavior, texture: Texture2D) -> ThrongGroup2D:
	var group := ThrongGroup2D.new()
	group.team = TEAM
	group.behavior = behavior
	group.texture = texture
	group.facing = ThrongGroup2D.FACING_FIXED
	group.mesh_transform = Transform2D(0.0, Vector2(1.6, 1.6), 0.0, Vector2(0, -2))
	return group
