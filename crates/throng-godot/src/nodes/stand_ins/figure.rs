//! One instance of a stand-in's scene, and making it look as its agent does.

use godot::classes::node::{PhysicsInterpolationMode, ProcessMode};
use godot::classes::{AnimatedSprite2D, AnimationPlayer};
use throng::glam::{Affine3A, Mat3A, Vec3};

use crate::driver::Likeness;
use crate::nodes::prelude::*;

/// How quickly it turns to its agent's facing, for each second. The facing itself changes only at ticks.
const TURNING: f32 = 30.0;

#[twins]
#[derive(Clone)]
pub(super) struct FigureND {
    node: InstanceId,
    player: Option<InstanceId>,
    /// In 3D the mesh of each of the model's parts, and in 2D its sprite.
    parts: Vec<Option<InstanceId>>,
}

fn first_below(node: &Gd<Node>, name: &str, class: &str) -> Option<InstanceId> {
    let found = node.find_children_ex(name).type_(class).owned(false).done().front();
    found.map(|node| node.instance_id()).or_else(|| node.is_class(class).then(|| node.instance_id()))
}

/// The share of the way that it turns in `seconds`. With none it has just come, and turns all the way.
fn turn_share(seconds: Option<f32>) -> f32 {
    seconds.map_or(1.0, |seconds| 1.0 - (-TURNING * seconds).exp())
}

#[twins]
impl FigureND {
    pub fn new(node: &Gd<NodeND>, parts: &[String]) -> Self {
        node.clone().set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        let root = node.clone().upcast();
        let player = first_below(&root, "*", "AnimationPlayer");
        Self { node: node.instance_id(), player, parts: Self::find_parts(&root, parts) }
    }

    /// Unless a script has freed it.
    pub fn node(&self) -> Option<Gd<NodeND>> {
        live::<NodeND>(Some(self.node)).filter(|node| !node.is_queued_for_deletion())
    }

    pub fn set_active(node: &mut Gd<NodeND>, active: bool) {
        node.set_visible(active);
        node.set_process_mode(if active { ProcessMode::INHERIT } else { ProcessMode::DISABLED });
    }

    /// `seconds` have passed since it was last shown, unless it has just been assigned.
    pub fn show(&self, likeness: &Likeness, space: SpaceND, seconds: Option<f32>) {
        if let Some(mut node) = self.node() {
            self.place(&mut node, likeness, space, turn_share(seconds));
        }
        if let Some((clip, phase)) = &likeness.clip
            && let Some(mut player) = live::<AnimationPlayer>(self.player)
            && let Some(animation) = player.has_animation(clip).then(|| player.get_animation(clip)).flatten()
        {
            // It does not run by itself, so it keeps to the agent's pace and stops with the world.
            player.play_ex().name(clip).custom_speed(0.0).done();
            player.seek_ex((phase * animation.get_length()).into()).update(true).done();
        }
    }
}

impl Figure3D {
    fn find_parts(node: &Gd<Node>, parts: &[String]) -> Vec<Option<InstanceId>> {
        parts.iter().take(throng::view::MAX_PARTS).map(|name| first_below(node, name, "MeshInstance3D")).collect()
    }

    fn place(&self, node: &mut Gd<Node3D>, likeness: &Likeness, _: Space3D, turn: f32) {
        let &Likeness { position, facing, up, scale, model, .. } = likeness;
        let before = (to_affine(node.get_transform()) * model.inverse()).transform_vector3(Vec3::NEG_Z);
        let facing = before.normalize_or(facing).lerp(facing, turn);
        let right = facing.cross(up).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
        let matrix3 = Mat3A::from_cols(right.into(), up.into(), right.cross(up).into()) * scale.max(1e-3);
        let placed = Affine3A { matrix3, translation: position.into() } * model;
        let [x, y, z, origin] = placed.to_cols_array_2d().map(Vector3::from_array);
        node.set_transform(Transform3D::from_cols(x, y, z, origin));
        for (number, &part) in self.parts.iter().enumerate() {
            if let Some(mut mesh) = live::<Node3D>(part) {
                mesh.set_visible(likeness.parts_left_off >> number & 1 == 0);
            }
        }
    }
}

impl Figure2D {
    fn find_parts(node: &Gd<Node>, _: &[String]) -> Vec<Option<InstanceId>> {
        vec![first_below(node, "*", "AnimatedSprite2D")]
    }

    fn place(&self, node: &mut Gd<Node2D>, likeness: &Likeness, space: Space2D, turn: f32) {
        let &Likeness { position, facing, scale, model, tint: [r, g, b, a], turns, .. } = likeness;
        let facing = Space2D::direction(facing);
        let angle = if turns { Vector2::from_angle(node.get_rotation()).lerp(facing, turn).angle() } else { 0.0 };
        let [x, y, origin] = [model.x_axis, model.z_axis, model.translation].map(|axis| Vector2::new(axis.x, axis.z));
        let placed = Transform2D::from_angle_origin(angle, space.vector(position));
        node.set_transform(placed.scaled_local(Vector2::splat(scale.max(1e-3))) * Transform2D::from_cols(x, y, origin));
        node.set_modulate(Color { r, g, b, a });
        if let Some((clip, phase)) = &likeness.clip
            && let Some(mut sprite) = live::<AnimatedSprite2D>(self.parts[0])
            && let Some(frames) = sprite.get_sprite_frames().filter(|frames| frames.has_animation(clip))
        {
            sprite.set_animation(clip);
            sprite.set_frame((phase * frames.get_frame_count(clip) as f32) as i32);
            sprite.set_flip_h(!turns && facing.x < 0.0);
        }
    }
}
