//! The Bake Level button in the toolbars of the 2D and 3D editors.

use std::time::{Duration, Instant};

use godot::classes::editor_plugin::CustomControlContainer;
use godot::classes::editor_toaster::Severity;
use godot::classes::{Button, EditorInterface, EditorPlugin, HBoxContainer, IEditorPlugin, ProgressBar};
use godot::global::Error as Code;

use crate::nodes::prelude::*;
use crate::resources::ThrongLevelData;

/// The selected level is checked against its geometry at most this often, and for at most this share of the time.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);
const CHECK_SHARE: u32 = 50;
const MENU_2D: CustomControlContainer = CustomControlContainer::CANVAS_EDITOR_MENU;
const MENU_3D: CustomControlContainer = CustomControlContainer::SPATIAL_EDITOR_MENU;

#[twins]
#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct ThrongEditorPluginND {
    base: Base<EditorPlugin>,
    toolbar: Option<(Gd<HBoxContainer>, Gd<Button>, Gd<ProgressBar>)>,
    selected: Option<InstanceId>,
    /// The level that is being baked, and the bake that it had.
    baking: Option<(InstanceId, Option<Gd<ThrongLevelData>>)>,
    next_check: Option<Instant>,
}

#[twins]
#[godot_api]
impl IEditorPlugin for ThrongEditorPluginND {
    fn enter_tree(&mut self) {
        let (mut row, mut button, mut bar) =
            (HBoxContainer::new_alloc(), Button::new_alloc(), ProgressBar::new_alloc());
        button.set_name("ThrongBakeND");
        button.set_flat(true);
        button.set_tooltip_text("Bakes the selected level's geometry into cells for agents to move on.");
        button.connect("pressed", &self.base().callable("press"));
        bar.set_custom_minimum_size(Vector2::new(120.0, 0.0));
        bar.set_max(1.0);
        row.add_child(&button);
        row.add_child(&bar);
        row.hide();
        self.base_mut().add_control_to_container(MENU_ND, &row);
        self.toolbar = Some((row, button, bar));
    }

    fn exit_tree(&mut self) {
        if let Some((row, ..)) = self.toolbar.take() {
            self.base_mut().remove_control_from_container(MENU_ND, &row);
            row.free();
        }
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        object.try_cast::<ThrongLevelND>().is_ok()
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        self.selected = object.as_ref().map(Gd::instance_id);
    }

    fn process(&mut self, _seconds: f64) {
        let baking = live::<ThrongLevelND>(self.baking.as_ref().map(|baking| baking.0));
        let progress =
            baking.as_ref().map(Gd::bind).filter(|level| level.is_baking()).map(|level| level.get_bake_progress());
        if let (Some((_, before)), Some(level)) = (self.baking.take_if(|_| progress.is_none()), baking) {
            self.record(level, before);
        }
        let selected = live::<ThrongLevelND>(self.selected).filter(|level| level.is_inside_tree());
        if let Some((row, button, bar)) = &mut self.toolbar {
            row.set_visible(selected.is_some() || progress.is_some());
            button.set_text(if progress.is_some() { "Cancel Bake" } else { "Bake Level" });
            bar.set_visible(progress.is_some());
            bar.set_value(progress.unwrap_or_default().into());
        }
        let now = Instant::now();
        if let Some(mut level) = selected.filter(|_| self.next_check.is_none_or(|next| next <= now)) {
            level.bind_mut().check_staleness();
            self.next_check = Some(now + CHECK_INTERVAL.max(now.elapsed() * CHECK_SHARE));
        }
    }
}

#[twins]
#[godot_api]
impl ThrongEditorPluginND {
    #[func]
    fn press(&mut self) {
        if let Some((level, _)) = self.baking.take() {
            if let Some(mut level) = live::<ThrongLevelND>(Some(level)) {
                level.bind_mut().cancel_bake();
            }
        } else if let Some(level) = live::<ThrongLevelND>(self.selected) {
            let before = level.get("data").try_to().ok();
            // Scripts run in `bake_started`, and may reach this plugin through the editor.
            let unlocked = self.base_mut();
            let code = ThrongLevelND::bake_async(level.clone());
            drop(unlocked);
            if code == Code::OK {
                self.baking = Some((level.instance_id(), before));
            } else if level.is_instance_valid() {
                show_failure_nd(&level);
            }
        }
    }

    /// Makes the bake that has just ended undoable. A bake that had a file of its own keeps that file.
    fn record(&mut self, mut level: Gd<ThrongLevelND>, before: Option<Gd<ThrongLevelData>>) {
        let after =
            level.get("data").try_to::<Gd<ThrongLevelData>>().ok().filter(|after| Some(after) != before.as_ref());
        let (Some(after), Some(mut history)) = (after, self.base_mut().get_undo_redo()) else {
            return show_failure_nd(&level);
        };
        history.create_action_ex("Bake Level").custom_context(&level).done();
        let file = before.clone().filter(|before| !before.get_path().is_empty() && !before.get_path().contains("::"));
        if let Some(file) = &file {
            for property in ["bytes", "doors", "source_hash"] {
                history.add_do_property(file, property, &after.get(property));
                history.add_undo_property(file, property, &file.get(property));
            }
        }
        history.add_do_property(&level, "data", &file.unwrap_or(after).to_variant());
        history.add_undo_property(&level, "data", &before.to_variant());
        let _unlocked = self.base_mut();
        history.commit_action();
        level.notify_property_list_changed();
    }
}

#[twins]
fn show_failure_nd(level: &Gd<ThrongLevelND>) {
    if let Some(mut toaster) = EditorInterface::singleton().get_editor_toaster() {
        toaster.push_toast_ex(&format!("The bake failed: {}.", level.bind().failure)).severity(Severity::ERROR).done();
    }
}
