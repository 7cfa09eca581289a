@tool
extends RefCounted
## Automatic layout. Boxes that are few arrows apart come to lie near each other, each in a cell of a grid.

const CELL := Vector2(280, 135)
const ROUNDS := 25
## How much wider than high the drawing is made, in cells.
const STRETCH := Vector2(1.45, 0.85)


## A place for each of [param count] boxes, the first of them on the left. Each of [param links] joins two by number.
static func arrange(count: int, links: Array[Vector2i]) -> PackedVector2Array:
	var neighbors: Array[PackedInt32Array] = []
	neighbors.resize(count)
	for link: Vector2i in links:
		neighbors[link.x].append(link.y)
		neighbors[link.y].append(link.x)
	var joined := range(count).filter(func(box: int) -> bool: return not neighbors[box].is_empty())
	var points := _relax(_distances(joined, neighbors))
	_lay_lengthwise(points)
	var cells := _snap(points)
	var places := PackedVector2Array()
	places.resize(count)
	var bounds := Rect2i(cells[0] if cells else Vector2i.UP, Vector2i.ZERO)
	for number: int in joined.size():
		places[joined[number]] = Vector2(cells[number]) * CELL
		bounds = bounds.expand(cells[number])
	# Boxes with no arrow, such as jobs, go in rows underneath.
	var alone := range(count).filter(func(box: int) -> bool: return neighbors[box].is_empty())
	var columns := maxi(bounds.size.x + 1, ceili(sqrt(alone.size())))
	for number: int in alone.size():
		var cell := Vector2(bounds.position.x + number % columns, bounds.end.y + 1 + floorf(number / float(columns)))
		places[alone[number]] = cell * CELL
	return places


## The number of arrows between each two of [param boxes], either way round.
static func _distances(boxes: Array, neighbors: Array[PackedInt32Array]) -> Array[PackedFloat32Array]:
	var rows: Array[PackedFloat32Array] = []
	for start: int in boxes:
		var steps: Dictionary[int, float] = {start: 0.0}
		var frontier: Array[int] = [start]
		for box: int in frontier:
			for next: int in neighbors[box]:
				if next not in steps:
					steps[next] = steps[box] + 1.0
					frontier.append(next)
		var apart: float = steps[frontier[-1]] + 2.0
		rows.append(PackedFloat32Array(boxes.map(func(box: int) -> float: return steps.get(box, apart))))
	return rows


## Stress majorisation: each point moves to where the others, at their right distances, would have it.
static func _relax(distances: Array[PackedFloat32Array]) -> PackedVector2Array:
	var points := PackedVector2Array()
	if distances.is_empty():
		return points
	# It starts from the distances to three boxes that are far apart.
	var first := distances[0]
	var second := distances[first.find(Array(first).max())]
	var nearer := range(first.size()).map(func(box: int) -> float: return minf(first[box], second[box]))
	var third := distances[nearer.find(nearer.max())]
	for box: int in distances.size():
		points.append(Vector2(first[box] - second[box], third[box]) + 0.3 * Vector2.from_angle(box * 2.4))
	for _round: int in ROUNDS:
		for box: int in points.size():
			var sum := Vector2.ZERO
			var weights := 0.0
			var own := points[box]
			var row := distances[box]
			for other: int in points.size():
				if other != box:
					var weight := 1.0 / (row[other] * row[other])
					sum += weight * (points[other] + row[other] * points[other].direction_to(own))
					weights += weight
			if weights > 0.0:
				points[box] = sum / weights
	return points


## Turns the points so that they spread most along x, and spreads them until each has about a cell.
static func _lay_lengthwise(points: PackedVector2Array) -> void:
	var middle := Vector2.ZERO
	for point: Vector2 in points:
		middle += point / points.size()
	var moment := Vector2.ZERO
	var spread := 0.0
	for point: Vector2 in points:
		var off := point - middle
		moment += Vector2(off.x * off.x - off.y * off.y, 2.0 * off.x * off.y)
		spread += off.length_squared() / points.size()
	var scale := maxf(sqrt(points.size() / maxf(TAU * spread, 1.0)), 1.0)
	for box: int in points.size():
		points[box] = (points[box] - middle).rotated(-0.5 * moment.angle()) * scale * STRETCH
	if points and points[0].x > 0.0:
		for box: int in points.size():
			points[box].x *= -1.0


## The nearest free cell for each point, from the middle outwards.
static func _snap(points: PackedVector2Array) -> Array[Vector2i]:
	var order := range(points.size())
	order.sort_custom(func(a: int, b: int) -> bool: return points[a].length_squared() < points[b].length_squared())
	var cells: Array[Vector2i] = []
	cells.resize(points.size())
	var taken: Dictionary[Vector2i, bool] = {}
	for box: int in order:
		var nearest := INF
		var reach := 0
		while nearest > reach - 0.5:
			for y: int in range(-reach, reach + 1):
				for x: int in range(-reach, reach + 1):
					var cell := Vector2i(points[box].round()) + Vector2i(x, y)
					if cell not in taken and points[box].distance_to(cell) < nearest:
						nearest = points[box].distance_to(cell)
						cells[box] = cell
			reach += 1
		taken[cells[box]] = true
	return cells
