extends RefCounted
## The colony's pictures, each drawn from rows of letters, and batches that show many of one.

const PALETTE := {
	"r": Color("b5483a"),
	"R": Color("8a3329"),
	"w": Color("ead9b5"),
	"d": Color("5a3a22"),
	"y": Color("ffd866"),
	"g": Color("3f8f45"),
	"G": Color("2b6b38"),
	"s": Color("9aa0a8"),
	"S": Color("686e78"),
	"b": Color("4aa3e0"),
	"f": Color("f2c49b"),
	"o": Color.WHITE,
	"O": Color("b0b0b0"),
	"k": Color("221c26"),
	"p": Color("c23bd6"),
}
const HOUSE := "...rR.../..rrRR../.rrrRRR./rrrrRRRR/.wwwwww./.wywddw./.wwwddw./.wwwddw."
const STORE := "..SSSSSS../.ssssssss./SSSSSSSSSS/.rrrrrrrr./.rwrddrwr./.rrrddrrr./.rrrddrrr."
const TREE := "..gg../.gggG./ggggGG/gggGGG/.gGGG./..dd../..dd.."
const WELL := ".ssss./sbbbbs/sbbbbs/sbbbbs/SbbbbS/.SSSS."
const DESK := ".oo..y/dddddd/d....d"
const FURROWS := "oooooooo/OOOOOOOO/oooooooo/OOOOOOOO/oooooooo/OOOOOOOO/oooooooo/OOOOOOOO"
const WALL := "ssS/sSS/SSS"
const TOWER := "..dbb./..db../s.ds.S/ssssSS/.sssS./.skkS./.sssS./.sssS./.sddS./ssddSS"
const SWORDSMAN := "..ss.o/.ssSSo/..ff.o/bbssSy/bbsS../..dd.."
const ARCHER := "..GG../.GGGw./..ff.w/.GGGGw/..GGw./..dd.."
const RAIDER := "o....o/.kkkk./..pp.s/.kkkks/..kk.d/..kk.."
const ARROW := "w...../.yyyyo/w....."


static func texture(rows: String) -> ImageTexture:
	var lines := rows.split("/")
	var image := Image.create_empty(lines[0].length(), lines.size(), false, Image.FORMAT_RGBA8)
	for y: int in lines.size():
		for x: int in lines[y].length():
			image.set_pixel(x, y, PALETTE.get(lines[y][x], Color.TRANSPARENT))
	return ImageTexture.create_from_image(image)


## A person with a [param hat] and a [param shirt], as letters of the palette.
static func person(hat: String, shirt: String) -> ImageTexture:
	return texture(".11./1111/.ff./2222/.22./.dd.".replace("1", hat).replace("2", shirt))


## One picture of [param size] at each of [param positions].
static func batch(rows: String, size: Vector2, positions: PackedVector2Array) -> MultiMeshInstance2D:
	var quad := QuadMesh.new()
	quad.size = Vector2(size.x, -size.y)
	var node := MultiMeshInstance2D.new()
	node.texture = texture(rows)
	node.multimesh = MultiMesh.new()
	node.multimesh.use_colors = true
	node.multimesh.mesh = quad
	node.multimesh.instance_count = positions.size()
	for index: int in positions.size():
		node.multimesh.set_instance_transform_2d(index, Transform2D(0.0, positions[index]))
		node.multimesh.set_instance_color(index, Color.WHITE)
	return node
