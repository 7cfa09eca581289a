//! Which nodes belong to a world, and their ids in its simulation. Nodes add and remove themselves here.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use throng::{
    Command, Edit, Fixture, GroupId, GroupSettings, Handle, Level, Outcome, ProjectileId, ProjectileSettings, SiteId,
    Target, TargetId, TowerId, TowerSettings,
};

use super::site_nodes::SiteParent;
use super::{Classes, Driver, TargetNode};
use crate::prelude::*;
use crate::resources::note_edit;

pub(super) type HeldTarget = (InstanceId, Box<dyn TargetNode>);

#[derive(Default)]
pub(super) struct Registry {
    pub level: Option<InstanceId>,
    /// Levels that a later one took over from, with their cells, the latest last.
    replaced_levels: Vec<(InstanceId, Level)>,
    /// Levels that have no bake yet.
    unbaked_levels: Vec<InstanceId>,

    pub groups: Vec<(InstanceId, GroupId)>,
    pub targets: Vec<(InstanceId, TargetId)>,
    /// The nodes of those, as they were when last sampled.
    pub target_nodes: Vec<Option<HeldTarget>>,
    /// Targets whose position was refused at the last tick, so that it is reported once.
    pub refused_targets: Vec<InstanceId>,

    /// The key of each obstacle, link and zone.
    pub fixtures: HashMap<InstanceId, u32>,
    pub next_fixture_key: u32,
    /// The obstacles that agents may attack, by their keys.
    pub breakable: HashMap<u32, InstanceId>,

    /// Each site that is a node.
    pub sites: HashMap<SiteId, InstanceId>,
    /// In a world that follows another, the nodes whose sites have not come.
    pub waiting_sites: BTreeSet<InstanceId>,
    pub site_parents: BTreeMap<InstanceId, SiteParent>,

    pub projectiles: Vec<(InstanceId, ProjectileId)>,
    pub towers: HashMap<InstanceId, TowerId>,
    /// The node of each target and tower, by its number as a source of damage.
    pub sources: BTreeMap<i64, InstanceId>,
    pub props: Vec<InstanceId>,
    /// The count of resources' edits when the projectiles and towers were last read.
    pub combat_edits: u64,
    /// Once the world has left the tree, the removals that have not been sent. Usually it is freed before they matter.
    pub removals: Option<Vec<Command>>,
    /// Whether Godot has begun to free the world. Then every removal waits, that of a group with all its agents too.
    pub is_being_freed: bool,
}

impl Registry {
    /// Those whose membership is checked on each tick, besides the targets. The rest say for themselves when they leave.
    pub fn polled_members(&self) -> impl Iterator<Item = InstanceId> {
        self.groups.iter().map(|member| member.0).chain(self.levels()).chain(self.combat_members())
    }

    fn main_members(&self) -> impl Iterator<Item = InstanceId> {
        let groups = self.groups.iter().map(|member| member.0);
        groups.chain(self.targets.iter().map(|member| member.0)).chain(self.levels())
    }

    fn levels(&self) -> impl Iterator<Item = InstanceId> {
        self.level.into_iter().chain(self.unbaked_levels.iter().copied())
    }

    fn combat_members(&self) -> impl Iterator<Item = InstanceId> {
        self.projectiles.iter().map(|member| member.0).chain(self.props.iter().copied())
    }

    /// Whether one of the levels that have no bake is being baked.
    pub fn is_baking(&self, classes: &dyn Classes) -> bool {
        self.unbaked_levels.iter().any(|&level| classes.is_baking(level))
    }

    /// The oldest first.
    pub fn tower_nodes(&self) -> impl Iterator<Item = InstanceId> {
        self.sources.values().rev().copied().filter(|node| self.towers.contains_key(node))
    }

    /// Forgets `node`, and says what takes it out of the simulation.
    fn remove(&mut self, node: InstanceId) -> Option<Command> {
        self.unbaked_levels.retain(|&level| level != node);
        self.replaced_levels.retain(|member| member.0 != node);
        self.props.retain(|&prop| prop != node);
        if self.level == Some(node) {
            let (earlier, cells) = self.replaced_levels.pop().unzip();
            self.level = earlier;
            return Some(Command::SetLevel(cells.map(Box::new)));
        }
        if let Some(id) = take_id(&mut self.groups, node) {
            return Some(Command::RemoveGroup(id));
        }
        if let Some(id) = take_id(&mut self.targets, node) {
            return Some(Command::RemoveTarget(id));
        }
        if let Some(key) = self.fixtures.remove(&node) {
            return Some(Command::Edit(Edit::Fixture { key, fixture: None }));
        }
        if let Some(id) = self.towers.remove(&node) {
            self.sources.remove(&id.0);
            return Some(Command::RemoveTower(id));
        }
        take_id(&mut self.projectiles, node).map(Command::RemoveProjectiles)
    }
}

/// How a new level gets its navigation graphs.
pub enum Graphs {
    AtOnce,
    /// Its bake has built them.
    Laid(throng::Groundwork),
    OverTicks,
}

fn id_of<T: Copy>(members: &[(InstanceId, T)], node: InstanceId) -> Option<T> {
    members.iter().find(|member| member.0 == node).map(|member| member.1)
}

fn take_id<T: Copy>(members: &mut Vec<(InstanceId, T)>, node: InstanceId) -> Option<T> {
    let id = id_of(members, node)?;
    members.retain(|member| member.0 != node);
    Some(id)
}

pub(super) fn node_of<T: PartialEq>(members: &[(InstanceId, T)], id: T) -> Option<InstanceId> {
    members.iter().find(|member| member.1 == id).map(|member| member.0)
}

impl Driver {
    pub fn group_id(&self, node: InstanceId) -> Option<GroupId> {
        id_of(&self.registry.groups, node)
    }

    pub fn target_id(&self, node: InstanceId) -> Option<TargetId> {
        id_of(&self.registry.targets, node)
    }

    pub fn projectile_id(&self, node: Option<InstanceId>) -> Option<ProjectileId> {
        id_of(&self.registry.projectiles, node?)
    }

    pub fn tower_id(&self, node: InstanceId) -> Option<TowerId> {
        self.registry.towers.get(&node).copied()
    }

    pub fn fixture_key(&self, node: InstanceId) -> Option<u32> {
        self.registry.fixtures.get(&node).copied()
    }

    pub fn level_node(&self) -> Option<InstanceId> {
        self.registry.level
    }

    /// The target or tower that a `source` of damage stands for.
    pub fn source_node(&self, source: i64) -> Option<InstanceId> {
        self.registry.sources.get(&source).copied()
    }

    /// `settings` are read only for a group that is new.
    pub fn register_group(
        &mut self,
        node: InstanceId,
        settings: &dyn Fn() -> Result<GroupSettings, String>,
    ) -> Result<Option<GroupId>, String> {
        if self.group_id(node).is_some() || !self.give_key(node) {
            return Ok(self.group_id(node));
        }
        let Outcome::Group(id) = self.apply(Command::AddGroup(settings()?))? else { unreachable!() };
        // Another group may drop its agents.
        note_edit();
        self.bind_key(node, Handle::Group(id));
        Ok(Some(id))
    }

    /// Gives a group `settings`, with the nodes that it names, unless it has them already.
    pub fn update_group(
        &mut self,
        id: GroupId,
        mut settings: GroupSettings,
        projectiles: Option<InstanceId>,
        drops: Option<InstanceId>,
    ) -> Result<(), String> {
        settings.attack.projectile = self.projectile_id(projectiles);
        settings.drops = drops.and_then(|node| self.group_id(node));
        if self.sim.group(id) != Ok(&settings) {
            self.apply(Command::SetGroup(id, settings))?;
        }
        Ok(())
    }

    pub fn register_target(&mut self, node: InstanceId, target: Target) -> Result<(), String> {
        if self.target_id(node).is_none() && self.give_key(node) {
            let Outcome::Target(id) = self.apply(Command::AddTarget(target))? else { unreachable!() };
            self.bind_key(node, Handle::Target(id));
        }
        Ok(())
    }

    pub fn register_projectiles(&mut self, node: InstanceId, settings: ProjectileSettings) -> Result<(), String> {
        if self.projectile_id(Some(node)).is_none() && self.give_key(node) {
            let Outcome::Projectiles(id) = self.apply(Command::AddProjectiles(settings.clone()))? else {
                unreachable!()
            };
            self.bind_key(node, Handle::Projectiles(id));
            // Groups and towers may have named it already.
            note_edit();
        }
        if let Some(id) = self.projectile_id(Some(node)) {
            self.apply(Command::SetProjectiles(id, settings))?;
        }
        Ok(())
    }

    pub fn register_tower(&mut self, node: InstanceId, settings: TowerSettings) -> Result<(), String> {
        if self.tower_id(node).is_none() && self.give_key(node) {
            let Outcome::Tower(id) = self.apply(Command::AddTower(settings.clone()))? else { unreachable!() };
            self.bind_key(node, Handle::Tower(id));
        }
        if let Some(id) = self.tower_id(node) {
            self.apply(Command::SetTower(id, settings))?;
        }
        Ok(())
    }

    pub fn register_prop(&mut self, node: InstanceId) {
        if !self.registry.props.contains(&node) {
            self.registry.props.push(node);
        }
    }

    /// Makes `level` the world's level.
    pub fn register_level(&mut self, node: InstanceId, level: &Level, graphs: Graphs) -> Result<(), String> {
        let level = self.space.explained(level.scaled(1.0 / self.space.unit))?;
        self.registry.unbaked_levels.retain(|&level| level != node);
        self.registry.replaced_levels.retain(|member| member.0 != node);
        if let Some(replaced) = self.registry.level.replace(node)
            && replaced != node
            && let Some(cells) = self.sim.level().cloned()
        {
            self.registry.replaced_levels.push((replaced, cells));
        }
        let level = Box::new(level);
        match graphs {
            Graphs::AtOnce => {
                self.apply(Command::SetLevel(Some(level)))?;
                self.apply(Command::Prepare)?;
            }
            // A client has its graphs from the host.
            Graphs::Laid(groundwork) if self.authority.client().is_none() => {
                self.finish_tick();
                self.sim.world().offer_groundwork(groundwork);
                self.apply(Command::SetPreparedLevel(level))?;
            }
            Graphs::Laid(_) | Graphs::OverTicks => _ = self.apply(Command::SetLevel(Some(level)))?,
        }
        Ok(())
    }

    pub fn register_unbaked_level(&mut self, node: InstanceId) {
        self.remove_node(node);
        self.registry.unbaked_levels.push(node);
    }

    /// Whether it has a level node but no bake, and so is not meant to be an endless plane.
    pub(super) fn awaits_a_bake(&self) -> bool {
        self.registry.level.is_none() && !self.registry.unbaked_levels.is_empty()
    }

    /// The edit that puts `fixture` in place of the one that `node` has.
    pub(super) fn fixture_edit(&self, node: InstanceId, fixture: Fixture) -> Edit {
        let key = self.registry.fixtures.get(&node).copied().unwrap_or(self.registry.next_fixture_key);
        Edit::Fixture { key, fixture: Some(fixture) }
    }

    pub fn register_fixture(&mut self, node: InstanceId, fixture: Fixture) -> Result<(), String> {
        self.keys.disabled.remove(&node);
        let is_new = !self.registry.fixtures.contains_key(&node) && self.give_key(node);
        let present = self.registry.fixtures.get(&node).and_then(|&key| self.sim.fixture(key));
        if is_new || present.is_some_and(|present| *present.0 != fixture) {
            self.apply(Command::Edit(self.fixture_edit(node, fixture)))?;
        }
        if is_new {
            self.bind_key(node, Handle::Fixture(self.registry.next_fixture_key));
        }
        Ok(())
    }

    /// Says whether agents may attack the obstacle `node`, if that is in the level, and what breaking it costs.
    pub fn set_breakable(&mut self, node: InstanceId, cost: Option<f32>) {
        let Some(&key) = self.registry.fixtures.get(&node) else { return };
        let breakable = cost.is_some();
        if breakable {
            self.registry.breakable.insert(key, node);
        } else {
            self.registry.breakable.remove(&key);
        }
        if self.sim.fixture(key).is_some_and(|present| present.1 != breakable) {
            self.send("breakable", Command::SetBreakable(key, breakable));
        }
        if let Some(cost) = cost.filter(|&cost| self.sim.break_cost(key).is_some_and(|present| present != cost)) {
            self.send("break_cost", Command::SetBreakCost(key, cost));
        }
    }

    /// Takes a member out of the world.
    pub(super) fn remove_node(&mut self, node: InstanceId) {
        self.set_breakable(node, None);
        if let Some(source) = self.target_id(node).and_then(|id| self.sim.target_source(id).ok()) {
            self.registry.sources.remove(&source);
        }
        match self.registry.remove(node) {
            Some(command @ (Command::Edit(_) | Command::RemoveTarget(_))) => self.send_removal(command),
            Some(command) if self.registry.is_being_freed => self.send_removal(command),
            Some(command) => {
                // It does not depend on the removals that wait, and so does not hurry them.
                let waiting = self.registry.removals.take();
                self.send("removing a node", command);
                self.registry.removals = waiting;
            }
            None => {}
        }
        self.spawners.remove(node);
        self.remove_key(node);
    }

    /// Takes the fixture of `node` out of the level. The node keeps its key, so that it hears of a load that has it.
    pub fn disable_fixture(&mut self, node: InstanceId) {
        self.give_key(node);
        self.set_breakable(node, None);
        self.keys.disabled.insert(node);
        if let Some(key) = self.registry.fixtures.remove(&node) {
            self.send("disabling a node", Command::Edit(Edit::Fixture { key, fixture: None }));
            self.unbind_key(node);
        }
    }

    /// From now until it enters the tree, removals wait for the next command or tick.
    pub(super) fn put_off_removals(&mut self) {
        self.registry.removals.get_or_insert_default();
    }

    /// Its children are freed next, and each removes itself.
    pub fn prepare_to_be_freed(&mut self) {
        self.put_off_removals();
        self.registry.is_being_freed = true;
    }

    pub(super) fn send_removal(&mut self, command: Command) {
        match &mut self.registry.removals {
            Some(removals) => removals.push(command),
            None => {
                self.send("removing a node", command);
            }
        }
    }

    pub(super) fn send_removals(&mut self) {
        for command in self.registry.removals.as_mut().map(std::mem::take).unwrap_or_default() {
            self.send("removing a node", command);
        }
    }

    /// Changes the pixels in a metre, with the levels staying where they are in pixels. Unless nothing has changed, it
    /// returns the members, which must then rejoin.
    pub fn rescale(&mut self, unit: f32) -> Result<Option<Vec<InstanceId>>, String> {
        if !(0.1..=10_000.0).contains(&unit) {
            return Err(format!("pixels_per_unit is {unit}; use a number from 0.1 to 10000"));
        }
        if unit == self.space.unit {
            return Ok(None);
        }
        if self.sim.agent_count() > 0 || self.sim.sites("").len() > self.registry.sites.len() {
            return Err("the world has agents or sites; set it before spawning or adding any".into());
        }
        let space = Space { unit, ..self.space };
        let factor = self.space.unit / unit;
        let level = space.explained(self.sim.level().map(|level| level.scaled(factor).map(Box::new)).transpose())?;
        let mut replaced_levels = Vec::new();
        for (node, cells) in &self.registry.replaced_levels {
            replaced_levels.push((*node, space.explained(cells.scaled(factor))?));
        }
        self.registry.replaced_levels = replaced_levels;
        self.space = space;
        self.apply(Command::SetLevel(level))?;

        let registry = &self.registry;
        let mut fixtures = Vec::from_iter(registry.fixtures.iter().map(|(&node, &key)| (key, node)));
        fixtures.sort_by_key(|fixture| fixture.0);
        let mut members = Vec::from_iter(registry.main_members());
        members.extend(fixtures.into_iter().map(|fixture| fixture.1));
        members.extend(registry.combat_members().chain(registry.tower_nodes()));
        members.extend(self.spawners.nodes.iter().map(|spawner| spawner.0));
        members.extend(self.sim.sites("").iter().filter_map(|site| registry.sites.get(site)));
        Ok(Some(members))
    }
}
