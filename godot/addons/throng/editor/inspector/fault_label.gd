@tool
extends Label
## What is wrong with the need, state or transition that the inspector shows.

const Document := preload("../behavior/document.gd")

var _document: Document
var _part: Resource


func _init(document: Document, part: Resource) -> void:
	_document = document
	_part = part
	autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	document.changed.connect(_refresh)
	_refresh()


func _refresh() -> void:
	text = _document.fault_text(_part)
	visible = not text.is_empty()
	add_theme_color_override("font_color", _document.fault_color(_part, Color.WHITE))
