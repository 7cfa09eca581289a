@tool
extends RefCounted
## What can be typed next in a condition.

const Names := preload("names.gd")

## The terms that need none of the behaviour's own names.
const TERMS: PackedStringArray = [
	"done",
	"arrived",
	"failed",
	"after 5s",
	"after 30min",
	"after 2h",
	"time 22:00-07:00",
	"target within 10",
	"enemy within 10",
	"sees enemy",
	"heard",
	"fighting",
	"attacked",
	"health < 20",
	"chance 0.25",
	"carrying",
	"carried >= 5",
	"has home",
	"has workplace",
	"at home",
	"at workplace",
	"at site",
	"told alarm",
]


## Every whole term that [param names] allow, with a usual number where it takes one.
static func terms(names: Names) -> PackedStringArray:
	var all := PackedStringArray()
	for value: String in names.values():
		all.append_array([_quoted(value) + " < 30", _quoted(value) + " > 90"])
		for band: String in names.bands(value):
			all.append("%s is %s" % [_quoted(value), _quoted(band)])
	all.append_array(TERMS)
	for word: String in names.timetable_words():
		all.append("scheduled " + _quoted(word))
	for job: String in names.jobs():
		all.append("job is " + _quoted(job))
	var kinds := Array(names.declared_kinds()).map(_quoted)
	for kind: String in kinds:
		all.append("available " + kind)
	for good: String in Array(names.goods()).map(_quoted):
		all.append_array(["carrying " + good, "carried %s >= 5" % good, "stock %s in site > 0" % good])
		for kind: String in kinds:
			all.append_array(["stock %s in %s > 0" % [good, kind], "available %s with %s" % [kind, good]])
	return all


## Where the term begins that [param typed] ends in.
static func term_start(typed: String) -> int:
	var joins := RegEx.create_from_string(r"(?i)^\s+|(?:\b(?:and|or)\s|(?<!is\s)\bnot\s|&&|\|\|)\s*").search_all(typed)
	return joins[-1].get_end() if joins else 0


## What can take the place of the last term in [param typed]. Those of [param all] that begin like it come first.
static func suggest(typed: String, all: PackedStringArray) -> PackedStringArray:
	var term := typed.substr(term_start(typed))
	var starting := PackedStringArray()
	var holding := PackedStringArray()
	for candidate: String in all:
		if candidate.trim_prefix('"').to_lower().begins_with(term.trim_prefix('"').to_lower()):
			starting.append(candidate)
		elif candidate.containsn(" " + term):
			holding.append(candidate)
	if starting.is_empty() and holding.is_empty() and term.ends_with(" "):
		return [term + "and ", term + "or "]
	return PackedStringArray() if starting == PackedStringArray([term]) else starting + holding


static func _quoted(name: String) -> String:
	return name if name.is_valid_unicode_identifier() else '"%s"' % name
