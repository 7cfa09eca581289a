//! `ThrongTargetND`.

use throng::Target;

#[twins]
use crate::nodes::extent::ExtentND;
use crate::nodes::prelude::*;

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
        has_joined_in_tree: bool,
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
        /// Only agents whose team is hostile to this one chase and attack it.
        #[export(range = (0.0, 31.0))]
        team, set_team: i64 = 0;
        /// Of the enemies that an agent notices, it attacks one of the highest priority. Agents count as 0.
        #[export(range = (0.0, 7.0))]
        priority, set_priority: i64 = 0;
    }
    impl {
        /// It was hit in this tick, for [param damage] in all. Each hit is listed with its source, as in
        /// [signal ThrongWorldND.agents_damaged]. Its health is yours to keep.
        #[signal]
        fn attacked(damage: f64, sources: PackedInt64Array, amounts: PackedFloat32Array);
        /// It collected pickups, which were worth [param experience] in all. They are gone, but are readable as the dead
        /// are during [signal ThrongWorldND.agents_died].
        #[signal]
        fn collected(experience: f64, ids: PackedInt64Array);

        /// Where the simulation has it. In co-op that is where its owner had it, and in a replay where it was recorded.
        /// It is NaN while the simulation has no such target.
        #[func]
        fn get_tracked_position(&mut self) -> VectorN {
            let node = self.base().instance_id();
            let Some(world) = self.join() else { return SpaceND::NOWHERE };
            let driver = world.dyn_bind();
            let target = driver.target_id(node).and_then(|id| driver.sim().target(id).ok());
            target.map_or(SpaceND::NOWHERE, |target| self.space().vector(target.position))
        }

        /// The negative number that stands for it as a source of damage, or 0 if it is in no world.
        #[func]
        fn get_source(&mut self) -> i64 {
            let node = self.base().instance_id();
            let Some(world) = self.join() else { return 0 };
            let driver = world.dyn_bind();
            driver.target_id(node).and_then(|id| driver.sim().target_source(id).ok()).unwrap_or(0)
        }
    }
}

#[twins]
impl ThrongTargetND {
    fn check(&mut self, name: &str) -> bool {
        let sized = Target { radius: self.space().metres(self.radius), ..Target::at(Default::default()) };
        let ranked = to_team(self.team).and(match self.priority {
            0..=7 => self.space().explained(sized.validate()),
            priority => Err(format!("priority is {priority}; use a whole number from 0 to 7")),
        });
        let valid = report(&self.base(), name, ranked).is_some();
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
        Target {
            position: self.space().position_of(&self.base()),
            radius,
            enabled,
            team: self.team as u8,
            priority: self.priority as u8,
        }
    }

    /// Whether it cannot have left its world unnoticed, while that is in the tree. Any move in the tree makes it join anew.
    pub(crate) fn is_settled(&self) -> bool {
        self.has_joined_in_tree && self.base().is_inside_tree()
    }

    fn join(&mut self) -> Option<WorldHandle> {
        let node = self.base().clone();
        self.measured = ExtentND::of_parent(&node);
        self.has_joined_in_tree = false;
        let mut world = self.find_world()?;
        self.has_joined_in_tree = node.is_inside_tree();
        let target = self.sample(world.is_inside_tree());
        let added = world.dyn_bind_mut().register_target(node.instance_id(), target);
        report(&node, "joining its world", added).map(|()| world)
    }
}

#[twins]
#[godot_api]
impl INodeND for ThrongTargetND {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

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
