@tool
class_name VisualShaderNodeThrong
extends VisualShaderNodeCustom
## An agent's pose, flash and value, for the visual shader of a [ThrongGroup3D].
##
## In the vertex stage, its vertex and normal are the animated ones. In the fragment stage, using its flash takes the
## place of the usual one. The agent's tint is in the input's color.

const _PORTS: Array[String] = ["vertex", "normal", "flash", "value"]


func _get_name() -> String:
	return "Throng"


func _get_category() -> String:
	return "Throng"


func _get_description() -> String:
	return "An agent's animated vertex and normal, its hit flash, and the value that the game gave it."


func _is_available(mode: Shader.Mode, type: VisualShader.Type) -> bool:
	return mode == Shader.MODE_SPATIAL and type in [VisualShader.TYPE_VERTEX, VisualShader.TYPE_FRAGMENT]


func _get_input_port_count() -> int:
	return 0


func _get_output_port_count() -> int:
	return _PORTS.size()


func _get_output_port_name(port: int) -> String:
	return _PORTS[port]


func _get_output_port_type(port: int) -> PortType:
	return PORT_TYPE_VECTOR_3D if port < 2 else PORT_TYPE_SCALAR


func _get_global_code(_mode: Shader.Mode) -> String:
	return '#include "%s"' % (get_script() as Script).resource_path.get_base_dir().path_join("throng.gdshaderinc")


func _get_code(_inputs: Array[String], outputs: Array[String], _mode: Shader.Mode, _type: VisualShader.Type) -> String:
	return "%s = VERTEX;\n%s = NORMAL;\n%s = throng_flash;\n%s = throng_value;" % outputs
