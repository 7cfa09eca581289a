@tool
extends RefCounted
## A behaviour as plain values, which a game can send to the editor.

const LISTS: Dictionary[String, String] = {
	"needs": "ThrongNeed", "states": "ThrongState", "transitions": "ThrongTransition"
}


static func pack(resource: Resource) -> Dictionary:
	var values := {}
	for property: Dictionary in ClassDB.class_get_property_list(resource.get_class(), true):
		if property.usage & PROPERTY_USAGE_STORAGE:
			var value: Variant = resource.get(property.name)
			values[property.name] = (
				Array(value).filter(is_instance_valid).map(pack) if property.name in LISTS else value
			)
	for meta: String in resource.get_meta_list():
		if meta.begins_with("_graph_"):
			values["metadata/" + meta] = resource.get_meta(meta)
	return values


## What a group with no behaviour does.
static func of_one_state(name: String) -> Dictionary:
	return {
		"states": [{"name": name, "action": ThrongState.ACTION_CHASE if name == "chasing" else ThrongState.ACTION_WAIT}]
	}


static func unpack(values: Dictionary, type := "ThrongBehavior") -> Resource:
	var resource: Resource = ClassDB.instantiate(type)
	for property: String in values:
		var value: Variant = values[property]
		if property in LISTS:
			value = resource.get(property).duplicate()
			value.assign(values[property].map(unpack.bind(LISTS[property])))
		resource.set(property, value)
	return resource
