@tool
extends GraphEdit
## Shows a behaviour: its states as boxes, and its transitions as arrows. [code]graph_editing.gd[/code] changes it.

const Arrow := preload("arrow.gd")
const Box := preload("box.gd")
const Document := preload("document.gd")
const Edits := preload("edits.gd")
const Layout := preload("layout.gd")
const Look := preload("../look.gd")
const Outline := preload("outline.gd")

## With more arrows than this, only those of the selected or pointed-at box have their conditions written out.
const MOST_LABELS := 40
## The letters of a condition that are shown while its arrow is not in focus.
const SHORT_LABEL := 22
## Below this zoom a graph is not fitted to the view, since nothing could be read.
const LEAST_FIT := 0.6

var document: Document
## By [member Box.key].
var boxes: Dictionary[Variant, Box] = {}
var arrows: Array[Arrow] = []
## The box or the arrow under the mouse.
var pointed: Object:
	set(value):
		if not is_same(value, pointed):
			pointed = value
			_redraw()

## Where the boxes are that have no stored place.
var _places: Dictionary[Variant, Vector2] = {}
var _labels := Control.new()
var _is_routed := false
var _is_stale := false
var _is_new := false


func _init(shown: Document) -> void:
	document = shown
	show_arrange_button = false
	show_grid_buttons = false
	grid_pattern = GRID_PATTERN_DOTS
	minimap_enabled = false
	zoom_min = 0.15
	_labels.mouse_filter = Control.MOUSE_FILTER_IGNORE
	_labels.set_anchors_preset(Control.PRESET_FULL_RECT)
	_labels.draw.connect(_draw_labels)
	add_child(_labels)
	draw.connect(_labels.queue_redraw)
	document.opened.connect(_clear)
	document.changed.connect(func() -> void: _is_stale = true)
	document.selected.connect(_show_selection)


func _process(_delta: float) -> void:
	if is_visible_in_tree():
		refresh()


func _draw() -> void:
	if not _is_routed:
		_is_routed = true
		var squares := Arrow.squares_of(boxes.values())
		for arrow: Arrow in arrows:
			arrow.route(squares)
	var focused := _focused()
	for arrow: Arrow in arrows:
		if arrow not in focused:
			_draw_arrow(arrow, Color(Look.color("font"), 0.14 if focused else 0.5), 1.0)
	for arrow: Arrow in focused:
		var leads_in: bool = arrow.to == _focused_box() and arrow.from != arrow.to
		_draw_arrow(arrow, Look.color("success" if leads_in else "accent"), 2.0)


func _gui_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion:
		var box := box_at(event.position)
		pointed = box if box else arrow_at(event.position)


func _get_tooltip(at: Vector2) -> String:
	var arrow := arrow_at(at)
	if arrow == null:
		return ""
	var transition := arrow.transition
	var values := [transition.from, transition.to, label_of(transition), transition.priority]
	return ("From %s to %s\nWhen: %s\nPriority: %d\n" % values + document.fault_text(transition)).strip_edges()


## Catches up with the document.
func refresh() -> void:
	if _is_stale:
		_is_stale = false
		_rebuild()
	if _is_new and size.y > 0.0 and boxes:
		_is_new = false
		fit(LEAST_FIT)


## Zooms and scrolls to show all boxes, or at [param least_zoom] those round the first.
func fit(least_zoom := 0.0) -> void:
	if boxes.is_empty():
		return
	var first: Rect2 = boxes.values()[0].bounds()
	var all := first
	for box: Box in boxes.values():
		all = all.merge(box.bounds())
	all = all.grow(Look.scaled(25.0))
	var fitting := minf(size.x / all.size.x, size.y / all.size.y)
	zoom = clampf(fitting, least_zoom, 1.0)
	var slack := (all.size - size / zoom).maxf(0.0) / 2.0
	center_on(first.get_center().clamp(all.get_center() - slack, all.get_center() + slack))


func center_on(point: Vector2) -> void:
	scroll_offset = point * zoom - size / 2.0
	# The scroll bars' range follows new boxes a frame later.
	set_deferred("scroll_offset", point * zoom - size / 2.0)


## The automatic layout, for [method Edits.move].
func arranged() -> Dictionary[Variant, Vector2]:
	var all := boxes.values()
	var links: Array[Vector2i] = []
	for arrow: Arrow in arrows.filter(func(arrow: Arrow) -> bool: return arrow.from != arrow.to):
		links.append(Vector2i(all.find(arrow.from), all.find(arrow.to)))
	var points := Layout.arrange(all.size(), links)
	var places: Dictionary[Variant, Vector2] = {}
	for number: int in all.size():
		places[all[number].key] = points[number]
	return places


## A place near [param wanted] that no box is on. Places are in pixels at an editor scale of 100%.
func free_place(wanted: Vector2) -> Vector2:
	var covers := func(box: Box, place: Vector2) -> bool:
		return box.bounds().intersects(Rect2(place, box.size).grow(10))
	while boxes.values().any(covers.bind(Look.scaled(wanted))):
		wanted.y += Layout.CELL.y / 2.0
	return wanted


## The place under a point of the view.
func place_at(point: Vector2) -> Vector2:
	return (point + scroll_offset) / zoom / Look.scaled(1.0)


func box_at(point: Vector2) -> Box:
	for box: Box in boxes.values():
		if box.bounds().has_point((point + scroll_offset) / zoom):
			return box
	return null


func arrow_at(point: Vector2) -> Arrow:
	var nearest: Arrow = null
	var least: float = Look.scaled(7.0) / zoom
	for arrow: Arrow in arrows:
		var distance := arrow.distance_to((point + scroll_offset) / zoom)
		if distance < least:
			least = distance
			nearest = arrow
	return nearest


## Lights the state called [param state], and brings it into view.
func light(state: String) -> void:
	refresh()
	for box: Box in boxes.values():
		var is_lit: bool = box.key is ThrongState and box.called == state
		if is_lit and not box.is_lit:
			_reveal(box)
		box.is_lit = is_lit
	_redraw()


func label_of(transition: ThrongTransition) -> String:
	var label := transition.condition if transition.condition.strip_edges() else "at once"
	var left_out := ", ".join(Outline.exceptions(transition)).replace("!", "")
	return label + (" (not from %s)" % left_out if left_out else "")


func _clear() -> void:
	_places.clear()
	_keep_only({})
	_is_new = true


func _keep_only(keys: Dictionary) -> void:
	arrows.clear()
	pointed = null
	for key: Variant in boxes.keys():
		if key not in keys:
			remove_child(boxes[key])
			boxes[key].queue_free()
			boxes.erase(key)


func _rebuild() -> void:
	var states := document.parts("states")
	var keys := {}
	# For each name, the key of the box that it means.
	var named := {}
	for state: ThrongState in states:
		keys[state] = true
		named.get_or_add(state.name, state)
	var names := PackedStringArray([Outline.ANY] if document.edits and states else [])
	for transition: ThrongTransition in document.parts("transitions"):
		names.append_array(Outline.sources(transition) + PackedStringArray([transition.to]))
	for other: String in names:
		keys[named.get_or_add(other, other)] = true
	_keep_only(keys)
	var added := keys.keys().filter(func(key: Variant) -> bool: return key not in boxes)
	for key: Variant in added:
		boxes[key] = Box.new(key, document.edits != null)
		boxes[key].position_offset_changed.connect(_reroute)
		add_child(boxes[key])
	move_child(_labels, -1)
	var groups := Outline.groups(document.behavior)
	for key: Variant in keys:
		if key is ThrongState:
			_describe_state(boxes[key], key == states[0])
		else:
			_describe_name(boxes[key], groups.get(key, []))
	_add_arrows(named)
	_place_boxes(added)
	_show_selection()
	_reroute()


func _describe_state(box: Box, is_first: bool) -> void:
	var state: ThrongState = box.key
	var line := " · ".join(
		Array([Outline.summary(state), Outline.choosing(state)]).filter(func(it: String) -> bool: return it != "")
	)
	var badge := "AutoPlay" if is_first else ""
	if state in document.faults:
		badge = "StatusError" if document.faults[state].is_error else "NodeWarning"
	var tooltip := [line, "New agents start here.\n" if is_first else "", document.fault_text(state)]
	box.called = state.name
	box.describe(
		state.name, line, badge, document.fault_color(state, Color.TRANSPARENT), ("%s\n%s%s" % tooltip).strip_edges()
	)


func _describe_name(box: Box, members: Array) -> void:
	var group_color := Color(Look.color("accent"), 0.6)
	box.called = box.key
	if box.called == Outline.ANY:
		box.describe("Any state", "Leads from all", "", group_color, "Its transitions apply in every state.")
	elif members:
		box.describe(box.called, "Group of %d" % members.size(), "Groups", group_color, ", ".join(members))
	else:
		box.describe(box.called, "No such state", "StatusError", Look.color("error"), "A transition names it.")


func _add_arrows(named: Dictionary) -> void:
	var lanes: Dictionary[Array, int] = {}
	for transition: ThrongTransition in document.parts("transitions"):
		for source: String in Outline.sources(transition):
			var arrow := Arrow.new()
			arrow.transition = transition
			arrow.from = boxes[named[source]]
			arrow.to = boxes[named[transition.to]]
			arrow.lane = lanes.get([source, transition.to], 0)
			lanes[[source, transition.to]] = arrow.lane + 1
			arrows.append(arrow)


func _place_boxes(added: Array) -> void:
	var others: Variant = document.behavior.get(Edits.OTHER_PLACES) if document.behavior else null
	var stored := func(key: Variant) -> Variant:
		return key.get(Edits.PLACE) if key is ThrongState else (others.get(key) if others is Dictionary else null)
	var lost := boxes.keys().filter(func(key: Variant) -> bool: return stored.call(key) == null and key not in _places)
	if lost.size() > boxes.size() / 2.0:
		_places = arranged()
		lost.clear()
	for key: Variant in boxes:
		if key not in lost:
			boxes[key].position_offset = Look.scaled(_places[key] if stored.call(key) == null else stored.call(key))
	for key: Variant in lost:
		if key in added:
			boxes[key].position_offset = Vector2.ONE * -1e4
	for key: Variant in lost:
		_places[key] = free_place(place_at(Vector2(0.1, 0.3) * size))
		boxes[key].position_offset = Look.scaled(_places[key])


func _show_selection() -> void:
	var chosen: Box = boxes.get(document.selection)
	if chosen == null or not chosen.selected:
		set_block_signals(true)
		for box: Box in boxes.values():
			box.selected = box == chosen or (box.selected and document.selection == null and has_focus())
		set_block_signals(false)
		if chosen:
			_reveal(chosen)
	_redraw()


## Scrolls as little as shows [param box]. The lit box gets room for its neighbours too.
func _reveal(box: Box) -> void:
	var view := Rect2(scroll_offset / zoom, size / zoom)
	var slack: Vector2 = ((view.size - box.bounds().size) / 2.0 - Vector2.ONE * Look.scaled(20.0)).maxf(0.0)
	if document.edits == null or not view.intersects(box.bounds()):
		center_on(box.bounds().get_center())
	elif not view.encloses(box.bounds()):
		center_on(view.get_center().clamp(box.bounds().get_center() - slack, box.bounds().get_center() + slack))


func _reroute() -> void:
	_is_routed = false
	_redraw()


func _redraw() -> void:
	queue_redraw()


func _focused_box() -> Box:
	if pointed is Box:
		return pointed
	for box: Box in boxes.values():
		if box.is_lit:
			return box
	return boxes.get(document.selection)


## The arrows that stand out from the rest.
func _focused() -> Array[Arrow]:
	var box := _focused_box()
	var is_focused := func(arrow: Arrow) -> bool:
		return arrow == pointed or arrow.transition == document.selection or box in [arrow.from, arrow.to]
	return arrows.filter(is_focused)


func _draw_arrow(arrow: Arrow, color: Color, width: float) -> void:
	var line := Transform2D(0.0, Vector2.ONE * zoom, 0.0, -scroll_offset) * arrow.points
	color = document.fault_color(arrow.transition, color)
	draw_polyline(line, color, Look.scaled(width) * clampf(zoom, 0.5, 1.0), true)
	var tip := line[-1]
	var back: Vector2 = (
		tip.direction_to(line[maxi(line.size() - 3, 0)]) * Look.scaled(13.0) * clampf(1.3 * zoom, 0.4, 1.0)
	)
	var corners := PackedVector2Array([tip, tip + back.rotated(0.4), tip + back.rotated(-0.4)])
	draw_primitive(corners, PackedColorArray([color, color, color]), PackedVector2Array())


## Writes conditions on their arrows, wherever one covers neither a box nor another condition.
func _draw_labels() -> void:
	var focused := _focused()
	var is_faulty := func(arrow: Arrow) -> bool: return arrow.transition in document.faults
	var shown := focused if focused or arrows.size() > MOST_LABELS or zoom < 0.5 else arrows
	var font := get_theme_font("font", "Label")
	var font_size := roundi(get_theme_font_size("font_size", "Label") * clampf(zoom, 0.75, 0.9))
	var taken: Array[Rect2] = []
	for box: Box in boxes.values():
		taken.append(Rect2(box.bounds().position * zoom - scroll_offset, box.bounds().size * zoom))
	for arrow: Arrow in arrows.filter(is_faulty) + shown.filter(func(it: Arrow) -> bool: return not is_faulty.call(it)):
		var text := label_of(arrow.transition)
		var is_pointed := arrow == pointed or arrow.transition == document.selection
		var most := SHORT_LABEL * (2 if focused else 1)
		if text.length() > most and not is_pointed:
			text = text.left(most - 1) + "…"
		var extent := font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size) + Vector2(6, 0)
		var spots: Array[Rect2] = []
		for share: float in [0.5, 0.65, 0.35, 0.8, 0.2]:
			spots.append(Rect2(arrow.point_at(share) * zoom - scroll_offset - extent / 2.0, extent))
		var free := spots.filter(func(spot: Rect2) -> bool: return not taken.any(spot.intersects))
		if free or is_pointed or is_faulty.call(arrow):
			var spot: Rect2 = (free + spots)[0]
			taken.append(spot)
			_labels.draw_rect(spot, Color(Look.color("base"), 0.92))
			var color := document.fault_color(arrow.transition, Look.color("font"))
			var start := spot.position + Vector2(3, font.get_ascent(font_size))
			_labels.draw_string(font, start, text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size, color)
