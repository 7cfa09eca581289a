@tool
extends RefCounted
## What the tools read out of a behaviour: its parts, the names in them, and a line on each state.

## In a transition's [code]from[/code], this is every state.
const ANY := "*"
const JOBS := "jobs"
## The actions that only a duration ends.
const TIMED: Array[int] = [
	ThrongState.ACTION_WAIT,
	ThrongState.ACTION_SLEEP,
	ThrongState.ACTION_CHASE,
	ThrongState.ACTION_ATTACK,
	ThrongState.ACTION_FOLLOW,
]


## A behaviour's [param list] of needs, states or transitions, without the inspector's empty rows.
static func parts(behavior: ThrongBehavior, list: String) -> Array:
	return behavior.get(list).filter(is_instance_valid) if behavior else []


## The text of [param property] in each of [param objects].
static func texts(objects: Array, property: String) -> PackedStringArray:
	return PackedStringArray(objects.map(func(object: Object) -> String: return object.get(property)))


## The names in a text that has commas between them.
static func split(text: String) -> PackedStringArray:
	var names := PackedStringArray()
	for name: String in text.split(","):
		if name.strip_edges():
			names.append(name.strip_edges())
	return names


## The states and groups that a transition leads from, or [constant ANY].
static func sources(transition: ThrongTransition) -> PackedStringArray:
	var is_source := func(name: String) -> bool: return name != ANY and not name.begins_with("!")
	var names := PackedStringArray(Array(split(transition.from)).filter(is_source))
	return names if names else PackedStringArray([ANY])


static func exceptions(transition: ThrongTransition) -> PackedStringArray:
	return PackedStringArray(Array(split(transition.from)).filter(func(name: String) -> bool: return name[0] == "!"))


## For each group of states, the names of its members.
static func groups(behavior: ThrongBehavior) -> Dictionary[String, Array]:
	var members: Dictionary[String, Array] = {}
	for state: ThrongState in parts(behavior, "states"):
		for group: String in split(state.groups + ("," + JOBS if state.job_priority > 0 else "")):
			members.get_or_add(group, []).append(state.name)
	return members


## The actions as the inspector lists them, in the order of their constants.
static func actions() -> PackedStringArray:
	var names := PackedStringArray()
	for constant: String in ClassDB.class_get_integer_constant_list("ThrongState", true):
		if constant.begins_with("ACTION_"):
			names.append(constant.trim_prefix("ACTION_").capitalize())
	return names


## Such as "Take wood at tree".
static func summary(state: ThrongState) -> String:
	var all := actions()
	var words := all[state.action] if state.action >= 0 and state.action < all.size() else "?"
	if state.good:
		words += " " + state.good
	if state.action == ThrongState.ACTION_HAUL:
		return words + ": %s → %s" % [state.kind, state.other_kind]
	var places: Array[String] = [state.kind, "home", "workplace", ""]
	var place := places[clampi(state.place, 0, places.size() - 1)]
	if place:
		words += (" to " if state.action == ThrongState.ACTION_GO else " at ") + place
	return words


## Whether the condition "done" can never hold in it.
static func is_endless(state: ThrongState) -> bool:
	return state.action in TIMED and state.duration == 0.0


## How a state is entered besides by a transition, or nothing.
static func choosing(state: ThrongState) -> String:
	if state.job_priority > 0:
		return "job %d" % state.job_priority
	return "by score" if state.scores else ""


## [param wanted], with a number after it if it is among [param taken].
static func free_name(wanted: String, taken: PackedStringArray) -> String:
	var name := wanted
	var number := 1
	while name in taken:
		number += 1
		name = "%s_%d" % [wanted, number]
	return name
