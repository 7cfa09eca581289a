extends SceneTree
## Run in the editor, this opens the F1 page of each of the addon's classes and writes their text to res://help.json.
##
## Only the editor has the help: `--doctool`, the API dump and the doc cache all leave an extension's text out.


func _initialize() -> void:
	node_added.connect(_keep_off_threads)
	while not EditorInterface.get_script_editor() or not EditorInterface.get_script_editor().is_inside_tree():
		await process_frame
	await create_timer(1.0).timeout
	while EditorInterface.get_resource_filesystem().is_scanning():
		await process_frame
	var editor := EditorInterface.get_script_editor()
	var pages := {}
	for type: String in OS.get_cmdline_user_args():
		editor.goto_help("class_name:" + type)
		for page: Node in editor.find_children(type, "EditorHelp", true, false):
			var text: RichTextLabel = page.find_children("*", "RichTextLabel", false, false)[0]
			while text.get_parsed_text().is_empty():
				await process_frame
			pages[type] = text.get_parsed_text()
	var file := FileAccess.open("res://help.json", FileAccess.WRITE)
	file.store_string(JSON.stringify(pages))
	file.close()
	quit()


## Godot can crash when help pages are opened while a thread still lays out the text of others.
func _keep_off_threads(node: Node) -> void:
	if node is RichTextLabel:
		node.threaded = false
