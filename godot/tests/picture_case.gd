extends "flat_case.gd"
## The base of a file of tests that look at what is rendered.


func picture() -> Image:
	await frames(2)
	await RenderingServer.frame_post_draw
	return get_viewport().get_texture().get_image()


## The share of the pixels that are not background in either picture in which they clearly differ.
func difference(first: Image, second: Image) -> float:
	var background := first.get_pixel(0, 0)
	var counts := [0, 0]
	for y: int in range(0, first.get_height(), 2):
		for x: int in range(0, first.get_width(), 2):
			var colors := [first.get_pixel(x, y), second.get_pixel(x, y)]
			counts[0] += int(not is_near(colors[0], background) or not is_near(colors[1], background))
			counts[1] += int(not is_near(colors[0], colors[1]))
	check(counts[0] > 300, "next to nothing was drawn")
	return float(counts[1]) / maxi(counts[0], 1)


func is_near(color: Color, other: Color, within := 0.08) -> bool:
	return Vector3(color.r, color.g, color.b).distance_to(Vector3(other.r, other.g, other.b)) < within


## Saves pictures side by side, to be looked at, in the folder that THRONG_PICTURES names.
func keep(title: String, pictures: Array) -> void:
	if OS.has_environment("THRONG_PICTURES"):
		var size: Vector2i = pictures[0].get_size()
		var all := Image.create_empty(size.x * pictures.size(), size.y, false, pictures[0].get_format())
		for index: int in pictures.size():
			all.blit_rect(pictures[index], Rect2i(Vector2i.ZERO, size), Vector2i(size.x * index, 0))
		var file := "%s_%s.png" % [title, RenderingServer.get_current_rendering_method()]
		all.save_png(OS.get_environment("THRONG_PICTURES").path_join(file))
