extends RefCounted
## The colony's palette and still pictures, each drawn from rows of letters.

const Pixels := preload("../common/pixels.gd")

const OUTLINE := Color("16121c")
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
	"p": Color("9a3bc2"),
	"P": Color("5f2a80"),
	"n": Color("a06c3c"),
	"l": Color("6fbb54"),
	"W": Color("c4ad85"),
}
const HOUSE := (
	"...............SS...../....rrrrrrrrrrrsSr..../...rrrrrrrrrrrrsSrr.../...RrRRrRRrRRrRRrRR.../"
	+ "..rrrrrrrrrrrrrrrrrr../..rrrrrrrrrrrrrrrrrr../.RRrRRrRRrRRrRRrRRrRR./.rrrrrrrrrrrrrrrrrrrr./"
	+ "rrrrrrrrrrrrrrrrrrrrrr/RRRRRRRRRRRRRRRRRRRRRR/..dWWWWWWWWWWWWWWWWd../..dwwwwwwwwwwwwwwwwd../"
	+ "..dwdddwwddddwwdddwd../..dwdydwwdnndwwdydwd../..dwdydwwdnndwwdydwd../..dwdddwwdnndwwdddwd../"
	+ "..dwwwwwwdnydwwwwwwd../..dwwwwwwdnndwwwwwwd../..SsSSsSSdnndSsSSsSS.."
)
const STORE := (
	"....SSSSSSSSSSSSSS..../...ssssssssssssssss.../..sSssSssSssSssSssSs../.ssssssssssssssssssss./"
	+ "SSSSSSSSSSSSSSSSSSSSSS/.oRRRRRRRRRRRRRRRRRRo./.orRrRrrooooooRrRrRro./.orRrRroddddddorRrRro./"
	+ ".orRrRrodnddndorRrRro./.orRrRroddnnddorRyyro./.orRrRrodnddndoryyyyo./.orRrRroddddddoryyyyo."
)
const TREE := (
	"......llllg......./....lllllllgg...../...llllgllggggg.../..lllgllllgglggg../..llllllggggggGg../"
	+ ".lllgllggglggggGG./.llllgggggggGgGGG./lglggglgggggggGGGG/ggggggggggGggGGGGG/ggglggggGgggGGGgGG/"
	+ ".gggggGgggGGGGGGG./.GgGgggGGGGGgGGGG./..GGGGGGGGGGGGGG../....GGGGddGGGG..../.......nndd......./"
	+ ".......nndd......./.......nndd......./......nnnddd......"
)
const STUMP := ".wwww./.nwwd./.nndd./nnnddd"
const WELL := (
	"..rrrrrrrr../.rrrrrrrrrr./RRRRRRRRRRRR/.d...O....d./.d...nn...d./.dssssssssd./"
	+ ".sbbbbbbbbs./.sbbobbbbbs./.ssssssssss./.SsSSsSSsSS./.SSsSSsSSsS."
)
const DESK := ".............y../..ooOoo..rr..o../nnooOoonnbbnnonn/nnnnnnnnnnnnnnnn/dddddddddddddddd/.d............d."
const TOWER := (
	"......dbbbb.../......dbbb..../......d......./ss.ss.dss.sS.S/ssssssssssSSSS/SSSSSSSSSSSSSS/"
	+ ".SSSSSSSSSSSS./.sssSssssSsSS./.ssssskksssSS./.sSssskkssSSS./.ssssskksssSS./.sssSssssSsSS./"
	+ ".ssssssSsssSS./.sSsssssssSSS./.sssSssssSsSS./.ssssddddssSS./.sSsdnnnndSSS./.sssdnnnndsSS./"
	+ "ssssdnnnndsSSS/sSssdnnnndSSSS"
)
const SPROUT := ".l.l../lglgl./.gGg../..G.../dddddd/......"
const WALL := "ssS/sSS/SSS"
const ARROW := "w...../.yyyyo/w....."


static func image(rows: String) -> Image:
	return Pixels.paint(rows, PALETTE)


static func texture(rows: String) -> ImageTexture:
	return ImageTexture.create_from_image(image(rows))


static func outlined(rows: String) -> ImageTexture:
	return ImageTexture.create_from_image(Pixels.outlined(image(rows), OUTLINE))


## A picture that stands on [param foot], by which it is sorted among the people.
static func standing(picture: Texture2D, foot: Vector2, magnified := 1.0) -> Sprite2D:
	var sprite := Sprite2D.new()
	sprite.position = foot
	sprite.scale = Vector2.ONE * magnified
	repaint(sprite, picture)
	return sprite


static func repaint(sprite: Sprite2D, picture: Texture2D) -> void:
	sprite.texture = picture
	sprite.offset.y = picture.get_height() / -2.0


## A patch of [param ground] on which [param rows] are repeated, [param count] times each way.
static func tiled(rows: String, ground: Color, count: Vector2i) -> ImageTexture:
	var tile := image(rows)
	var canvas := Pixels.blank(tile.get_size() * count)
	canvas.fill(ground)
	for y: int in count.y:
		for x: int in count.x:
			Pixels.stamp(canvas, tile, tile.get_size() * Vector2i(x, y))
	return ImageTexture.create_from_image(canvas)
