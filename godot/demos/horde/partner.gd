extends CharacterBody3D
## Another peer's player: its target, and a figure that follows where the world has that.

const Hero := preload("characters/hero.gd")

## How quickly it closes the gap, for each second.
const EAGERNESS := 14.0
## It jumps a gap of this many metres.
const LEAP := 10.0

var _target := ThrongTarget3D.new()
var _figure := Hero.build()
var _clips: AnimationPlayer = _figure.get_node("AnimationPlayer")
var _prop := ThrongProp3D.new()


func _init(peer: int) -> void:
	var label := Label3D.new()
	label.text = "Host" if peer == 1 else "Player %03d" % (peer % 1000)
	label.billboard = BaseMaterial3D.BILLBOARD_ENABLED
	label.pixel_size = 0.014
	label.no_depth_test = true
	label.position.y = 2.7
	_figure.scale = Vector3.ONE * 1.15
	_prop.radius = 0.5
	_prop.position.y = 0.5
	_target.set_multiplayer_authority(peer)
	for part: Node in [_target, _figure, _prop, label]:
		add_child(part)
	hide()


func _process(delta: float) -> void:
	var goal := _target.get_tracked_position()
	var gap := goal - position
	if goal.is_finite():
		position = position + gap * (1.0 - exp(-EAGERNESS * delta)) if visible and gap.length() < LEAP else goal
		var runs := Vector2(gap.x, gap.z).length() > 0.1
		_clips.play("run" if runs else "idle", 0.15)
		if runs:
			_figure.rotation.y = atan2(gap.x, gap.z)
	# A dedicated server has no target, and nor has a player who is still joining.
	visible = goal.is_finite()
