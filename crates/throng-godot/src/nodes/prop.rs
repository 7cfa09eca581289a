//! `ThrongPropND`.

#[twins]
use godot::classes::{CharacterBodyND, RigidBodyND};
use throng::Prop;
use throng::glam::{Mat3A, Vec3};

use crate::driver::PropSample;
#[twins]
use crate::nodes::extent::ExtentND;
use crate::nodes::prelude::*;
use crate::physics::cylinders_in_box;

#[twins]
member_class_nd! {
    /// Lets a physics body, such as a ball, a car or the player, push agents. Add the prop as a child of a
    /// [RigidBodyND] or a [CharacterBodyND].
    ///
    /// Agents that the prop touches are moved clear, and take on its speed in the ratio of the two masses. Agents treat
    /// the prop as a row of {upright cylinders|discs}. For agents to push back, the world needs a [ThrongBodiesND].
    pub struct ThrongPropND {
        /// The shape that it takes its size and place from.
        measured: Option<InstanceId>,
    }
    properties {
        /// The prop's radius round this node, in {metres|pixels}. At 0 the prop fills the bounding box of its parent's
        /// first shape.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
        radius, set_radius: f64 = 0.0;
        /// The prop's mass, in the same unit as [member ThrongGroupND.mass]. If the parent is a rigid body, that body's
        /// mass is used instead.
        #[export(range = (0.001, 1000.0, 0.001, or_greater, exp, suffix = "kg"))]
        mass, set_mass: f64 = 1.0;
        /// Whether the prop pushes agents.
        #[export]
        enabled, set_enabled: bool = true;
    }
    impl {}
}

#[twins]
impl ThrongPropND {
    fn check(&mut self, name: &str) -> bool {
        let radius = self.space().metres(self.radius);
        let valid =
            Prop { center: Vec3::ZERO, radius, height: 0.0, velocity: Vec3::ZERO, mass: self.mass as f32 }.validate();
        report(&self.base(), name, self.space().explained(valid)).is_some()
    }

    /// Its cylinders now, unless it does not count.
    pub(crate) fn sample(&self) -> Option<PropSample> {
        let node = self.base();
        let space = self.space();
        let parent = node.get_parent().filter(|_| self.enabled && node.is_inside_tree())?;
        let is_rigid = parent.is_class("RigidBodyND");
        let (velocity, mass) = match parent.try_cast::<RigidBodyND>().map_err(Gd::try_cast::<CharacterBodyND>) {
            Ok(body) => (body.get_linear_velocity(), body.get_mass()),
            Err(body) => (body.map_or(VectorN::ZERO, |body| body.get_real_velocity()), self.mass as f32),
        };
        let (placed, [middle, size]) = if self.radius > 0.0 {
            let placed = TransformND::IDENTITY.translated(SpaceND::global_transform(&node).origin);
            (placed, [VectorN::ZERO, VectorN::splat(2.0 * self.radius as f32)])
        } else {
            let shape = live::<NodeND>(self.measured).or_else(|| live(ExtentND::of_parent(&node)))?;
            (SpaceND::global_transform(&shape), ExtentND::bounds(&shape)?)
        };
        let sides = space.affine(placed).matrix3 * Mat3A::from_diagonal(SpaceND { unit: 1.0 }.point(size));
        let cylinders = cylinders_in_box(space.aloft(placed * middle), sides, space.point(velocity), mass);
        Some(PropSample { cylinders, is_rigid })
    }

    fn join(&mut self) {
        let node = self.base().clone();
        self.measured = ExtentND::of_parent(&node);
        if let Some(mut world) = self.find_world() {
            world.dyn_bind_mut().register_prop(node.instance_id());
        }
    }
}

#[twins]
#[godot_api]
impl INodeND for ThrongPropND {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    fn on_notification(&mut self, what: NotificationND) {
        match what {
            NotificationND::ENTER_TREE => {
                self.enlist();
                self.join();
            }
            NotificationND::PREDELETE => self.leave(),
            _ => {}
        }
    }
}
