extends RefCounted
## The animated sprites of the survivor, the enemies and the gems.

const Art := preload("art.gd")
const Figure := preload("../common/figure.gd")
const Pixels := preload("../common/pixels.gd")

const HERO := "..bb..../..bbbB../.bbbbBB./byyyyyBB/..fkfk../..ffww../.bbwwwB./bbbbwbBf/bbbbbBB./bbbbBBB."
const GHOUL := "..gggg../.gggggg./.Ggygyg./.Gggggg./..GkwkG./.eeeeggg/eEeee..g/eEeeggg./.EEe.e.."
const SKELETON := ".wwww./wwwwww/Wwkwkw/Wwwwww/.WkWk./..WW../WwwwwW/W.WW.w/.wwww."
const WARLOCK := ".oo.../..ooo./.ooooo/.okyky/.okkkk/oooooo/oRoyof/oRooo./RRoooo/RRoooo"
const BRUTE := (
	"..w......w../..ww....ww../...wrrrrw.../...rrrrrr.../..RrryrryR../.RRrrrrrrRr./"
	+ "RrrRrwkkwRrr/RrrrRRRRRrrr/RrRrrrrrrRrr/RrRrrrrrrRrr/rr.RrrrrR.rr/...ddyydd..."
)
const WINGBEAT: PackedStringArray = [
	"pp.......pp/Ppp.P.P.ppP/.PppPPPppP./..PpyPypP../....PPP..../.....P...../...........",
	".........../....P.P..../.pppPPPppp./ppPpyPypPpp/p.P.PPP.P.p/.....P...../...........",
	"....P.P..../....PPP..../...pyPyp.../..ppPPPpp../.ppP.P.Ppp./.pP.....Pp./.p.......p.",
]
const GLINTS: PackedStringArray = [".c./cwC/cCC/.C.", ".w./wcc/ccC/.C.", ".c./ccw/cwC/.C.", ".c./cCC/CCC/.C."]
const STAFF := ".c./cwc/.c./.n./.n./.n./.n./.n./.n./.n."
const SWORD := ".w./.w./.W./.W./ooo/.n./.n."
const CLUB := ".W./nnn/nnW/Wnn/nnn/.n./.n./.n./.n."


static func hero() -> Figure:
	return _walker(HERO, "d", STAFF)


static func ghoul() -> Figure:
	return _walker(GHOUL, "G", "")


static func skeleton() -> Figure:
	return _walker(SKELETON, "W", SWORD)


static func warlock() -> Figure:
	return _walker(WARLOCK, "R", STAFF.replace("c", "p"))


static func brute() -> Figure:
	return _walker(BRUTE, "R", CLUB)


static func bat() -> Figure:
	var figure := Figure.new(_paint(WINGBEAT[0]), Color.TRANSPARENT)
	var pictures: Array[Image] = []
	for beat: int in [0, 1, 2, 1]:
		pictures.append(Pixels.outlined(_paint(WINGBEAT[beat]), Figure.OUTLINE))
	figure.add_clip("fly", 12.0, pictures)
	var falls: Array[Image] = []
	for step: int in 4:
		var canvas := Pixels.blank(Vector2i(15, 25))
		var tumbled := Transform2D(step * PI / 3.0, Vector2(7.5, 12 + 2 * step))
		Pixels.stamp_placed(canvas, pictures[2], tumbled.translated_local(pictures[2].get_size() / -2.0))
		falls.append(canvas)
	figure.add_clip("death", 12.0, falls)
	return figure


static func gem() -> SpriteFrames:
	var frames := SpriteFrames.new()
	for glint: String in GLINTS:
		frames.add_frame("default", Art.texture(glint))
	return frames


static func _walker(body: String, legs: String, tool: String) -> Figure:
	var figure := Figure.new(_paint(body), Art.PALETTE[legs])
	figure.add_usual(_paint(tool) if tool else null)
	return figure


static func _paint(rows: String) -> Image:
	return Pixels.paint(rows, Art.PALETTE)
