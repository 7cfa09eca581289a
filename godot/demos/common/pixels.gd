extends RefCounted
## Pixel art, drawn from rows of letters.

const AROUND: Array[Vector2i] = [Vector2i.LEFT, Vector2i.UP, Vector2i.RIGHT, Vector2i.DOWN]


## [param rows] have slashes between them. A letter that [param palette] lacks is clear.
static func paint(rows: String, palette: Dictionary) -> Image:
	var lines := rows.split("/")
	var image := blank(Vector2i(lines[0].length(), lines.size()))
	for y: int in lines.size():
		for x: int in lines[y].length():
			image.set_pixel(x, y, palette.get(lines[y][x], Color.TRANSPARENT))
	return image


static func blank(size: Vector2i) -> Image:
	return Image.create_empty(size.x, size.y, false, Image.FORMAT_RGBA8)


static func stamp(canvas: Image, image: Image, corner: Vector2i) -> void:
	canvas.blend_rect(image, Rect2i(Vector2i.ZERO, image.get_size()), corner)


## Stamps [param image] where [param placed] takes its pixels, turned or stretched.
static func stamp_placed(canvas: Image, image: Image, placed: Transform2D) -> void:
	var whole := Rect2(Vector2.ZERO, image.get_size())
	var area := Rect2i((placed * whole).grow(1.0)).intersection(Rect2i(Vector2i.ZERO, canvas.get_size()))
	var back := placed.affine_inverse()
	for y: int in range(area.position.y, area.end.y):
		for x: int in range(area.position.x, area.end.x):
			var from := back * Vector2(x + 0.5, y + 0.5)
			if whole.has_point(from) and image.get_pixelv(from).a > 0.0:
				canvas.set_pixel(x, y, image.get_pixelv(from))


## A copy with a line of [param color] round it, which is a pixel larger on every side.
static func outlined(image: Image, color: Color) -> Image:
	var ink := blank(image.get_size())
	ink.fill(color)
	var result := blank(image.get_size() + Vector2i(2, 2))
	for way: Vector2i in AROUND:
		result.blit_rect_mask(ink, image, Rect2i(Vector2i.ZERO, image.get_size()), Vector2i.ONE + way)
	stamp(result, image, Vector2i.ONE)
	return result
