//! How large a node is as a goal: half the scaled width of its shape or sprite.

use godot::classes::{
    AnimatedSprite2D, BoxShape3D, CapsuleShape3D, CollisionPolygon2D, CollisionShape2D, CollisionShape3D, CsgShape3D,
    CylinderShape3D, MeshInstance3D, Shape3D, SphereShape3D, Sprite2D, SpriteBase3D,
};

use crate::bake::shapes::triangles_3d;
#[twins]
use crate::nodes::fixtures::ThrongObstacleND;
use crate::nodes::prelude::*;

#[twins]
pub struct ExtentND;

#[twins]
impl ExtentND {
    /// `node` itself if it has a width, or else its first child that is a shape, or else its first that has a width.
    pub fn find(node: &Gd<Node>) -> Option<Gd<NodeND>> {
        let mut children = Vec::from_iter(node.get_children().iter_shared());
        children.sort_by_key(|child| !child.get_class().to_string().starts_with("Collision"));
        let mut nodes = [node.clone()].into_iter().chain(children).filter_map(|node| node.try_cast().ok());
        nodes.find(|node| Self::radius(node).is_some())
    }

    pub fn radius(node: &Gd<NodeND>) -> Option<f32> {
        let across = SpaceND::global_transform(node);
        let scale = (across * VectorN::RIGHT - across.origin).length();
        Some(0.5 * Self::width(node)? * scale).filter(|radius| radius.is_finite())
    }
}

impl Extent2D {
    fn width(node: &Gd<Node2D>) -> Option<f32> {
        match_class! { node.clone(),
            shape @ CollisionShape2D => Some(shape.get_shape()?.get_rect().size.x),
            shape @ CollisionPolygon2D => {
                let across = Vec::from_iter(shape.get_polygon().as_slice().iter().map(|corner| corner.x));
                Some(across.iter().copied().reduce(f32::max)? - across.iter().copied().reduce(f32::min)?)
            },
            obstacle @ ThrongObstacle2D => obstacle.bind().width(),
            sprite @ Sprite2D => sprite.get_texture().map(|_| sprite.get_rect().size.x),
            sprite @ AnimatedSprite2D => {
                let (frames, clip) = (sprite.get_sprite_frames()?, sprite.get_animation());
                let frames = Some(frames).filter(|frames| frames.has_animation(&clip) && frames.get_frame_count(&clip) > 0)?;
                Some(frames.get_frame_texture(&clip, sprite.get_frame())?.get_width() as f32)
            },
            _ => None,
        }
    }
}

impl Extent3D {
    fn width(node: &Gd<Node3D>) -> Option<f32> {
        match_class! { node.clone(),
            shape @ CollisionShape3D => Self::width_of_shape(&shape.get_shape()?),
            obstacle @ ThrongObstacle3D => obstacle.bind().width(),
            sprite @ SpriteBase3D => Some(sprite.get_item_rect().size.x * sprite.get_pixel_size()),
            mesh @ MeshInstance3D => Some(mesh.get_mesh()?.get_aabb().size.x),
            csg @ CsgShape3D => Some(csg.get_aabb().size.x),
            _ => None,
        }
    }

    /// A target is measured on every tick, so the usual shapes are not turned into triangles.
    fn width_of_shape(shape: &Gd<Shape3D>) -> Option<f32> {
        match_class! { shape.clone(),
            capsule @ CapsuleShape3D => Some(2.0 * capsule.get_radius()),
            sphere @ SphereShape3D => Some(2.0 * sphere.get_radius()),
            cylinder @ CylinderShape3D => Some(2.0 * cylinder.get_radius()),
            cuboid @ BoxShape3D => Some(cuboid.get_size().x),
            _ => {
                let bounds = throng::Bounds::of_triangles(&triangles_3d(shape)?);
                Some(bounds.max.x - bounds.min.x)
            },
        }
    }
}

#[twins]
impl ExtentND {
    /// What gives the parent of `node` its size. Under any node but a body, a sprite or a mesh, such as a scene's root,
    /// the shapes beside it may be the level's.
    pub fn of_parent(node: &Node) -> Option<InstanceId> {
        let parent = node.get_parent()?;
        let found = Self::find(&parent)?.instance_id();
        (found == parent.instance_id() || parent.is_class("CollisionObjectND")).then_some(found)
    }
}

impl Extent2D {
    /// The middle and the sides of the box round a shape, in its own space.
    pub fn bounds(node: &Gd<Node2D>) -> Option<[Vector2; 2]> {
        let rect = node
            .clone()
            .try_cast::<CollisionShape2D>()
            .ok()
            .and_then(|shape| shape.get_shape())
            .map(|it| it.get_rect());
        rect.map(|rect| [rect.center(), rect.size])
            .or_else(|| Some([Vector2::ZERO, Vector2::splat(Self::width(node)?)]))
    }
}

impl Extent3D {
    /// The middle and the sides of the box round a shape, in its own space.
    pub fn bounds(node: &Gd<Node3D>) -> Option<[Vector3; 2]> {
        let shape =
            node.clone().try_cast::<CollisionShape3D>().ok().and_then(|shape| triangles_3d(&shape.get_shape()?));
        let bounds = shape.map(|triangles| Space3D::USUAL.region(throng::Bounds::of_triangles(&triangles)));
        bounds.map(|it| [it.center(), it.size]).or_else(|| Some([Vector3::ZERO, Vector3::splat(Self::width(node)?)]))
    }
}
