//! The projectiles, towers and props that belong to a world, and their ids in its simulation.

use std::collections::{BTreeMap, HashMap};

use throng::{AgentId, Command, Handle, Outcome, ProjectileId, ProjectileSettings, TowerId, TowerSettings};

use super::puppets::Puppet;
use super::roster::id_of;
use crate::nodes::bodies::Mover;
use crate::nodes::prelude::*;
#[twins]
use crate::nodes::prop::ThrongPropND;
#[twins]
use crate::nodes::{projectiles::ThrongProjectilesND, tower::ThrongTowerND};
use crate::resources;

#[derive(Default)]
pub(super) struct Arsenal {
    pub pools: Vec<(InstanceId, ProjectileId)>,
    pub towers: HashMap<InstanceId, TowerId>,
    /// The node of each target and tower.
    pub sources: BTreeMap<i64, InstanceId>,
    pub props: Vec<InstanceId>,
    pub puppets: BTreeMap<AgentId, Puppet>,
    /// The count of edits when the projectiles and towers were last read.
    edits: u64,
}

impl Arsenal {
    /// All but the towers, which say for themselves when they leave.
    pub fn members(&self) -> impl Iterator<Item = InstanceId> {
        self.pools.iter().map(|member| member.0).chain(self.props.iter().copied())
    }

    /// The oldest first.
    pub fn towers(&self) -> impl Iterator<Item = InstanceId> {
        self.sources.values().rev().copied().filter(|node| self.towers.contains_key(node))
    }

    /// Forgets `node`, and says what takes it out of the simulation.
    pub fn strike_off(&mut self, node: InstanceId) -> Option<Command> {
        self.props.retain(|&prop| prop != node);
        if let Some(tower) = self.towers.remove(&node) {
            self.sources.remove(&tower.0);
            return Some(Command::RemoveTower(tower));
        }
        let place = self.pools.iter().position(|member| member.0 == node)?;
        Some(Command::RemoveProjectiles(self.pools.remove(place).1))
    }
}

#[twins]
impl ThrongWorldND {
    pub(crate) fn projectile_id(&self, node: Option<InstanceId>) -> Option<ProjectileId> {
        id_of(&self.arsenal.pools, node?)
    }

    pub(crate) fn tower_id(&self, node: InstanceId) -> Option<TowerId> {
        self.arsenal.towers.get(&node).copied()
    }

    pub(super) fn projectile_nodes(&self) -> impl Iterator<Item = (Gd<ThrongProjectilesND>, ProjectileId)> + use<> {
        self.arsenal.pools.clone().into_iter().filter_map(|(node, id)| Some((live(Some(node))?, id)))
    }

    pub(crate) fn admit_projectiles(&mut self, node: InstanceId, settings: ProjectileSettings) -> Result<(), String> {
        if self.projectile_id(Some(node)).is_none() && self.enrol(node) {
            let Outcome::Projectiles(id) = self.apply(Command::AddProjectiles(settings.clone()))? else {
                unreachable!()
            };
            self.name(node, Handle::Projectiles(id));
            // Groups and towers may have named it already.
            resources::note_edit();
        }
        self.projectile_id(Some(node)).map_or(Ok(()), |id| self.apply(Command::SetProjectiles(id, settings)).map(drop))
    }

    pub(crate) fn admit_tower(&mut self, node: InstanceId, settings: TowerSettings) -> Result<(), String> {
        if self.tower_id(node).is_none() && self.enrol(node) {
            let Outcome::Tower(id) = self.apply(Command::AddTower(settings.clone()))? else { unreachable!() };
            self.name(node, Handle::Tower(id));
        }
        self.tower_id(node).map_or(Ok(()), |id| self.apply(Command::SetTower(id, settings)).map(drop))
    }

    pub(crate) fn admit_prop(&mut self, node: InstanceId) {
        self.arsenal.props.extend((!self.arsenal.props.contains(&node)).then_some(node));
    }

    /// Reads the projectiles and towers again, if a resource or a node that they name may have changed.
    pub(super) fn rearm(&mut self) {
        if std::mem::replace(&mut self.arsenal.edits, resources::edits()) == resources::edits() {
            return;
        }
        for (node, _) in self.projectile_nodes() {
            _ = node.bind().settings().and_then(|settings| self.admit_projectiles(node.instance_id(), settings));
        }
        for node in Vec::from_iter(self.arsenal.towers().filter_map(|node| live::<ThrongTowerND>(Some(node)))) {
            _ = node.bind().settings(Some(self)).and_then(|settings| self.admit_tower(node.instance_id(), settings));
        }
    }

    /// The props that count now, each with whether it is a rigid body.
    fn props(&self) -> impl Iterator<Item = (throng::Prop, bool)> {
        let nodes = self.arsenal.props.iter().filter_map(|&node| live::<ThrongPropND>(Some(node)));
        nodes
            .filter_map(|node| node.bind().sample())
            .flat_map(|(props, is_rigid)| props.into_iter().map(move |prop| (prop, is_rigid)))
    }

    /// Each prop, and each target that physics moves.
    pub(crate) fn movers(&self) -> Vec<Mover> {
        let is_moved = |node: Gd<Node>| node.is_class("CharacterBodyND") || node.is_class("RigidBodyND");
        let targets = self.roster.targets.iter().filter_map(|member| live::<ThrongTargetND>(Some(member.0)));
        let players = targets.filter(|node| node.is_inside_tree() && node.get_parent().is_some_and(is_moved));
        let players = players.map(|node| node.bind().sample(true));
        let players = players.map(|target| Mover { center: target.position, radius: target.radius, mass: None });
        let props = self.props().map(|(prop, is_rigid)| Mover {
            center: prop.center,
            radius: prop.radius,
            mass: is_rigid.then_some(prop.mass),
        });
        players.chain(props).collect()
    }

    /// Has the props push the agents that they touch. One that is near nobody sends nothing.
    pub(super) fn shove(&mut self) {
        let mut props = Vec::from_iter(self.props().map(|prop| prop.0));
        props.retain(|prop| {
            let near = self.sim.query_radius(prop.center, prop.radius + prop.height, &[]);
            near.is_ok_and(|near| !near.is_empty())
        });
        if !props.is_empty() {
            self.send("pushing agents", Command::Shove(props));
        }
    }
}
