//! Drawing outlines in the 2D and 3D editors, and keeping them and the nodes' warnings up to date.

use godot::classes::base_material_3d::ShadingMode;
use godot::classes::{
    Control, EditorInterface, EditorNode3DGizmo, EditorNode3DGizmoPlugin, EditorPlugin, IEditorNode3DGizmoPlugin,
    IEditorPlugin, StandardMaterial3D,
};
use throng::glam::Vec3;

use super::outlines::{COLORS, outline_2d, outline_3d};
use crate::nodes::prelude::*;

/// The seconds between looks at whether the view has moved.
const INTERVAL: f64 = 0.3;

/// The selected levels, whose floors are shown. There are none while Show Reach colours the floors.
fn selected_levels() -> Vec<Gd<Node>> {
    let root = EditorInterface::singleton().get_edited_scene_root().filter(|root| root.is_inside_tree());
    if root.is_some_and(|root| root.get_tree().get_node_count_in_group("_throng_reach") > 0) {
        return Vec::new();
    }
    let selected = EditorInterface::singleton().get_selection().map(|it| it.get_selected_nodes()).unwrap_or_default();
    selected.iter_shared().filter(|node| node.is_class("ThrongLevel2D") || node.is_class("ThrongLevel3D")).collect()
}

/// Where the first 3D view's middle meets the first floor of `level`, or else the level's lowest plane.
fn focus_3d(level: &Gd<ThrongLevel3D>) -> Option<Vec3> {
    let camera = EditorInterface::singleton().get_editor_viewport_3d()?.get_camera_3d()?.get_global_transform();
    let [eye, ahead] = [camera.origin, -camera.basis.col_c()].map(|vector| Space3D::USUAL.point(vector));
    level.bind().with_level(|level, _| {
        let (bounds, step) = (level.bounds(), level.settings().cell_size);
        let mut way = (0..4000).map(|count| eye + ahead * step * count as f32 * (1.0 + count as f32 / 1000.0));
        let floor = way
            .find(|&point| level.floor_heights(point).any(|height| (-4.0 * step..=0.0).contains(&(point.y - height))));
        floor.unwrap_or(bounds.center().with_y(bounds.min.y))
    })
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorNode3DGizmoPlugin)]
struct ThrongGizmos {
    base: Base<EditorNode3DGizmoPlugin>,
}

#[godot_api]
impl IEditorNode3DGizmoPlugin for ThrongGizmos {
    fn get_gizmo_name(&self) -> GString {
        "Throng".into()
    }

    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.is_some_and(|node| node.get_class().begins_with("Throng") && outline_3d(&node, None).is_some())
    }

    fn redraw(&mut self, gizmo: Option<Gd<EditorNode3DGizmo>>) {
        let Some((mut gizmo, node)) = gizmo.and_then(|gizmo| gizmo.get_node_3d().map(|node| (gizmo, node))) else {
            return;
        };
        gizmo.clear();
        let level = node.clone().try_cast().ok().filter(|_| selected_levels().contains(&node.clone().upcast()));
        let (outline, placed) =
            (outline_3d(&node, level.as_ref().and_then(focus_3d)), Space3D::global_transform(&node));
        let all = outline.unwrap_or_default().0.into_iter().zip(COLORS);
        for (ends, color) in all.filter(|lines| !lines.0.is_empty() && placed.basis.determinant() != 0.0) {
            let inverse = placed.affine_inverse();
            let (lines, mut material) =
                (packed(ends.iter().map(|&end| inverse * Space3D::USUAL.vector(end))), StandardMaterial3D::new_gd());
            material.set_shading_mode(ShadingMode::UNSHADED);
            material.set_albedo(color);
            gizmo.add_lines(&lines, &material);
            if color != COLORS[1] {
                gizmo.add_collision_segments(&lines);
            }
        }
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct ThrongOutlinesPlugin {
    base: Base<EditorPlugin>,
    gizmos: Option<Gd<ThrongGizmos>>,
    wait: f64,
    /// Whether the scene or the selection has changed since it last looked, and where the 3D view was then.
    is_stale: bool,
    view: Option<Transform3D>,
}

#[godot_api]
impl ThrongOutlinesPlugin {
    #[func]
    fn outdate(&mut self) {
        self.is_stale = true;
    }
}

fn members() -> Vec<Gd<Node>> {
    let Some(root) = EditorInterface::singleton().get_edited_scene_root() else { return Vec::new() };
    let all = root.find_children_ex("*").owned(false).done();
    all.iter_shared().chain([root]).filter(|node| node.get_class().begins_with("Throng")).collect()
}

#[godot_api]
impl IEditorPlugin for ThrongOutlinesPlugin {
    fn enter_tree(&mut self) {
        let (gizmos, outdate) = (ThrongGizmos::new_gd(), self.base().callable("outdate"));
        self.gizmos = Some(gizmos.clone());
        let mut plugin = self.base_mut();
        plugin.add_node_3d_gizmo_plugin(&gizmos);
        plugin.set_force_draw_over_forwarding_enabled();
        let deferred = godot::classes::object::ConnectFlags::DEFERRED;
        if let Some((mut history, mut selection)) =
            plugin.get_undo_redo().zip(EditorInterface::singleton().get_selection())
        {
            ["history_changed", "version_changed"]
                .into_iter()
                .for_each(|it| _ = history.connect_flags(it, &outdate, deferred));
            selection.connect_flags("selection_changed", &outdate, deferred);
        }
    }

    fn exit_tree(&mut self) {
        self.gizmos.take().into_iter().for_each(|gizmos| self.base_mut().remove_node_3d_gizmo_plugin(&gizmos));
    }

    fn process(&mut self, seconds: f64) {
        self.wait -= seconds;
        if self.wait > 0.0 && !self.is_stale {
            return;
        }
        let camera = EditorInterface::singleton().get_editor_viewport_3d().and_then(|view| view.get_camera_3d());
        let view = camera.map(|camera| camera.get_global_transform());
        let (is_stale, has_moved) =
            (std::mem::take(&mut self.is_stale), std::mem::replace(&mut self.view, view) != view);
        self.wait = INTERVAL;
        let plugin = self.base_mut();
        for mut node in if is_stale { members() } else { selected_levels() } {
            is_stale.then(|| node.update_configuration_warnings());
            node.try_cast::<Node3D>()
                .into_iter()
                .filter(|_| is_stale || has_moved)
                .for_each(|mut node| node.update_gizmos());
        }
        is_stale.then(|| plugin.update_overlays());
    }

    fn forward_canvas_force_draw_over_viewport(&mut self, overlay: Option<Gd<Control>>) {
        let Some((mut overlay, view)) = overlay.zip(EditorInterface::singleton().get_editor_viewport_2d()) else {
            return;
        };
        let (seen, space, levels) = (view.get_global_canvas_transform(), Space2D { unit: 1.0 }, selected_levels());
        let middle = space.point(seen.affine_inverse() * (overlay.get_size() / 2.0));
        for node in
            members().into_iter().filter_map(|node| node.try_cast::<Node2D>().ok()).filter(|it| it.is_visible_in_tree())
        {
            let outline = outline_2d(&node, levels.contains(&node.clone().upcast()).then_some(middle));
            for (ends, color) in
                outline.unwrap_or_default().0.into_iter().zip(COLORS).filter(|lines| !lines.0.is_empty())
            {
                overlay.draw_multiline(&packed(ends.iter().map(|&end| seen * space.vector(end))), color);
            }
        }
    }
}
