//! Which nodes belong to a world, and their ids in its simulation.

use std::collections::{BTreeSet, HashMap};

use throng::{Command, Edit, Fixture, GroupId, GroupSettings, Handle, Level, Outcome, SiteId, Target, TargetId};

use crate::nodes::prelude::*;
use crate::nodes::site::Carriers;

#[derive(Default)]
pub(super) struct Roster {
    pub level: Option<InstanceId>,
    /// Levels that a later one took over from, with their cells, the latest last.
    understudies: Vec<(InstanceId, Level)>,
    pub groups: Vec<(InstanceId, GroupId)>,
    pub targets: Vec<(InstanceId, TargetId)>,
    /// Targets whose position was refused at the last tick, so that it is reported once.
    astray: Vec<InstanceId>,
    /// Levels that have no bake yet.
    unbaked: Vec<InstanceId>,
    /// The key of each obstacle, link and zone, and how many keys have been given out.
    pub fixtures: HashMap<InstanceId, u32>,
    /// The obstacles that agents may attack, by their keys.
    pub breakable: HashMap<u32, InstanceId>,
    pub keys: u32,
    /// Each site that is a node.
    pub sites: HashMap<SiteId, InstanceId>,
    /// In a world that follows another, the nodes whose sites have not come.
    pub homeless: BTreeSet<InstanceId>,
    /// Those nodes by their parent, with where that was when they last moved.
    pub carriers: Carriers,
}

impl Roster {
    /// All but the fixtures, which say for themselves when they leave.
    fn members(&self) -> impl Iterator<Item = InstanceId> {
        let (groups, targets) = (self.groups.iter().map(|member| member.0), self.targets.iter().map(|member| member.0));
        groups.chain(targets).chain(self.level).chain(self.unbaked.iter().copied())
    }
}

pub(super) fn id_of<T: Copy>(members: &[(InstanceId, T)], node: InstanceId) -> Option<T> {
    members.iter().find(|member| member.0 == node).map(|member| member.1)
}

pub(super) fn node_of<T: PartialEq>(members: &[(InstanceId, T)], id: T) -> Option<InstanceId> {
    members.iter().find(|member| member.1 == id).map(|member| member.0)
}

#[twins]
impl ThrongWorldND {
    pub(crate) fn group_id(&self, node: InstanceId) -> Option<GroupId> {
        id_of(&self.roster.groups, node)
    }

    pub(crate) fn target_id(&self, node: InstanceId) -> Option<TargetId> {
        id_of(&self.roster.targets, node)
    }

    pub(crate) fn level_node(&self) -> Option<InstanceId> {
        self.roster.level
    }

    pub(crate) fn admit_group(
        &mut self,
        node: InstanceId,
        settings: impl FnOnce() -> Result<GroupSettings, String>,
    ) -> Result<Option<GroupId>, String> {
        if self.group_id(node).is_some() || !self.enrol(node) {
            return Ok(self.group_id(node));
        }
        let Outcome::Group(id) = self.apply(Command::AddGroup(settings()?))? else { unreachable!() };

        // Another group may drop its agents.
        crate::resources::note_edit();
        self.name(node, Handle::Group(id));
        Ok(Some(id))
    }

    pub(crate) fn admit_target(&mut self, node: InstanceId, target: Target) -> Result<(), String> {
        if self.target_id(node).is_none() && self.enrol(node) {
            let Outcome::Target(id) = self.apply(Command::AddTarget(target))? else { unreachable!() };
            self.name(node, Handle::Target(id));
        }
        Ok(())
    }

    /// Makes `level` the world's level. Unless it is to `prepare`, navigation is built over the coming ticks.
    pub(crate) fn admit_level(&mut self, node: InstanceId, level: &Level, prepare: bool) -> Result<(), String> {
        let level = self.space.told(level.scaled(1.0 / self.space.unit))?;
        self.roster.unbaked.retain(|&level| level != node);
        self.roster.understudies.retain(|member| member.0 != node);
        let replaced = self.roster.level.replace(node).filter(|&replaced| replaced != node);
        self.roster.understudies.extend(replaced.zip(self.sim.level().cloned()));
        self.apply(Command::SetLevel(Some(Box::new(level))))?;
        prepare.then(|| self.apply(Command::Prepare)).transpose().map(drop)
    }

    pub(crate) fn expect_level(&mut self, node: InstanceId) {
        self.strike_off(node);
        self.roster.unbaked.push(node);
    }

    /// Whether it has a level node but no bake, and so is not meant to be an endless plane.
    pub(crate) fn awaits_a_bake(&self) -> bool {
        self.roster.level.is_none() && !self.roster.unbaked.is_empty()
    }

    /// The edit that puts `node`'s fixture in place of the one that it has.
    pub(crate) fn placing(&self, node: InstanceId, fixture: Option<Fixture>) -> Edit {
        Edit::Fixture { key: self.roster.fixtures.get(&node).copied().unwrap_or(self.roster.keys), fixture }
    }

    pub(crate) fn admit_fixture(&mut self, node: InstanceId, fixture: Fixture) -> Result<(), String> {
        let is_new = !self.roster.fixtures.contains_key(&node) && self.enrol(node);
        let present = self.roster.fixtures.get(&node).and_then(|&key| self.sim.fixture(key));
        if is_new || present.is_some_and(|present| *present.0 != fixture) {
            self.apply(Command::Edit(self.placing(node, Some(fixture))))?;
        }
        if is_new {
            self.name(node, Handle::Fixture(self.roster.keys));
        }
        Ok(())
    }

    /// Says whether agents may attack the obstacle `node`, if that is in the level.
    pub(crate) fn set_breakable(&mut self, node: InstanceId, breakable: bool) {
        let Some(&key) = self.roster.fixtures.get(&node) else { return };
        let known = &mut self.roster.breakable;
        _ = if breakable { known.insert(key, node) } else { known.remove(&key) };
        if self.sim.fixture(key).is_some_and(|present| present.1 != breakable) {
            self.send("breakable", Command::SetBreakable(key, breakable));
        }
    }

    pub(super) fn strike_off(&mut self, node: InstanceId) {
        self.set_breakable(node, false);
        if let Some(source) = self.target_id(node).and_then(|id| self.sim.target_source(id).ok()) {
            self.arsenal.sources.remove(&source);
        }
        self.roster.unbaked.retain(|&level| level != node);
        let fixture = self.roster.fixtures.remove(&node).map(|key| Command::Edit(Edit::Fixture { key, fixture: None }));
        self.roster.understudies.retain(|member| member.0 != node);
        let level = self.roster.level.take_if(|level| *level == node).map(|_| {
            let (node, level) = self.roster.understudies.pop().unzip();
            self.roster.level = node;
            Command::SetLevel(level.map(Box::new))
        });
        let (group, target) =
            (self.group_id(node).map(Command::RemoveGroup), self.target_id(node).map(Command::RemoveTarget));
        self.roster.groups.retain(|member| member.0 != node);
        self.roster.targets.retain(|member| member.0 != node);
        if let Some(command) = level.or(group).or(target).or(fixture).or(self.arsenal.strike_off(node)) {
            self.send("removing a node", command);
        }
        self.unname(node);
    }

    /// Dismisses the members that have been moved out of the world, and takes every target's position.
    pub(super) fn call_the_roll(&mut self) {
        let own = self.base().instance_id();
        let members = self.roster.members().chain(self.arsenal.members());
        for gone in members.filter(|&node| !member::belongs(node, own)).collect::<Vec<_>>() {
            self.strike_off(gone);
            if let Some(mut group) = live::<ThrongGroupND>(Some(gone)) {
                group.bind_mut().be_dismissed();
            }
            if let Some(mut projectiles) = live::<crate::nodes::projectiles::ThrongProjectilesND>(Some(gone)) {
                projectiles.bind_mut().batch().hide();
            }
        }
        for (node, id) in self.roster.groups.clone() {
            live::<ThrongGroupND>(Some(node)).into_iter().for_each(|mut group| {
                group.bind_mut().send_character(self, id);
                group.bind_mut().check_arms();
            });
        }
        let (in_tree, was_astray) = (self.base().is_inside_tree(), std::mem::take(&mut self.roster.astray));
        for (node, id) in self.roster.targets.clone() {
            let Some(target) = live::<ThrongTargetND>(Some(node)) else { continue };
            let mut now = target.bind().sample(in_tree);
            now.position = self.sharing.host.as_ref().and_then(|host| host.position_of(id)).unwrap_or(now.position);
            let moved =
                if self.sim.is_target(id, &now) { Ok(Outcome::Done) } else { self.apply(Command::SetTarget(id, now)) };
            self.roster.astray.extend(moved.is_err().then_some(node));
            if !was_astray.contains(&node) {
                report(&target, "following its parent", moved);
            }
        }
        self.rearm();
        self.follow_puppets();
        self.shove();
    }
}

impl ThrongWorld2D {
    /// Changes the pixels in a metre, with everything staying where it is in pixels.
    pub(super) fn rescale(&mut self, unit: f32) -> Result<(), String> {
        if !(0.1..=10_000.0).contains(&unit) {
            return Err(format!("pixels_per_unit is {unit}; use a number from 0.1 to 10000"));
        }
        if unit == self.space.unit {
            return Ok(());
        }
        if self.sim.agent_count() > 0 || self.sim.sites("").len() > self.roster.sites.len() {
            return Err("the world has agents or sites; set it before spawning or adding any".into());
        }
        let (space, factor) = (Space2D { unit }, self.space.unit / unit);
        let level = space.told(self.sim.level().map(|level| level.scaled(factor).map(Box::new)).transpose())?;
        let scaled = self.roster.understudies.iter().map(|(node, level)| Ok((*node, level.scaled(factor)?)));
        (self.roster.understudies, self.space) = (space.told(scaled.collect())?, space);
        self.apply(Command::SetLevel(level))?;
        let mut fixtures = Vec::from_iter(self.roster.fixtures.iter().map(|(&node, &key)| (key, node)));
        fixtures.sort_by_key(|fixture| fixture.0);
        let mut members = Vec::from_iter(self.roster.members().chain(fixtures.into_iter().map(|fixture| fixture.1)));
        members.extend(self.arsenal.members().chain(self.arsenal.towers()));
        members.extend(self.sim.sites("").iter().filter_map(|site| self.roster.sites.get(site)));

        self.accept("slow_range");
        let node = self.base_mut();
        if node.is_inside_tree() {
            members.extend(member::all(&node.get_tree()));
        }
        member::rally(members);
        drop(node);
        self.apply(Command::Prepare).map(drop)
    }
}
