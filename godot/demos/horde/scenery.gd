extends Node3D
## Sky, sun, and the flash of a blast.

var environment := Environment.new()
var sun := DirectionalLight3D.new()


func _init() -> void:
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = Color(0.66, 0.74, 0.84)
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	environment.ambient_light_color = Color(0.62, 0.68, 0.85)
	environment.ambient_light_energy = 0.55
	environment.fog_enabled = true
	environment.fog_light_color = environment.background_color
	environment.fog_density = 0.0018
	var holder := WorldEnvironment.new()
	holder.environment = environment
	add_child(holder)
	sun.rotation_degrees = Vector3(-48, 75, 0)
	sun.light_color = Color(1.0, 0.94, 0.82)
	sun.light_energy = 0.6
	sun.shadow_enabled = true
	sun.shadow_bias = 0.2
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_PARALLEL_2_SPLITS
	sun.directional_shadow_max_distance = 200.0
	add_child(sun)


func flash(center: Vector3, radius: float) -> void:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.albedo_color = Color(1.0, 0.7, 0.25, 0.7)
	var ball := MeshInstance3D.new()
	ball.mesh = SphereMesh.new()
	ball.material_override = material
	ball.position = center
	add_child(ball)
	var tween := ball.create_tween().set_parallel().set_ease(Tween.EASE_OUT).set_trans(Tween.TRANS_CUBIC)
	tween.tween_property(ball, "scale", Vector3.ONE * radius * 2.0, 0.4)
	tween.tween_property(material, "albedo_color:a", 0.0, 0.4)
	tween.chain().tween_callback(ball.queue_free)
