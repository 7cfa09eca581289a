extends RefCounted
## The game's palette and still pictures, each drawn from rows of letters and given a dark outline.

const Pixels := preload("../common/pixels.gd")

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
	"n": Color("8a5a34"),
	"e": Color("6d6a85"),
	"E": Color("474560"),
	"k": OUTLINE,
}
const BOLT := "..ooyyw./ooyywwww/..ooyyw."
const BOMB := "..rrr./.royor/ooywyr/.royor/..rrr."
const HEX := ".pp./pwwp/pwwp/.pp."


static func texture(rows: String, outlined := true) -> ImageTexture:
	var image := Pixels.outlined(Pixels.paint(rows, PALETTE), OUTLINE if outlined else Color.TRANSPARENT)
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
