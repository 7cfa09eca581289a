extends Node2D
## The light of the weapons: the aura, the whip's slash and the bombs' bursts.

const Art := preload("art.gd")

const SECONDS := 0.45
const FROST := Color(0.3, 0.7, 1.0)
const FIRE := Color(1.0, 0.45, 0.1)

var _glow := Art.glow(Color.WHITE, Color.TRANSPARENT, 0.2)
var _now := 0.0
var _aura_center := Vector2.ZERO
var _aura_radius := 0.0
## Oldest first, when each began and what draws it, given its age from 0 to 1.
var _starts: Array[float] = []
var _painters: Array[Callable] = []


func _init() -> void:
	var additive := CanvasItemMaterial.new()
	additive.blend_mode = CanvasItemMaterial.BLEND_MODE_ADD
	material = additive


func _draw() -> void:
	_draw_glow(_aura_center, _aura_radius * 1.3, Color(FROST, 0.3))
	draw_arc(_aura_center, _aura_radius, 0.0, TAU, 64, Color(FROST, 0.5), 3.0)
	for rune: int in 6:
		var angle := 1.5 * _now + rune * TAU / 6.0
		draw_arc(_aura_center, _aura_radius - 9.0, angle, angle + 0.5, 8, Color(FROST, 0.7), 4.0)
	for index: int in _starts.size():
		_painters[index].call((_now - _starts[index]) / SECONDS)


func advance(delta: float) -> void:
	_now += delta
	while _starts and _now - _starts[0] > SECONDS:
		_starts.pop_front()
		_painters.pop_front()
	queue_redraw()


## How many slashes and bursts are alight.
func get_count() -> int:
	return _starts.size()


func show_aura(center: Vector2, radius: float) -> void:
	_aura_center = center
	_aura_radius = radius


func add_burst(center: Vector2, radius: float) -> void:
	_starts.append(_now)
	_painters.append(_draw_burst.bind(center, radius))


func add_slash(center: Vector2, reach: float, angle: float, width: float) -> void:
	_starts.append(_now)
	_painters.append(_draw_slash.bind(center, reach, angle, width))


func _draw_burst(age: float, center: Vector2, radius: float) -> void:
	_draw_glow(center, radius * 1.3, Color(FIRE, 0.7 * (1.0 - age)))
	_draw_glow(center, radius * 0.6, Color(1.0, 0.9, 0.6, 0.4 * (1.0 - age)))
	draw_arc(center, radius * sqrt(0.3 + 0.7 * age), 0.0, TAU, 40, Color(FIRE, 1.0 - age), 5.0)


## A crescent, bright along its outer edge.
func _draw_slash(age: float, center: Vector2, reach: float, angle: float, width: float) -> void:
	var edge := Color(1.0, 0.95, 0.8, 1.0 - age)
	var clear := Color(1.0, 0.6, 0.3, 0.0)
	var last := PackedVector2Array()
	for step: int in 25:
		var share := step / 24.0
		var rim := Vector2.from_angle(angle + width * (share - 0.5)) * reach * (0.85 + 0.15 * age)
		var rib: PackedVector2Array = [center + rim, center + rim * (1.0 - 0.4 * sin(PI * share))]
		if last:
			draw_primitive([last[0], rib[0], rib[1], last[1]], [edge, edge, clear, clear], [])
		last = rib


func _draw_glow(center: Vector2, radius: float, color: Color) -> void:
	draw_texture_rect(_glow, Rect2(center, Vector2.ZERO).grow(radius), false, color)
