//! `ThrongPropND`.

#[twins]
use godot::classes::{CharacterBodyND, RigidBodyND};
use throng::Prop;

#[twins]
use crate::extent::ExtentND;
use crate::prelude::*;

/// A faster prop pushes as if it had this speed, in metres a second.
const MAX_SPEED: f32 = 500.0;

#[twins]
member_class_nd! {
    /// Makes its parent push agents: a ball, a car, the player. Add it as a child of a [RigidBodyND] or a
    /// [CharacterBodyND].
    ///
    /// Agents that it touches are moved clear, and take on its speed by their mass and its own. To them it is
    /// {an upright cylinder|a disc}. For agents to push back, the world needs a [ThrongBodiesND].
    pub struct ThrongPropND {
        /// The shape that it takes its size and place from.
        measured: Option<InstanceId>,
    }
    properties {
        /// Its radius, round this node. At 0 it has the place and half the width of its parent's shape.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
        radius, set_radius: f64 = 0.0;
        /// Its mass, unless its parent is a rigid body, which has its own.
        #[export(range = (0.001, 1000.0, 0.001, or_greater, exp, suffix = "kg"))]
        mass, set_mass: f64 = 1.0;
        /// Whether it pushes.
        #[export]
        enabled, set_enabled: bool = true;
    }
    impl {}
}

#[twins]
impl ThrongPropND {
    fn check(&mut self, name: &str) -> bool {
        let (radius, mass, [center, velocity]) =
            (self.space().metres(self.radius), self.mass as f32, Default::default());
        let valid = Prop { center, radius, height: 0.0, velocity, mass }.validate();
        report(&self.base(), name, self.space().told(valid)).is_some()
    }

    /// Its state now and whether its parent is a rigid body; unless it does not count or physics has flung it out of all bounds.
    pub(crate) fn sample(&self) -> Option<(Prop, bool)> {
        let (node, space) = (self.base(), self.space());
        let parent = node.get_parent().filter(|_| self.enabled && node.is_inside_tree())?;
        let shape = live::<NodeND>(self.measured).filter(|_| self.radius == 0.0);
        let measured = shape.as_ref().and_then(|shape| ExtentND::radius(&shape.clone().upcast()));
        let radius = space.metres(measured.map_or(self.radius, f64::from));
        let is_rigid = parent.is_class("RigidBodyND");
        let (velocity, mass) = match parent.try_cast::<RigidBodyND>().map_err(Gd::try_cast::<CharacterBodyND>) {
            Ok(body) => (body.get_linear_velocity(), body.get_mass()),
            Err(body) => (body.map_or(VectorN::ZERO, |body| body.get_real_velocity()), self.mass as f32),
        };
        let center = space.aloft(SpaceND::global_transform(shape.as_deref().unwrap_or(&node)).origin);
        let velocity = space.point(velocity).clamp_length_max(MAX_SPEED);
        let prop = Prop { center, radius, height: 2.0 * radius, velocity, mass };
        prop.validate().is_ok().then_some((prop, is_rigid))
    }

    fn join(&mut self) {
        let node = self.base().clone();
        self.measured = ExtentND::of_parent(&node);
        self.find_world().into_iter().for_each(|mut world| world.bind_mut().admit_prop(node.instance_id()));
    }
}

#[twins]
#[godot_api]
impl INodeND for ThrongPropND {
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
