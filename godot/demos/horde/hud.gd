extends Label
## Live figures and the keys.

const Party := preload("party.gd")
const Player := preload("player.gd")

const KEYS := "WASD run   Space jump   Click or F blast"
const BALL_KEY := "B bowl the ball"
const VIEW_KEYS := "Q, E or right drag turn   Wheel zoom   V debug view   P pause"
const BAR := Rect2(0, -20, 240, 14)

var kills := 0
var deaths := 0
var debug_view := ""
## Null when playing alone.
var party: Party

var _world: ThrongWorld3D
var _player: Player


func _init(world: ThrongWorld3D, player: Player) -> void:
	_world = world
	_player = player
	position = Vector2(14, 34)
	add_theme_constant_override("outline_size", 6)
	add_theme_color_override("font_outline_color", Color.BLACK)


func _draw() -> void:
	draw_rect(BAR.grow(2.0), Color.BLACK)
	draw_rect(Rect2(BAR.position, BAR.size * Vector2(_player.health / Player.MAX_HEALTH, 1.0)), Color(0.9, 0.25, 0.2))


func _process(_delta: float) -> void:
	var stats := _world.get_stats()
	var counts := [_world.get_agent_count(), stats.active, stats.resting, stats.stuck, kills]
	var times := [stats.tick_ms, stats.move_ms, stats.field_build_ms]
	var lines: PackedStringArray = [
		"Health %d. Deaths: %d." % [ceili(_player.health), deaths],
		"%d agents: %d active, %d resting, %d stuck. %d killed." % counts,
		"Tick %.1f ms (move %.1f, fields %.1f)." % times,
	]
	if party:
		lines.append(party.describe())
	if _world.auto_step:
		lines.append("%d FPS, buffers %.1f ms. %s" % [Engine.get_frames_per_second(), stats.draw_ms, debug_view])
		lines.append("   ".join([KEYS, VIEW_KEYS] if party else [KEYS, BALL_KEY, VIEW_KEYS]))
	text = "\n".join(lines)
	queue_redraw()
