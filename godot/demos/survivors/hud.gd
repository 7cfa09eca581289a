extends Control
## The bars, the figures, the cards of a new level, and the end of the game.

const Art := preload("art.gd")
const Player := preload("player.gd")

const KEYS := "WASD or arrows: move   1 to 3: choose an upgrade   P: pause   R: restart"
const INK := Color(0.04, 0.04, 0.08, 0.85)
const GOLD := Color("ffe66b")
const CARD := Vector2(330, 150)

var seconds := 0.0
var kills := 0
## The line at the top right.
var figures := ""
## The upgrades to show as cards.
var cards: Array[Dictionary] = []

var _player: Player
var _vignette := Art.glow(Color(INK, 0.0), Color(INK, 0.8), 0.4)


func _init(player: Player) -> void:
	_player = player
	mouse_filter = Control.MOUSE_FILTER_IGNORE
	set_anchors_preset(Control.PRESET_FULL_RECT)


func _process(_delta: float) -> void:
	queue_redraw()


func _draw() -> void:
	var middle := size / 2.0
	draw_texture_rect(_vignette, Rect2(-0.2 * size, 1.4 * size), false)
	draw_rect(Rect2(0, 0, size.x, 54), INK)
	draw_rect(Rect2(0, size.y - 28, size.x, 28), INK)
	_bar(Rect2(4, 4, size.x - 8, 8), _player.experience / _player.rank_cost(), Color("7df5ff"))
	_bar(Rect2(14, 24, 200, 20), _player.health / _player.max_health, Color("e0483e"))
	_bar(Rect2(middle + Vector2(-16, 8), Vector2(32, 3)), _player.health / _player.max_health, Color("e0483e"))
	_write("%d / %d" % [ceili(_player.health), _player.max_health], Vector2(114, 40), 15)
	_write("Level %d    %d killed" % [_player.rank, kills], Vector2(230, 41), 19, GOLD, 0.0)
	_write("%d:%02d" % [seconds / 60.0, int(seconds) % 60], Vector2(middle.x, 44), 28)
	_write(figures, Vector2(size.x - 14, 40), 16, Color.WHITE, 1.0)
	_write(KEYS, Vector2(middle.x, size.y - 9), 14, Color.LIGHT_GRAY)
	if _player.health <= 0.0:
		draw_rect(Rect2(0, middle.y - 90, size.x, 170), INK)
		_write("The swarm has you", middle - Vector2(0, 15), 52, Color("e0483e"))
		_write("Level %d, %d killed. Press R to try again." % [_player.rank, kills], middle + Vector2(0, 40), 22)
	elif cards:
		draw_rect(Rect2(Vector2.ZERO, size), Color(INK, 0.5))
		_write("Level %d" % _player.rank, middle - Vector2(0, 115), 44, GOLD)
		for index: int in cards.size():
			_draw_card(index, middle + Vector2((index - 1) * (CARD.x + 20.0), 0))


func _draw_card(index: int, center: Vector2) -> void:
	draw_rect(Rect2(center - CARD / 2.0, CARD), Color("1b1d33"))
	draw_rect(Rect2(center - CARD / 2.0, CARD), GOLD, false, 2.0)
	_write(str(index + 1), center - Vector2(0, 36), 22, GOLD)
	_write(cards[index].title, center + Vector2(0, 6), 28)
	_write(cards[index].description, center + Vector2(0, 42), 16, Color.LIGHT_GRAY)


func _bar(rect: Rect2, share: float, color: Color) -> void:
	draw_rect(rect.grow(1.0), color.darkened(0.8))
	draw_rect(Rect2(rect.position, rect.size * Vector2(minf(share, 1.0), 1.0)), color)


## The share [param anchor] of the text's width lies to the left of [param at].
func _write(text: String, at: Vector2, font_size: int, color := Color.WHITE, anchor := 0.5) -> void:
	var font := get_theme_default_font()
	at.x -= anchor * font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size).x
	draw_string(font, at, text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size, color)
