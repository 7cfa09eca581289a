extends Node
## The base of a file of tests. Each method named `test_…` runs on a fresh instance, which is in the tree.

var failures := PackedStringArray()
var skipped := ""
## Engine errors and warnings that the test has not yet claimed with [method expect_error].
var errors := PackedStringArray()
var world: ThrongWorld3D
var level: ThrongLevel3D
var group: ThrongGroup3D


func check(holds: bool, what := "") -> void:
	if not holds:
		var caller: Array = get_stack().filter(func(frame: Dictionary) -> bool: return "cases/" in frame.source)
		failures.append("line %s: %s" % [caller[0].line if caller else "?", what])


func same(found: Variant, wanted: Variant) -> void:
	check(found == wanted, "found %s, wanted %s" % [found, wanted])


## Claims exactly one error since the last claim, which must hold [param words].
func expect_error(words: String) -> void:
	check(errors.size() == 1 and words in errors[0], 'wanted one error with "%s", found %s' % [words, errors])
	errors.clear()


## The path of a file of the public test data. Without it the test is marked skipped.
func data_path(relative: String) -> String:
	var path := ProjectSettings.globalize_path("res://").path_join("../../shared/data").path_join(relative).simplify_path()
	if not FileAccess.file_exists(path):
		skipped = "../shared/data/%s is not there" % relative
	return path


func body_with(shape: Shape3D, transform := Transform3D.IDENTITY) -> StaticBody3D:
	var collider := CollisionShape3D.new()
	collider.shape = shape
	var body := StaticBody3D.new()
	body.transform = transform
	body.add_child(collider)
	return body


func box(size: Vector3, center: Vector3) -> StaticBody3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return body_with(shape, Transform3D(Basis.IDENTITY, center))


## Makes [member world], [member level] and [member group], which step by hand, on 40 m of ground with [param more].
func stage(more: Array[Node] = [], bake := true) -> void:
	world = ThrongWorld3D.new()
	level = ThrongLevel3D.new()
	group = ThrongGroup3D.new()
	world.auto_step = false
	level.add_child(box(Vector3(40, 1, 40), Vector3(0, -0.5, 0)))
	for node: Node in more:
		level.add_child(node)
	world.add_child(level)
	world.add_child(group)
	add_child(world)
	if bake:
		same(level.bake(), OK)


func add_target(position: Vector3) -> ThrongTarget3D:
	var target := ThrongTarget3D.new()
	target.position = position
	add_child(target)
	return target


func position_of(id: int) -> Vector3:
	return world.get_positions([id])[0]


func frames(count: int) -> void:
	for frame: int in count:
		await get_tree().process_frame
