@tool
extends HSplitContainer
## The picked agent: its state lit in the graph, why it is there, its sites, and its needs over time.

const Document := preload("../behavior/document.gd")
const Graph := preload("../behavior/graph.gd")
const Look := preload("../look.gd")
const Packing := preload("packing.gd")
const Plot := preload("plot.gd")
const Words := preload("words.gd")

## The samples of the needs that are kept, which is five minutes of them, and the changes of state.
const SAMPLES := 1500
const CHANGES := 8
const SITES: Dictionary[String, String] = {
	"claim": "Has claimed", "destination": "Brings goods to", "home": "Lives at", "workplace": "Works at"
}
const HINT := "To pick an agent, click a row on the left, click in the Map, or press Pick in Game."

var graph := Graph.new(Document.new())
var text := RichTextLabel.new()
var needs := Plot.new(SAMPLES, false, "")

var _last := {}
var _clocks := PackedStringArray()
var _changes := PackedStringArray()
var _packed := {}


func _init() -> void:
	name = "Agent"
	graph.show_menu = false
	add_child(Look.expand(graph, 1.1))
	var column := VBoxContainer.new()
	add_child(Look.expand(column))
	text.selection_enabled = true
	text.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	column.add_child(Look.expand(text, 2.2))
	column.add_child(Look.expand(needs))
	reset()


func reset() -> void:
	_last = {}
	_clocks.clear()
	_changes.clear()
	needs.reset()
	text.clear()
	text.add_text(HINT)


## Forgets the behaviour of an earlier run.
func close_graph() -> void:
	_packed = {}
	graph.document.open(null, null)


func show_behavior(packed: Dictionary) -> void:
	if packed != _packed:
		_packed = packed
		graph.document.open(null, Packing.unpack(packed))


func show_agent(agent: Dictionary) -> void:
	if agent.id != _last.get("id"):
		reset()
	if "state" not in agent:
		if agent.id != 0 and agent != _last:
			_write(agent, "Agent %d is not alive." % agent.id, PackedStringArray([HINT]))
		graph.light("")
	elif agent != _last:
		_note(agent)
		graph.light(agent.state)
		_write(agent, "%s: %s" % [agent.group, agent.state], _describe(agent))
	_last = agent


func _note(agent: Dictionary) -> void:
	if agent.state != _last.get("state", agent.state):
		_changes.insert(0, "%s  %s → %s (%s)" % [agent.clock, _last.state, agent.state, agent.reason])
		_changes = _changes.slice(0, CHANGES)
	needs.visible = not agent.bands.is_empty()
	if agent.tick != _last.get("tick") and needs.visible:
		var sample := {}
		needs.least_top = 0.0
		for need: ThrongNeed in graph.document.parts("needs"):
			sample[need.name] = agent.values.get(need.name, 0.0)
			needs.least_top = maxf(needs.least_top, need.maximum)
		needs.add(sample)
		_clocks.append(agent.clock)
		_clocks = _clocks.slice(-needs.count())
		needs.ends = [_clocks[0], _clocks[-1]]


func _describe(agent: Dictionary) -> PackedStringArray:
	var reasons: PackedStringArray = agent.explanation.replace("`", '"').split("\n", false)
	var lines := reasons.slice(0, 1)
	for kind: String in agent.missing_kinds:
		lines.append('The world has no site of the kind "%s".' % kind)
	lines.append("Status: %s. Health: %.0f." % [Words.status(agent.status), agent.health])
	for claim: String in agent.sites:
		var site: Dictionary = agent.sites[claim]
		lines.append("%s %s (%s)%s." % [SITES[claim], site.name, site.kind, _amounts(", which holds ", site.stocks)])
	if agent.route.size() > 1:
		var length := 0.0
		for leg: int in agent.route.size() - 1:
			length += agent.route[leg].distance_to(agent.route[leg + 1])
		lines.append("It has %.0f %s to go." % [length, "px" if agent.position is Vector2 else "m"])
	if agent.goods:
		lines.append(_amounts("Carries ", agent.goods) + ".")
	if agent.values.size() > agent.bands.size():
		lines.append(_amounts("Values: ", agent.values) + ".")
	return lines + reasons.slice(1)


func _amounts(start: String, amounts: Dictionary) -> String:
	var words := amounts.keys().map(
		func(key: String) -> String: return "%s %s" % [key, String.num(amounts[key], 1).trim_suffix(".0")]
	)
	return start + ", ".join(words) if words else ""


## A game's names are added as plain text, since they may have brackets.
func _write(agent: Dictionary, heading: String, lines: PackedStringArray) -> void:
	var scrolled := text.get_v_scroll_bar().value
	text.clear()
	text.push_bold()
	text.add_text(heading)
	var failure := Words.failure(agent.get("failure", ThrongWorld3D.FAILURE_NONE))
	if failure:
		text.push_color(Look.color("warning"))
		text.add_text("  failed: " + failure)
	text.pop_all()
	text.add_text("\n" + "\n".join(lines + _changes))
	text.get_v_scroll_bar().set_deferred("value", scrolled)
