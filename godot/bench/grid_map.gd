extends RefCounted
## A Moving AI map and its scenarios.

var size := Vector2i.ZERO
## Row by row: 1 for a free cell and 0 for a wall.
var costs := PackedByteArray()
var starts: Array[Vector2i] = []
var goals: Array[Vector2i] = []
## The published optimum of each, in cells.
var lengths := PackedFloat64Array()


## Reads the map at [param path], and [param count] evenly spaced scenarios from the file beside it.
func _init(path: String, count: int) -> void:
	var rows := _lines(path).slice(4)
	size = Vector2i(rows[0].length(), rows.size())
	costs = "".join(rows).to_ascii_buffer()
	for index: int in costs.size():
		costs[index] = int(costs[index] == ".".unicode_at(0))
	var lines := _lines(path + ".scen").slice(1)
	for index: int in count:
		var words := lines[floori(index * (lines.size() - 1.0) / (count - 1))].split("\t")
		starts.append(Vector2i(words[4].to_int(), words[5].to_int()))
		goals.append(Vector2i(words[6].to_int(), words[7].to_int()))
		lengths.append(words[8].to_float())


func is_free(cell: Vector2i) -> bool:
	return Rect2i(Vector2i.ZERO, size).has_point(cell) and costs[cell.y * size.x + cell.x] > 0


static func _lines(path: String) -> PackedStringArray:
	return FileAccess.get_file_as_string(path).replace("\r", "").split("\n", false)
