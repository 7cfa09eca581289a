@tool
extends RefCounted
## An arrow in the graph. A transition has one for each state or group that it leads from.

const Box := preload("box.gd")

const PIECES := 16
## The side of the squares in which boxes are looked up.
const SQUARE := 24.0
## How far apart the middles of arrows between the same two boxes are.
const LANE := 22.0
## The bends that are tried, in order, until the arrow passes under no other box.
const DETOURS: Array[float] = [0.0, 60.0, -65.0, 110.0, -115.0]

var transition: ThrongTransition
var from: Box
var to: Box
## Its number among the arrows from [member from] to [member to].
var lane := 0
## In the graph's own space, from the edge of one box to the edge of the other.
var points := PackedVector2Array()


## Each square that one of [param boxes] covers, with that box.
static func squares_of(boxes: Array) -> Dictionary[Vector2i, Box]:
	var squares: Dictionary[Vector2i, Box] = {}
	for box: Box in boxes:
		var first := Vector2i((box.bounds().position / SQUARE).floor())
		var last := Vector2i((box.bounds().end / SQUARE).floor())
		for y: int in range(first.y, last.y + 1):
			for x: int in range(first.x, last.x + 1):
				squares[Vector2i(x, y)] = box
	return squares


## Finds its [member points], round the boxes in [param squares] if it can.
func route(squares: Dictionary[Vector2i, Box]) -> void:
	var start := from.bounds()
	var end := to.bounds()
	if from == to:
		var top := Vector2(start.get_center().x, start.position.y)
		var reach := Vector2(45, -50) * (1.0 + 0.5 * lane)
		points = _curve(top - Vector2(20, 0), top + reach * Vector2(-1, 1), top + reach, top + Vector2(20, 0))
		return
	var fewest := INF
	var best := PackedVector2Array()
	for detour: float in DETOURS:
		var bend := detour + (lane + 0.5) * LANE * (-1.0 if detour < 0.0 else 1.0)
		var way := end.get_center() - start.get_center()
		var side := -way.normalized().orthogonal() * bend * 4.0 / 3.0
		var near := start.get_center() + way / 3.0 + side
		var curve := _curve(start.get_center(), near, near + way / 3.0, end.get_center())
		var crossed := 0
		for point: Vector2 in curve:
			var under: Box = squares.get(Vector2i((point / SQUARE).floor()))
			crossed += int(under != null and under != from and under != to)
		if crossed < fewest:
			fewest = crossed
			best = curve
		if crossed == 0:
			break
	best = _outside(best, start)
	best.reverse()
	points = _outside(best, end.grow(2.0))
	points.reverse()


func distance_to(point: Vector2) -> float:
	var least := INF
	for piece: int in points.size() - 1:
		least = minf(
			least, point.distance_to(Geometry2D.get_closest_point_to_segment(point, points[piece], points[piece + 1]))
		)
	return least


## The point at a [param share] of the way along it.
func point_at(share: float) -> Vector2:
	var place := share * (points.size() - 1)
	return points[floori(place)].lerp(points[ceili(place)], fmod(place, 1.0))


func _curve(start: Vector2, first: Vector2, second: Vector2, end: Vector2) -> PackedVector2Array:
	var curve := PackedVector2Array()
	for piece: int in PIECES + 1:
		curve.append(start.bezier_interpolate(first, second, end, piece / float(PIECES)))
	return curve


## [param curve] from where it leaves [param box].
func _outside(curve: PackedVector2Array, box: Rect2) -> PackedVector2Array:
	var last_inside := 0
	while last_inside < curve.size() - 2 and box.has_point(curve[last_inside + 1]):
		last_inside += 1
	var inside := curve[last_inside]
	var outside := curve[last_inside + 1]
	for _halving: int in 5:
		var middle := inside.lerp(outside, 0.5)
		if box.has_point(middle):
			inside = middle
		else:
			outside = middle
	var rest := curve.slice(last_inside)
	rest[0] = inside
	return rest
