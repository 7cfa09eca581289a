extends Control
## The figures, the keys, the dragged rectangle and the minimap.

const Commander := preload("commander.gd")
const Fort := preload("fort.gd")

const KEYS := """Drag select   Right drag order and face   C charm   F fireball
WASD pan   Q, E turn   Wheel zoom   F5 save   F9 load"""
const MAP_SIDE := 190.0
const MAP_PIXELS := Vector2i(110, 110)
const TEAMS := {1: Color("ff4a32"), 0: Color("5fb4ff")}

var status := ""

var _world: ThrongWorld3D
var _commander: Commander
var _label := Label.new()
var _dots := ImageTexture.new()


func _init(world: ThrongWorld3D, commander: Commander) -> void:
	_world = world
	_commander = commander
	mouse_filter = Control.MOUSE_FILTER_IGNORE
	_label.position = Vector2(14, 10)
	_label.add_theme_constant_override("outline_size", 6)
	_label.add_theme_color_override("font_outline_color", Color.BLACK)
	add_child(_label)
	world.ticked.connect(_on_ticked)


func _process(_delta: float) -> void:
	_label.text = status + ("\n" + KEYS if _world.auto_step else "")
	queue_redraw()


func _draw() -> void:
	if _commander.dragged.abs().has_area():
		draw_rect(_commander.dragged.abs(), Color.WHITE, false, 1.5)
	var map := Rect2(get_viewport_rect().size - Vector2.ONE * (MAP_SIDE + 12.0), Vector2.ONE * MAP_SIDE)
	var area := _world.get_fog_rect()
	var to_map := func(point: Vector2) -> Vector2: return map.position + (point - area.position) / area.size * map.size
	draw_rect(map.grow(3.0), Color("1c1a22"))
	draw_texture_rect(_world.get_fog_texture(), map, false, Color("6f8a55"))
	var corner: Vector2 = to_map.call(-Vector2.ONE * Fort.REACH)
	draw_rect(Rect2(corner, to_map.call(Vector2.ONE * Fort.REACH) - corner), Fort.STONE, false, 2.0)
	if _dots.get_width() > 0:
		draw_texture_rect(_dots, map, false)
	draw_circle(to_map.call(Vector2(_commander.position.x, _commander.position.z)), 5.0, Color.WHITE, false, 1.5)


func _on_ticked(tick: int) -> void:
	if tick % 6 == 0:
		_world.draw_minimap(_dots, _world.get_fog_rect(), MAP_PIXELS, TEAMS)
