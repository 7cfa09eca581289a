extends RefCounted
## The animated sprites of the colony's people and of its raiders.

const Art := preload("art.gd")
const Figure := preload("../common/figure.gd")

const FARMER := "..yyy../.yyyyy./yyyyyyy/.dfkfk./.dffff./.obobo./obbbbbf/.bbbbb."
const WOODCUTTER := "..ddd../.ddddd./.dfkfk./.ddffd./.rrddr./rRrRrrf/.rRrRr."
const SCHOLAR := "SSSSSSS/.SSSSSy/.Ofkfk./.OffOO./.oooOO./ooooOof/ooooooo/ooooooo"
const SWORDSMAN := "..bb.../.ssss../sssssS./sSfkfk./.Sffff./bbbssS./bybssSf/bbbSSS./.b....."
const ARCHER := ".GG..../.GGGG../GGGGGG./GGfkfk./wGffff./dgggGG./dgggGGf/.dddyd."
const RAIDER := "o.....o/oSSSSSo/.SSSSS./.Rfkfk./.RRffR./ppRRRpp/PpppPPf/.PkkkP."
const HOE := ".dss/.d.s/.d../.d../.d../.d../.d../.d.."
const AXE := ".ds./.dso/.dso/.d../.d../.d.."
const SWORD := ".o./.o./.s./.s./.s./yyy/.d./.d."
const BOW := "n../on./o.n/o.n/on./n.."
const BOOK := "oOo/oOo/rrr"
const LOGS := "wnnnnnnnn./.wdddddddd"
const ALARM := "r/r/./r/./."


static func farmer() -> Figure:
	var figure := _villager(FARMER, "d", HOE)
	figure.add_swing("work", Art.image(HOE), 6.0)
	return figure


static func woodcutter() -> Figure:
	var figure := _villager(WOODCUTTER, "S", AXE)
	figure.add_swing("work", Art.image(AXE), 8.0)
	figure.add_walk("carry", null, Art.image(LOGS))
	return figure


static func scholar() -> Figure:
	var figure := _villager(SCHOLAR, "O", BOOK)
	figure.add_swing("work", Art.image(BOOK), 2.0, false)
	return figure


static func swordsman() -> Figure:
	return _person(SWORDSMAN, "S", SWORD)


static func archer() -> Figure:
	return _person(ARCHER, "d", BOW, false)


static func raider() -> Figure:
	return _person(RAIDER, "k", AXE)


static func _villager(body: String, legs: String, tool: String) -> Figure:
	var figure := _person(body, legs, tool)
	figure.add_walk("flee", null, Art.image(ALARM))
	return figure


static func _person(body: String, legs: String, tool: String, swings := true) -> Figure:
	var figure := Figure.new(Art.image(body), Art.PALETTE[legs])
	figure.add_usual(Art.image(tool), swings)
	return figure
