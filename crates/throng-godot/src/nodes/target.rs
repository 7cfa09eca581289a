//! `ThrongTargetND`.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use throng::Target;

use crate::driver::{TargetNode, TargetSample};
#[twins]
use crate::nodes::extent::ExtentND;
use crate::nodes::prelude::*;
use crate::resources::to_critical;

const USUAL_RADIUS: f64 = 0.5;

/// Counts the changes of any target's properties and parent.
static EDITS: AtomicU64 = AtomicU64::new(0);

#[twins]
member_class_nd! {
    /// Something that agents chase and attack. Add the target as a child of the player or of any other node, and it
    /// follows that parent. {The target may be at its parent's feet, or anywhere above them.|}
    ///
    /// Agents with no other orders chase whichever target is nearest by route. A world holds up to 1,024 targets.
    pub struct ThrongTargetND {
        /// The sprite or shape that it takes its size from.
        measured: Option<InstanceId>,
        has_joined_in_tree: bool,
    }
    properties {
        /// The target's radius, in {metres|pixels}. Agents stop short of it, and their attack range is measured from
        /// its edge.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
        radius, set_radius: f64 = USUAL_RADIUS, in metres;
        /// Whether the target takes its radius from its parent, as half the parent's scaled width. The parent must be a
        /// sprite or a mesh, or a body or an area that has a shape or a sprite. Setting [member radius] turns this off.
        #[export]
        auto_radius, set_auto_radius: bool = true;
        /// Agents ignore a target that is not enabled.
        #[export]
        enabled, set_enabled: bool = true;
        /// The target's team, from 0 to 31. Only agents of a hostile team chase and attack the target.
        #[export(range = (0.0, 31.0))]
        team, set_team: i64 = 0;
        /// How much agents prefer to attack this target, from 0 to 7. Of the enemies that an agent notices, it attacks
        /// one with the highest priority. Enemy agents have priority 0.
        #[export(range = (0.0, 7.0))]
        priority, set_priority: i64 = 0;
        /// The chance of a critical hit, from 0 to 1. It applies to every hit whose source is this target's
        /// [method get_source]. The world's [member ThrongWorldND.seed] decides which hits are critical.
        #[export(range = (0.0, 1.0, 0.01))]
        critical_chance, set_critical_chance: f64 = 0.0;
        /// What a critical hit's damage is multiplied by.
        #[export(range = (0.0, 10.0, 0.01, or_greater))]
        critical_multiplier, set_critical_multiplier: f64 = 2.0;
        /// How far the target reveals its team's fog of war, in {metres|pixels}. The team must be in
        /// [member ThrongWorldND.fog_teams].
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        vision_range, set_vision_range: f64 = 20.0, in metres;
    }
    impl {
        /// The target was hit in this tick, for a total of [param damage]. [param sources] and [param amounts] list
        /// each hit, as in [signal ThrongWorldND.agents_damaged]. A target has no health of its own, so apply the
        /// damage in your script.
        #[signal]
        fn attacked(damage: f64, sources: PackedInt64Array, amounts: PackedFloat32Array);
        /// The target collected the pickups [param ids], which were worth a total of [param experience]. The pickups
        /// have been removed. During the signal they can still be read, as dead agents can during
        /// [signal ThrongWorldND.agents_died].
        #[signal]
        fn collected(experience: f64, ids: PackedInt64Array);

        /// The target's position in the simulation. In co-op, that is where the peer that owns the target last had it.
        /// In a replay, it is the recorded position.
        ///
        /// Until the simulation has the target, as on a client that has not joined yet, this is the node's own
        /// position. With no world, it is NaN.
        #[func]
        fn get_tracked_position(&mut self) -> VectorN {
            let node = self.base().instance_id();
            let Some(world) = self.join() else { return SpaceND::NOWHERE };
            let driver = world.dyn_bind();
            let target = driver.target_id(node).and_then(|id| driver.sim().target(id).ok());
            self.space().vector(target.unwrap_or_else(|| self.sample(true)).position)
        }

        /// The negative number that identifies this target as a source of damage, as in [method ThrongWorldND.damage].
        /// Returns 0 if the target is in no world.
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
        EDITS.fetch_add(1, Relaxed);
        let ranked = to_team(self.team).and(match self.priority {
            0..=7 => self.space().explained(self.properties().validate()),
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
        self.hold().read(world_in_tree).target
    }

    /// All of its state that does not depend on its parent.
    fn properties(&self) -> Target {
        Target {
            position: Default::default(),
            radius: self.space().metres(self.radius),
            enabled: self.enabled,
            team: self.team as u8,
            priority: self.priority as u8,
            critical: to_critical(self.critical_chance, self.critical_multiplier),
            vision_range: self.space().metres(self.vision_range),
        }
    }

    pub(crate) fn hold(&self) -> HeldTargetND {
        HeldTargetND {
            node: self.base().clone(),
            space: self.space(),
            target: self.properties(),
            measured: live(self.measured).filter(|_| self.auto_radius),
            has_joined_in_tree: self.has_joined_in_tree,
            edits: EDITS.load(Relaxed),
        }
    }

    fn join(&mut self) -> Option<WorldHandle> {
        EDITS.fetch_add(1, Relaxed);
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

/// A target's node with a copy of its properties. Borrowing the node for those would cost more than all the rest.
#[twins]
pub(crate) struct HeldTargetND {
    node: Gd<NodeND>,
    space: SpaceND,
    target: Target,
    measured: Option<Gd<NodeND>>,
    has_joined_in_tree: bool,
    /// [`EDITS`] when the copy was made.
    edits: u64,
}

#[twins]
impl HeldTargetND {
    fn read(&self, is_world_in_tree: bool) -> TargetSample {
        let Self { node, space, .. } = self;
        let is_in_tree = node.is_inside_tree();
        let measured = self.measured.as_ref().filter(|node| node.is_instance_valid()).and_then(ExtentND::radius);
        let target = Target {
            position: if is_in_tree { space.point(node.get_global_position()) } else { space.position_of(node) },
            radius: measured.map_or(self.target.radius, |radius| space.metres(radius.into())).min(Target::MAX_RADIUS),
            enabled: self.target.enabled && (is_in_tree || !is_world_in_tree),
            ..self.target
        };
        // Any move in the tree makes it join anew.
        TargetSample { target, is_settled: is_world_in_tree && is_in_tree && self.has_joined_in_tree }
    }
}

#[twins]
impl TargetNode for HeldTargetND {
    fn sample(&mut self, is_world_in_tree: bool) -> Option<TargetSample> {
        if !self.node.is_instance_valid() {
            return None;
        }
        if self.edits != EDITS.load(Relaxed) {
            *self = self.node.clone().cast::<ThrongTargetND>().bind().hold();
        }
        Some(self.read(is_world_in_tree))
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
