extends RefCounted
## The town's tile set. A tile's custom data says what it costs a route and how fast it is walked on.

enum Kind { GRASS, ROAD, FLOOR, WALL, DOOR, STAFF_DOOR, SOIL, MUD, PILLOW, BLANKET }

const Art := preload("art.gd")

## The pixels in a metre, which is the side of a tile.
const METRE := 8
## For each kind: its colour, its cost and its speed. A cost below 0 is a wall.
const KINDS: Dictionary[Kind, Array] = {
	Kind.GRASS: [Color("5d8a4a"), 2, 1.0],
	Kind.ROAD: [Color("a8946a"), 1, 1.5],
	Kind.FLOOR: [Color("8f6b45"), 1, 1.0],
	Kind.WALL: [Color("686e78"), -1, 1.0],
	Kind.DOOR: [Color("c4ad85"), 1, 1.0],
	Kind.STAFF_DOOR: [Color("b5483a"), 1, 1.0],
	Kind.SOIL: [Color("7a5433"), 2, 0.8],
	Kind.MUD: [Color("4e4030"), 5, 0.4],
	Kind.PILLOW: [Color("8f6b45"), 1, 1.0],
	Kind.BLANKET: [Color("8f6b45"), 1, 1.0],
}
const DETAILS: Dictionary[Kind, String] = {
	Kind.WALL: "ssssssss/sSSSsSSS/sSSSsSSS/ssssssss/SSsSSSsS/SSsSSSsS/SSSSSSSS/kkkkkkkk",
	Kind.DOOR: "d......d/d......d/d......d/d......d/d......d/d......d/d......d/d......d",
	Kind.STAFF_DOOR: "d......d/d......d/d..yy..d/d..yy..d/d..yy..d/d......d/d......d/d......d",
	Kind.SOIL: "......../.y..y.../ygyygy../.g..g.../dddddddd/...y..y./..ygyygy/dddddddd",
	Kind.PILLOW: "......../.ddddddd/.doooOww/.doooOww/.doooOww/.doooOww/.ddddddd/........",
	Kind.BLANKET: "......../ddddddd./bbbbbbd./bbbbbbd./bbbbbbd./bbbbbbd./ddddddd./........",
}


static func make_set() -> TileSet:
	var tiles := TileSet.new()
	tiles.tile_size = Vector2i.ONE * METRE
	for layer: int in 2:
		tiles.add_custom_data_layer()
		tiles.set_custom_data_layer_name(layer, ["cost", "speed"][layer])
		tiles.set_custom_data_layer_type(layer, [TYPE_INT, TYPE_FLOAT][layer])
	var source := TileSetAtlasSource.new()
	source.texture = _atlas()
	source.texture_region_size = tiles.tile_size
	tiles.add_source(source, 0)
	for kind: Kind in KINDS:
		source.create_tile(Vector2i(kind, 0))
		var data := source.get_tile_data(Vector2i(kind, 0), 0)
		data.set_custom_data("cost", KINDS[kind][1])
		data.set_custom_data("speed", KINDS[kind][2])
	return tiles


static func _atlas() -> ImageTexture:
	var dice := RandomNumberGenerator.new()
	dice.seed = 1
	var image := Image.create_empty(METRE * KINDS.size(), METRE, false, Image.FORMAT_RGBA8)
	for kind: Kind in KINDS:
		var corner := Vector2i(kind * METRE, 0)
		var color: Color = KINDS[kind][0]
		image.fill_rect(Rect2i(corner, Vector2i.ONE * METRE), color)
		for speck: int in 6:
			var place := Vector2i(dice.randi() % METRE, dice.randi() % METRE)
			image.set_pixelv(corner + place, color.darkened(dice.randf_range(-0.08, 0.08)))
		if DETAILS.has(kind):
			Art.Pixels.stamp(image, Art.image(DETAILS[kind]), corner)
	return ImageTexture.create_from_image(image)
