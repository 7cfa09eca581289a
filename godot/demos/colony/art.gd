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
const TABLE := (
	"..nn.......nn.......nn../wnwwnwwwwwnwwnwwwwwnwwnw/wwwwwwwwwwwwwwwwwwwwwwww/WWWWWWWWWWWWWWWWWWWWWWWW/"
	+ "dddddddddddddddddddddddd/.d....................d."
)
const OVEN := (
	".......SSSS......./.......sssS......./...RrrRrrRrrRrr.../..rRrrRrrRrrRrrR../.rrRrrkkkkkkrRrrR./"
	+ ".RrrRkkkyykkkrRrr./.rRrrkkyrrykkrrRr./.rrRrkyrryrykRrrR./SSSSSSSSSSSSSSSSSS"
)
const MILL := (
	"oo.............oo/ooo...........ooo/.ood....r....doo./...od..rrr..do.../.....drrrrrd...../......drrrd....../"
	+ ".....RRdddRR...../......wdddw....../.....wdwwwdw...../....odwwwwWdo..../..oodwwwwwWWdoo../.ooo.wwwwwWW.ooo./"
	+ "oo..wwwwwwwWW..oo/....wwwdddwWW..../....wwwdndwWW..../....wwwdndwWW..../....SsSdndSsS...."
)
const DESK := ".............y../..ooOoo..rr..o../nnooOoonnbbnnonn/nnnnnnnnnnnnnnnn/dddddddddddddddd/.d............d."
const TOWER := (
	"......dbbbb.../......dbbb..../......d......./ss.ss.dss.sS.S/ssssssssssSSSS/SSSSSSSSSSSSSS/"
	+ ".SSSSSSSSSSSS./.sssSssssSsSS./.ssssskksssSS./.sSssskkssSSS./.ssssskksssSS./.sssSssssSsSS./"
	+ ".ssssssSsssSS./.sSsssssssSSS./.sssSssssSsSS./.ssssddddssSS./.sSsdnnnndSSS./.sssdnnnndsSS./"
	+ "ssssdnnnndsSSS/sSssdnnnndSSSS"
)
const GOODS: Dictionary[String, String] = {
	"wheat": "y.y.y/yyyyy/.ydy./.yyy.",
	"flour": ".dd./oooo/oooO/oOOO",
	"bread": ".nnn./nwnwn/nnnnn",
	"wood": "wnnnnn./.wddddd",
}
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
	sprite.texture = picture
	sprite.offset.y = picture.get_height() / -2.0
	return sprite
