extends RefCounted
## The maze's runners: one small atlas, with a walk for each direction and a cheer. They are white, to be tinted.

const Pixels := preload("../common/pixels.gd")

const SIZE := Vector2i(7, 10)
const PALETTE := {"o": Color.WHITE, "O": Color("a8a8a8"), "k": Color("10141c")}
## A row of the atlas for each clip: a body, and the legs of each of its pictures. Left is right, mirrored.
const ROWS := {
	"walk_down": [".ooo./okoko/.ooo./OoooO/.ooo.", [".O.O./.O...", ".O.O./.O.O.", ".O.O./...O.", ".O.O./.O.O."]],
	"walk_up": [".ooo./ooooo/.OOO./OoooO/.ooo.", [".O.O./.O...", ".O.O./.O.O.", ".O.O./...O.", ".O.O./.O.O."]],
	"walk_right": [".ooo./oooko/.ooo./.oOo./.oOo.", [".O.O./O...O", "..O../..O..", "OO.O./...O.", "..O../..O.."]],
	"cheer": ["OoooO/okoko/.ooo./.ooo./.ooo.", [".O.O./.O.O.", "O...O/...../.....", ".O.O./.O.O.", "O...O/...../....."]],
}
const COLUMNS := 4


static func dress(group: ThrongGroup2D) -> void:
	var atlas := Pixels.blank(SIZE * Vector2i(COLUMNS, ROWS.size()))
	var animations := {}
	for clip: String in ROWS:
		var row := animations.size()
		animations[clip] = range(row * COLUMNS, (row + 1) * COLUMNS)
		for column: int in COLUMNS:
			var picture := Pixels.outlined(Pixels.paint(ROWS[clip][0] + "/" + ROWS[clip][1][column], PALETTE), PALETTE.k)
			Pixels.stamp(atlas, picture, SIZE * Vector2i(column, row) + Vector2i(0, SIZE.y - picture.get_height()))
	group.texture = ImageTexture.create_from_image(atlas)
	group.hframes = COLUMNS
	group.vframes = ROWS.size()
	group.animations = animations
	group.mesh_transform = Transform2D(0.0, Vector2(0, -3))
	group.flash_time = 0.6
	group.y_sort_enabled = true
