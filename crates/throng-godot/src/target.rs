//! `ThrongTargetND`.

use throng::Target;

#[twins]
use crate::extent::ExtentND;
use crate::prelude::*;

const USUAL_RADIUS: f64 = 0.5;

#[twins]
member_class_nd! {
    /// Something that agents chase. Add it as a child of the player, or of anything else; it follows its parent.
    ///
    /// With no other orders, a group chases whichever target is nearest by route. A world holds up to 1,024.
    /// {A target may be at the feet of its parent or anywhere above them.|}
    pub struct ThrongTargetND {
        /// The sprite or shape that it takes its size from.
        measured: Option<InstanceId>,
    }
    properties {
        /// The size of what is chased. Agents stop short of it, and their attack range counts from its edge.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
        radius, set_radius: f64 = USUAL_RADIUS, in metres;
        /// Whether its radius is half the scaled width of its parent, if that is a sprite or mesh, or a body or
        /// area with a shape or sprite. Setting [member radius] turns this off.
        #[export]
        auto_radius, set_auto_radius: bool = true;
        /// Agents ignore a target that is not enabled.
        #[export]
        enabled, set_enabled: bool = true;
    }
    impl {    }
}

#[twins]
impl ThrongTargetND {
    fn check(&mut self, name: &str) -> bool {
        let sized = Target { radius: self.space().metres(self.radius), ..Target::at(Default::default()) };
        let valid = report(&self.base(), name, self.space().told(sized.validate())).is_some();
        match name {
            "radius" if valid => self.auto_radius = false,
            // A scene that is saved with a radius turns it off again on loading.
            "auto_radius" if self.auto_radius => self.radius = USUAL_RADIUS * f64::from(self.default_scale),
            _ => {}
        }
        valid
    }

    /// Its state now. Outside the tree it counts only for a world that is outside too.
    pub(crate) fn sample(&self, world_in_tree: bool) -> Target {
        let enabled = self.enabled && (self.base().is_inside_tree() || !world_in_tree);
        let measured = live(self.measured).filter(|_| self.auto_radius).and_then(|node| ExtentND::radius(&node));
        let radius = self.space().metres(measured.map_or(self.radius, f64::from)).min(Target::MAX_RADIUS);
        Target { position: self.space().position_of(&self.base()), radius, enabled }
    }

    pub(crate) fn join(&mut self) -> Option<Gd<ThrongWorldND>> {
        let node = self.base().clone();
        // Under any other node, such as a scene's root, the shapes beside it may be the level's.
        let parent = node.get_parent();
        let measured = parent.as_ref().and_then(|parent| {
            ExtentND::find(parent)
                .filter(|found| found.instance_id() == parent.instance_id() || parent.is_class("CollisionObjectND"))
        });
        self.measured = measured.as_ref().map(Gd::instance_id);
        let mut world = self.find_world()?;
        let target = self.sample(world.is_inside_tree());
        let added = world.bind_mut().admit_target(node.instance_id(), target);
        report(&node, "joining its world", added).map(|()| world)
    }
}

#[twins]
#[godot_api]
impl INodeND for ThrongTargetND {
    fn on_notification(&mut self, what: NotificationND) {
        match what {
            NotificationND::ENTER_TREE => {
                self.enlist();
                self.join();
            }
            NotificationND::PARENTED => drop(self.join()),
            NotificationND::PREDELETE => self.leave(),
            _ => {}
        }
    }
}
