@tool
extends RefCounted
## The base of a test of the editor's tools, in a scratch scene.

const Checks := preload("checks.gd")
const Hands := preload("hands.gd")
const Scratch := preload("scratch_scene.gd")

var checks: Checks
var scene: Scratch
var tools: Node
var hands := Hands.new()
var world: Node:
	get:
		return scene.level.get_parent()


func _init(own_checks: Checks, own_scene: Scratch, own_tools: Node) -> void:
	checks = own_checks
	scene = own_scene
	tools = own_tools


func check(holds: bool, what: String) -> void:
	checks.check(holds, "%s: %s" % [scene.suffix, what])


func same(found: Variant, wanted: Variant, what: String) -> void:
	check(found == wanted, "%s: found %s, wanted %s" % [what, found, wanted])


func soon(holds: Callable, what: String) -> void:
	check(await checks.wait_for(holds), what)


func picture(name: String) -> Image:
	var image := await checks.picture()
	image.save_png("user://design_%s_%s.png" % [name, scene.suffix.to_lower()])
	return image


func select(node: Node) -> void:
	checks.select(node)
	await hands.frames(4)


func undo() -> void:
	hands.key(KEY_Z, 0, true)
	await hands.frames(4)
