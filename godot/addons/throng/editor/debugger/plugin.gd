@tool
extends EditorDebuggerPlugin
## Gives each running game a Throng tab in the debugger, and passes messages between the two.

const Tab := preload("tab.gd")

const CAPTURE := "throng"

## By session.
var tabs: Dictionary[int, Tab] = {}


func _setup_session(id: int) -> void:
	var session := get_session(id)
	tabs[id] = Tab.new()
	tabs[id].asked.connect(_send.bind(id))
	session.stopped.connect(tabs[id].stop)
	session.add_session_tab(tabs[id])


func _has_capture(capture: String) -> bool:
	return capture == CAPTURE


func _capture(message: String, data: Array, id: int) -> bool:
	return tabs[id].receive(message.get_slice(":", 1), data)


func _send(message: String, data: Array, id: int) -> void:
	if get_session(id).is_active():
		get_session(id).send_message("%s:%s" % [CAPTURE, message], data)
