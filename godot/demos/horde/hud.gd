extends Label
## Live figures and the keys.

const KEYS := "WASD run   Space jump   Click or F blast   Q, E or right drag turn   Wheel zoom   V debug view   P pause"

var kills := 0
var debug_view := ""

var _world: ThrongWorld3D


func _init(world: ThrongWorld3D) -> void:
	_world = world
	position = Vector2(14, 10)
	add_theme_constant_override("outline_size", 6)
	add_theme_color_override("font_outline_color", Color.BLACK)


func _process(_delta: float) -> void:
	var stats := _world.get_stats()
	var counts := [_world.get_agent_count(), stats.active, stats.resting, stats.stuck, kills]
	var times := [stats.tick_ms, stats.move_ms, stats.field_build_ms]
	var lines: PackedStringArray = [
		"%d agents: %d active, %d resting, %d stuck. %d killed." % counts,
		"Tick %.1f ms (move %.1f, fields %.1f)." % times,
	]
	if _world.auto_step:
		lines.append("%d FPS, buffers %.1f ms. %s" % [Engine.get_frames_per_second(), stats.draw_ms, debug_view])
		lines.append(KEYS)
	text = "\n".join(lines)
