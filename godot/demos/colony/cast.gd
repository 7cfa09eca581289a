extends RefCounted
## The animated sprites of the town's people and of its raiders. A townsperson is a body, clothes, hair and a load.

const Art := preload("art.gd")
const Figure := preload("../common/figure.gd")

const BODY := "......./..fff../.fffff./.ffkfk./.fffff./.OOOOO./OOOOOOf/.OOOOO."
## Pictures of the body's size.
const NO_HEAD := "......./......./......./......./......./"
const NO_TRUNK := "/......./......./......./......."
const CLOTHES: Dictionary[String, String] = {
	"farmer": NO_HEAD + ".obobo./obbbbb./.bbbbb.",
	"baker": NO_HEAD + ".ooooo./oorooo./.ooooo.",
	"miller": NO_HEAD + ".WnWnW./Wnnnnn./.nnnnn.",
	"scholar": NO_HEAD + ".ppypp./pppppp./.PPPPP.",
}
const HAIR := "......./.xxxx../xxxxxx./xx....." + NO_TRUNK
const HAIR_COLORS := "dkyRs"
const SWORDSMAN := "..bb.../.ssss../sssssS./sSfkfk./.Sffff./bbbssS./bybssSf/bbbSSS./.b....."
const RAIDER := "o.....o/oSSSSSo/.SSSSS./.Rfkfk./.RRffR./ppRRRpp/PpppPPf/.PkkkP."
const HOE := ".dss/.d.s/.d../.d../.d../.d../.d../.d.."
const AXE := ".ds./.dso/.dso/.d../.d../.d.."
const SWORD := ".o./.o./.s./.s./.s./yyy/.d./.d."
const ALARM := "r/r/./r/./."
const CLIPS := {
	"sleeping": "lie",
	"wounded": "lie",
	"wounded/move": "lie",
	"farming": "dig",
	"building": "dig",
	"milling": "work",
	"baking": "work",
	"fleeing/move": "flee",
}


static func dress_people(people: ThrongGroup2D) -> void:
	dress(people, _townsperson(Figure.new(Art.image(BODY), Art.PALETTE.d), true))
	var clothes := ThrongSpriteLayer.new()
	clothes.name = "clothes"
	for trade: String in CLOTHES:
		clothes.variants.append(_townsperson(Figure.new(Art.image(CLOTHES[trade])), false).frames)
	var hair := ThrongSpriteLayer.new()
	for color: String in HAIR_COLORS:
		hair.variants.append(_townsperson(Figure.new(Art.image(HAIR.replace("x", color))), false).frames)
	var burden := ThrongSpriteLayer.new()
	burden.offset = Vector2(3, 2)
	burden.goods = Art.GOODS.keys()
	burden.variants.assign(Art.GOODS.values().map(Art.outlined))
	people.sprite_layers = [clothes, hair, burden]
	people.clips = CLIPS


## Sorts [param group] among the furniture and the trees.
static func dress(group: ThrongGroup2D, figure: Figure) -> void:
	group.sprite_frames = figure.frames
	group.mesh_transform = Transform2D(0.0, figure.get_offset())
	group.y_sort_enabled = true
	group.corpse_time = 8.0
	group.health_bars = ThrongGroup2D.BARS_HURT
	group.bar_color = Color("6fe05a")
	group.bar_width = 9.0
	group.bar_height = 1.5
	group.bar_lift = 12.0


static func swordsman() -> Figure:
	return _fighter(SWORDSMAN, "S", SWORD)


static func raider() -> Figure:
	return _fighter(RAIDER, "k", AXE)


static func _townsperson(figure: Figure, has_tools: bool) -> Figure:
	figure.add_usual()
	figure.add_swing("dig", Art.image(HOE) if has_tools else null, 6.0)
	figure.add_swing("work", null, 4.0)
	figure.add_walk("flee", null, Art.image(ALARM) if has_tools else null)
	figure.add_lying("lie")
	return figure


static func _fighter(body: String, legs: String, tool: String) -> Figure:
	var figure := Figure.new(Art.image(body), Art.PALETTE[legs])
	figure.add_usual(Art.image(tool))
	return figure
