extends RefCounted
## The addon's classes as ClassDB has them, in lines such as those of api.txt.


static func classes() -> Array:
	var found := Array(ClassDB.get_class_list()).filter(func(type: String) -> bool: return type.begins_with("Throng"))
	found = found.filter(func(type: String) -> bool: return ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION)
	found.sort()
	return found


static func lines() -> PackedStringArray:
	var all := PackedStringArray()
	for type: String in classes():
		all.append("%s extends %s" % [type, ClassDB.get_parent_class(type)])
		var described := members(type).values()
		described.sort()
		all.append_array(described.map(func(line: String) -> String: return "%s %s" % [type, line]))
	return all


## Each member of [param type] as it would be declared, under its kind and name, such as "func step". Those whose
## names begin with an underscore are not public.
static func members(type: String) -> Dictionary:
	var found := {}
	for name: String in ClassDB.class_get_integer_constant_list(type, true):
		var family := ClassDB.class_get_integer_constant_enum(type, name, true)
		var value := ClassDB.class_get_integer_constant(type, name)
		found["const " + name] = "const %s: %s = %d" % [name, family if family else &"int", value]
	for property: Dictionary in properties(type):
		var value := _literal(ClassDB.class_get_property_default_value(type, property.name))
		found["var " + property.name] = "var %s: %s = %s" % [property.name, _type_of(property), value]
	for event: Dictionary in ClassDB.class_get_signal_list(type, true):
		found["signal " + event.name] = "signal %s(%s)" % [event.name, _arguments(event)]
	for method: Dictionary in ClassDB.class_get_method_list(type, true):
		var kind := "static func" if method.flags & METHOD_FLAG_STATIC else "func"
		found["func " + method.name] = "%s %s(%s) -> %s" % [kind, method.name, _arguments(method), _type_of(method.return)]
	for key: String in found.keys():
		if " _" in key:
			found.erase(key)
	return found


static func properties(type: String) -> Array:
	var headings := PROPERTY_USAGE_CATEGORY | PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP
	return ClassDB.class_get_property_list(type, true).filter(func(it: Dictionary) -> bool: return not it.usage & headings)


## The keys in [method members] of a property's getter and setter.
static func accessors(type: String, property: String) -> Array:
	var names := [ClassDB.class_get_property_getter(type, property), ClassDB.class_get_property_setter(type, property)]
	return names.map(func(name: String) -> String: return "func " + name)


static func _arguments(method: Dictionary) -> String:
	var words := PackedStringArray()
	var required: int = method.args.size() - method.default_args.size()
	for index: int in method.args.size():
		var value := " = " + _literal(method.default_args[index - required]) if index >= required else ""
		words.append("%s: %s%s" % [method.args[index].name, _type_of(method.args[index]), value])
	return ", ".join(words)


static func _type_of(info: Dictionary) -> String:
	if info.class_name:
		return info.class_name
	if info.type == TYPE_NIL:
		return "Variant" if info.usage & PROPERTY_USAGE_NIL_IS_VARIANT else "void"
	if info.type in [TYPE_ARRAY, TYPE_DICTIONARY] and info.hint_string:
		return "%s[%s]" % [type_string(info.type), ", ".join(Array(info.hint_string.split(";")).map(_element))]
	return type_string(info.type)


## The inspector's hints give an element's type as "24/17:Class" or "4:", and others by name.
static func _element(hint: String) -> String:
	if hint.ends_with(":"):
		return type_string(hint.get_slice("/", 0).to_int())
	return hint.substr(hint.find(":") + 1)


static func _literal(value: Variant) -> String:
	if value is Object:
		return value.get_class() + ".new()" if value else "null"
	return "[]" if value is Array and value.is_empty() else var_to_str(value).replace("\n", " ")
