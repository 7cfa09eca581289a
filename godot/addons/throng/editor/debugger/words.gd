@tool
extends RefCounted
## The world's STATUS and FAILURE constants as words.

static var _names: Dictionary[String, Dictionary] = {}


static func status(number: int) -> String:
	return _name("STATUS_", number)


## Nothing for [constant ThrongWorld3D.FAILURE_NONE].
static func failure(number: int) -> String:
	return "" if number == ThrongWorld3D.FAILURE_NONE else _name("FAILURE_", number)


static func _name(family: String, number: int) -> String:
	if family not in _names:
		_names[family] = {}
		for constant: String in ClassDB.class_get_integer_constant_list("ThrongWorld3D", true):
			if constant.begins_with(family):
				var words := constant.trim_prefix(family).replace("_", " ").to_lower()
				_names[family][ClassDB.class_get_integer_constant("ThrongWorld3D", constant)] = words
	return _names[family].get(number, str(number))
