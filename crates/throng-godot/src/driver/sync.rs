//! Before each tick, brings the simulation up to date with the nodes: membership, groups, targets, combat nodes,
//! swapped agents, props and spawners.

use throng::glam::Vec3;
use throng::{Command, Prop};

use super::registry::{HeldTarget, Registry};
use super::{Driver, TargetSample, membership};
use crate::prelude::*;
use crate::resources;

/// A prop node at one moment.
pub struct PropSample {
    pub cylinders: Vec<Prop>,
    /// Whether its parent is a rigid body.
    pub is_rigid: bool,
}

/// A player or a prop, in metres.
pub struct Mover {
    pub center: Vec3,
    pub radius: f32,
    /// Only a rigid body has one.
    pub mass: Option<f32>,
}

impl Driver {
    pub(super) fn sync_nodes(&mut self) {
        self.remove_departed();
        self.send_removals();
        self.advise();
        let classes = self.classes;
        for (node, id) in self.registry.groups.clone() {
            classes.sync_group(node, self, id);
        }
        self.sync_targets();
        self.sync_combat_nodes();
        self.sync_swapped();
        self.push_with_props();
        self.run_spawners();
    }

    /// Removes the members that have been moved out of the world.
    fn remove_departed(&mut self) {
        let members = self.registry.polled_members().chain(self.spawners.nodes.iter().map(|spawner| spawner.0));
        let departed = Vec::from_iter(members.filter(|&node| !membership::belongs(node, self.node)));
        for node in departed {
            self.remove_node(node);
            self.classes.reset_group(node);
            self.classes.hide_projectiles(node);
        }
    }

    /// One for each target of the registry.
    fn sample_targets(&mut self, is_in_tree: bool) -> Vec<Option<TargetSample>> {
        let Registry { targets, target_nodes, .. } = &mut self.registry;
        target_nodes.resize_with(targets.len(), || None);
        let sample = |(&(node, _), held): (&(InstanceId, _), &mut Option<HeldTarget>)| {
            if held.as_ref().is_none_or(|held| held.0 != node) {
                *held = self.classes.target(node).map(|target| (node, target));
            }
            held.as_mut()?.1.sample(is_in_tree)
        };
        targets.iter().zip(target_nodes).map(sample).collect()
    }

    fn sync_targets(&mut self) {
        let is_in_tree = self.node().is_inside_tree();
        let refused_before = std::mem::take(&mut self.registry.refused_targets);
        for ((node, id), sample) in self.registry.targets.clone().into_iter().zip(self.sample_targets(is_in_tree)) {
            let sample = sample.filter(|sample| sample.is_settled || membership::belongs(node, self.node));
            let Some(TargetSample { mut target, .. }) = sample else {
                self.remove_node(node);
                continue;
            };
            if let Some(position) = self.authority.host().and_then(|host| host.position_of(id)) {
                target.position = position;
            }
            if self.sim.is_target(id, &target) {
                continue;
            }
            let Err(error) = self.apply(Command::SetTarget(id, target)) else { continue };
            self.registry.refused_targets.push(node);
            if !refused_before.contains(&node)
                && let Some(node) = live::<Node>(Some(node))
            {
                show_error(&node, "following its parent", &error);
            }
        }
    }

    /// Reads the projectiles and towers again, if a resource or a node that they name may have changed.
    fn sync_combat_nodes(&mut self) {
        let edits = resources::edits();
        if std::mem::replace(&mut self.registry.combat_edits, edits) == edits {
            return;
        }
        for (node, _) in self.registry.projectiles.clone() {
            if let Some(settings) = self.classes.projectile_settings(node) {
                _ = self.register_projectiles(node, settings);
            }
        }
        let towers = Vec::from_iter(self.registry.tower_nodes());
        for node in towers {
            if let Some(settings) = self.classes.tower_settings(node, self) {
                _ = self.register_tower(node, settings);
            }
        }
    }

    /// The props that count now.
    fn sample_props(&self) -> impl Iterator<Item = PropSample> {
        self.registry.props.iter().filter_map(|&node| self.classes.sample_prop(node))
    }

    /// Has the props push the agents that they touch. One that is near nobody sends nothing.
    fn push_with_props(&mut self) {
        let mut props = Vec::from_iter(self.sample_props().flat_map(|sample| sample.cylinders));
        props.retain(|prop| {
            let near = self.sim.query_radius(prop.center, prop.radius + prop.height, &[]);
            near.is_ok_and(|near| !near.is_empty())
        });
        if !props.is_empty() {
            self.send("pushing agents", Command::Shove(props));
        }
    }

    /// Each target that physics moves, and each prop.
    pub fn movers(&self) -> Vec<Mover> {
        let [character, rigid] =
            self.space.dimension.pick(["CharacterBody2D", "RigidBody2D"], ["CharacterBody3D", "RigidBody3D"]);
        let mut movers = Vec::new();
        for &(node, _) in &self.registry.targets {
            let parent =
                live::<Node>(Some(node)).filter(|node| node.is_inside_tree()).and_then(|node| node.get_parent());
            if parent.is_some_and(|parent| parent.is_class(character) || parent.is_class(rigid))
                && let Some(TargetSample { target, .. }) =
                    self.classes.target(node).and_then(|mut node| node.sample(true))
            {
                movers.push(Mover { center: target.position, radius: target.radius, mass: None });
            }
        }
        for PropSample { cylinders, is_rigid } in self.sample_props() {
            for Prop { center, radius, mass, .. } in cylinders {
                movers.push(Mover { center, radius, mass: is_rigid.then_some(mass) });
            }
        }
        movers
    }
}
