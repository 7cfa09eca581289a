extends RefCounted
## The README's example, which the test has written to example.gd, with the map and the player that it needs.


## Its world is its second child, once it is in the tree.
static func make() -> Node3D:
	var game: Node3D = load("res://example.gd").new()
	var ground := CollisionShape3D.new()
	ground.shape = BoxShape3D.new()
	ground.shape.size = Vector3(150, 1, 150)
	game.map = StaticBody3D.new()
	game.map.add_child(ground)
	game.player = Node3D.new()
	game.player.position.y = 0.5
	game.add_child(game.player)
	return game
