//! Starts the tools that are written in GDScript: the behaviour editor, the debugger tab and the previews.

use godot::classes::{DisplayServer, EditorPlugin, IEditorPlugin};

use crate::files;
use crate::prelude::*;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct ThrongToolsPlugin {
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for ThrongToolsPlugin {
    fn ready(&mut self) {
        // An import or an export from the command line has no use for them.
        if DisplayServer::singleton().get_name() != "headless"
            && let Some(mut script) = files::editor_script("tools.gd")
            && let Ok(tools) = script.instantiate(&[]).try_to::<Gd<Node>>()
        {
            self.base_mut().add_child(&tools);
        }
    }
}
