extends RefCounted
## The game's pictures, each drawn from rows of letters and given a dark outline.

## The side of a picture's pixel in the world.
const SCALE := 3.0
const OUTLINE := Color("0c0a14")
const PALETTE := {
	"g": Color("79a85a"),
	"G": Color("47704a"),
	"p": Color("a56de2"),
	"P": Color("5e3a99"),
	"r": Color("e0483e"),
	"R": Color("922b35"),
	"o": Color("ff9d3b"),
	"y": Color("ffe66b"),
	"w": Color("f4f0e6"),
	"W": Color("b3ad9f"),
	"b": Color("4f8dff"),
	"B": Color("2c4fb8"),
	"c": Color("7df5ff"),
	"C": Color("23b0d6"),
	"f": Color("f2c49b"),
	"d": Color("4a3a3a"),
	"k": OUTLINE,
}
const HERO := (
	"....bb...c/...bbBB.cw/..bbbbBB.c/bbyyyyyBBo/..fkffk..o/..ffff...o/"
	+ ".bbwwwBBfo/fbbbwbBB.o/.bbbbbBB.o/.bbbbBBB.o/..d..d...o"
)
const GHOUL := ".gggg./.yggy./.gGGg./gGGGGg/gGGGGg/.d..d."
const SKELETON := ".wwww./.kwwk./.wWWw./W.ww.W/.WwwW./.w..w."
const BAT := "p..p.p..p/pp.PPP.pp/pppyPyppp/p.pPPPp.p/....P...."
const WARLOCK := "..oo../.oooo./.kyyk./oooooo/foRRof/.oRRo./ooRRoo"
const BRUTE := (
	".w......w./.wwrrrrww./..ryrryr../..rrrrrr../rrRwRRwRrr/rrrRRRRrrr/"
	+ "rRrrrrrrRr/rr.dddd.rr/..RR..RR../..RR..RR.."
)
const GEM := ".c./cwC/cCC/.C."
const BOLT := "..ooyyw./ooyywwww/..ooyyw."
const BOMB := "..rrr./.royor/ooywyr/.royor/..rrr."
const HEX := ".pp./pwwp/pwwp/.pp."


static func texture(rows: String, outlined := true) -> ImageTexture:
	var lines := rows.split("/")
	var image := Image.create_empty(lines[0].length() + 2, lines.size() + 2, false, Image.FORMAT_RGBA8)
	for y: int in lines.size():
		for x: int in lines[y].length():
			if lines[y][x] == ".":
				continue
			var pixel := Vector2i(x + 1, y + 1)
			image.set_pixelv(pixel, PALETTE[lines[y][x]])
			for way: Vector2i in [Vector2i.LEFT, Vector2i.UP, Vector2i.RIGHT, Vector2i.DOWN]:
				if outlined and image.get_pixelv(pixel + way).a == 0.0:
					image.set_pixelv(pixel + way, OUTLINE)
	image.resize(int(image.get_width() * SCALE), int(image.get_height() * SCALE), Image.INTERPOLATE_NEAREST)
	return ImageTexture.create_from_image(image)


## A disc that is [param inner] in the middle and [param outer] at the rim and beyond.
static func glow(inner: Color, outer: Color, from := 0.0) -> GradientTexture2D:
	var disc := GradientTexture2D.new()
	disc.gradient = Gradient.new()
	disc.gradient.offsets = [from, 1.0]
	disc.gradient.colors = [inner, outer]
	disc.fill = GradientTexture2D.FILL_RADIAL
	disc.fill_from = Vector2(0.5, 0.5)
	disc.fill_to = Vector2(1.0, 0.5)
	disc.width = 256
	disc.height = 256
	return disc
