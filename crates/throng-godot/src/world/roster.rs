//! Which nodes belong to a world, and their ids in its simulation.

use godot::prelude::*;
use throng::{Command, Error, GroupId, GroupSettings, Level, Outcome, Target, TargetId};

use super::ThrongWorld3D;
use crate::convert::report;
use crate::group::ThrongGroup3D;
use crate::member::{self, live};
use crate::target::ThrongTarget3D;

#[derive(Default)]
pub(super) struct Roster {
    pub level: Option<InstanceId>,
    /// Levels that a later one took over from, with their cells, the latest last.
    understudies: Vec<(InstanceId, Level)>,
    pub groups: Vec<(InstanceId, GroupId)>,
    pub targets: Vec<(InstanceId, TargetId)>,
    /// Targets whose position was refused at the last tick, so that it is reported once.
    astray: Vec<InstanceId>,
}

fn id_of<T: Copy>(members: &[(InstanceId, T)], node: InstanceId) -> Option<T> {
    members.iter().find(|member| member.0 == node).map(|member| member.1)
}

impl ThrongWorld3D {
    pub(crate) fn group_id(&self, node: InstanceId) -> Option<GroupId> {
        id_of(&self.roster.groups, node)
    }

    pub(super) fn target_id(&self, node: InstanceId) -> Option<TargetId> {
        id_of(&self.roster.targets, node)
    }

    pub(crate) fn level_node(&self) -> Option<InstanceId> {
        self.roster.level
    }

    pub(crate) fn admit_group(
        &mut self,
        node: InstanceId,
        settings: impl FnOnce() -> GroupSettings,
    ) -> Result<GroupId, Error> {
        if let Some(id) = self.group_id(node) {
            return Ok(id);
        }
        let Outcome::Group(id) = self.apply(Command::AddGroup(settings()))? else { unreachable!() };
        self.roster.groups.push((node, id));
        Ok(id)
    }

    pub(crate) fn admit_target(&mut self, node: InstanceId, target: Target) -> Result<(), Error> {
        if self.target_id(node).is_none() {
            let Outcome::Target(id) = self.apply(Command::AddTarget(target))? else { unreachable!() };
            self.roster.targets.push((node, id));
        }
        Ok(())
    }

    /// Makes `level` the world's level. Unless it is to `prepare`, navigation is built over the coming ticks.
    pub(crate) fn admit_level(&mut self, node: InstanceId, level: Level, prepare: bool) {
        self.roster.understudies.retain(|member| member.0 != node);
        let replaced = self.roster.level.replace(node).filter(|&replaced| replaced != node);
        self.roster.understudies.extend(replaced.zip(self.sim.level().cloned()));
        self.send("setting the level", Command::SetLevel(Some(Box::new(level))));
        if prepare {
            self.send("setting the level", Command::Prepare);
        }
    }

    /// Takes a member out of the world.
    pub(crate) fn dismiss(&mut self, node: InstanceId) {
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
        if let Some(command) = level.or(group).or(target) {
            self.send("removing a node", command);
        }
    }

    /// Dismisses the members that have been moved out of the world, and takes every target's position.
    pub(super) fn call_the_roll(&mut self) {
        let (Roster { level, groups, targets, .. }, own) = (&self.roster, self.base().instance_id());
        let members = groups.iter().map(|member| member.0).chain(targets.iter().map(|member| member.0)).chain(*level);
        for gone in members.filter(|&node| !member::belongs(node, own)).collect::<Vec<_>>() {
            self.dismiss(gone);
            if let Some(mut group) = live::<ThrongGroup3D>(Some(gone)) {
                group.bind_mut().batch().clear();
            }
        }
        let (in_tree, was_astray) = (self.base().is_inside_tree(), std::mem::take(&mut self.roster.astray));
        for (node, id) in self.roster.targets.clone() {
            let Some(target) = live::<ThrongTarget3D>(Some(node)) else { continue };
            let moved = self.apply(Command::SetTarget(id, target.bind().sample(in_tree)));
            self.roster.astray.extend(moved.is_err().then_some(node));
            if !was_astray.contains(&node) {
                report(&target, "following its parent", moved);
            }
        }
    }
}
