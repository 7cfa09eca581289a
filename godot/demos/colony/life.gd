extends RefCounted
## The one behaviour of all the townspeople. They choose what to do by scores, and their work from a board of jobs.

## The bit of access that opens the bakery's doors.
const STAFF := 1
const EARLY := {5: "work", 13: "free", 21: "sleep"}
const LATE := {7: "free", 13: "work", 21: "free", 23: "sleep"}
## Priorities of the trades, where they differ from the states' own.
const BAKER := {"baking": 7, "hauling": 6}
const MILLER := {"milling": 7}
const SCHOLAR := {"tending": 9, "studying": 7}
## How far people look for work and food, in metres.
const REACH := 60.0


static func behavior() -> ThrongBehavior:
	var life := ThrongBehavior.new()
	life.site_kinds = ["dorm", "canteen", "field", "mill", "oven", "tree", "store", "blueprint", "desk", "ward"]
	life.timetable = EARLY
	life.job_scores = {"scheduled work": 55}
	life.add_need("food", -3.5, {"initial": Vector2(0.45, 1.0), "bands": {"starving": 0, "hungry": 1, "fed": 35}})
	life.add_need("rest", -4.0, {"initial": Vector2(0.8, 1.0)})
	life.add_need("fun", -3.0, {"initial": Vector2(0.4, 1.0)})
	life.add_need("skill", 0.0, {"maximum": 2, "initial": Vector2(0.4, 0.6)})
	life.add_need("mood", 0.0, {"derived_from": {"food": 0.4, "rest": 0.3, "fun": 0.3}})
	_add_pastimes(life)
	_add_jobs(life)
	life.add_state("fleeing", ThrongState.ACTION_FLEE, {"range": 10})
	life.add_state("wounded", ThrongState.ACTION_AWAIT_RESCUE, {"rates": {"food": 0}})
	life.add_transition("*", "wounded", "health <= 75", 2)
	life.add_transition("wounded", "idle", "health >= 95")
	life.add_transition("*, !sleeping, !wounded", "fleeing", "enemy within 3", 1)
	return life


static func _add_pastimes(life: ThrongBehavior) -> void:
	life.add_state("idle", ThrongState.ACTION_WANDER, {"range": 8, "duration": 0.5, "jitter": 0.5})
	var sleep := {"place": ThrongState.PLACE_HOME, "kind": "dorm", "rates": {"rest": 9, "food": -2}}
	sleep.scores = {"scheduled sleep": 80, "rest < 10": 70}
	life.add_state("sleeping", ThrongState.ACTION_SLEEP, sleep)
	var meal := {"kind": "canteen", "good": "bread", "need": "food", "gain": 45, "duration": 0.15}
	meal.merge({"scores": {"always": 125, "food": -1.8}, "condition": "food < 55", "search_range": 1.5 * REACH})
	life.add_state("eating", ThrongState.ACTION_EAT, meal)
	var talk := {"scores": {"always": 35, "fun": -0.5}, "rates": {"fun": 60}, "range": 8, "duration": 0.5}
	life.add_state("chatting", ThrongState.ACTION_MEET, talk)


static func _add_jobs(life: ThrongBehavior) -> void:
	var skilled := {"skill": "skill", "rates": {"skill": 0.01}}
	var route := {"other_kind": "mill, oven, canteen, blueprint, store", "amount": 12, "duration": 0.03}
	_add_job(life, "building", ThrongState.ACTION_WORK, "blueprint", 5, skilled)
	_add_job(life, "hauling", ThrongState.ACTION_HAUL, "field, mill, oven, tree, store, ground", 4, route)
	_add_job(life, "baking", ThrongState.ACTION_WORK, "oven", 3, skilled)
	_add_job(life, "milling", ThrongState.ACTION_WORK, "mill", 3, skilled)
	_add_job(life, "farming", ThrongState.ACTION_WORK, "field", 2, skilled)
	_add_job(life, "studying", ThrongState.ACTION_WORK, "desk", 1, {"duration": 1.0})
	_add_job(life, "tending", ThrongState.ACTION_RESCUE, "ward", 1, {})


static func _add_job(
	life: ThrongBehavior, job: String, action: int, kind: String, priority: int, options: Dictionary
) -> void:
	life.add_state(job, action, options.merged({"kind": kind, "job_priority": priority, "search_range": REACH}))
