//! The keys by which nodes find their part of a simulation that has been loaded.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use throng::{Command, Edit, Handle, SiteId};

use super::Driver;
use crate::prelude::*;

#[derive(Default)]
pub(super) struct Keys {
    nodes: BTreeMap<String, InstanceId>,
    of_node: HashMap<InstanceId, String>,
    /// For each name or class, a number below which none is to be given; and the nodes whose numbers will be free again.
    next: HashMap<String, u64>,
    reused: HashMap<InstanceId, (String, u64)>,
    /// The peer that each target's key was made for.
    owners: BTreeMap<InstanceId, i32>,
    /// Those that the last save did not have.
    pub added: Vec<String>,
    /// The obstacles, links and zones that have a key and are not in the level.
    pub disabled: BTreeSet<InstanceId>,
}

impl Keys {
    /// A node's name, or else its class and its place in the order of joining.
    pub fn give(&mut self, node: &Gd<Node>) -> String {
        let key = self.of_node.get(&node.instance_id()).cloned().unwrap_or_else(|| self.free_key(node));
        self.nodes.insert(key.clone(), node.instance_id());
        self.of_node.insert(node.instance_id(), key.clone());
        key
    }

    fn free_key(&mut self, node: &Gd<Node>) -> String {
        let name = node.get_name().to_string();
        let class = node.get_class().to_string();
        let is_named = !name.is_empty() && !name.starts_with('@');
        let owner = class.starts_with("ThrongTarget").then(|| node.get_multiplayer_authority());
        if let Some(owner) = owner {
            self.owners.insert(node.instance_id(), owner);
        }
        let suffix = owner.filter(|&owner| owner != 1).map(|owner| format!("@{owner}")).unwrap_or_default();
        let stem = if is_named { name } else { class } + &suffix;
        if is_named && !self.nodes.contains_key(&stem) {
            return stem;
        }
        // Named nodes and players come and go in another order in each process, so their numbers are used again.
        let mut next = self.next.get(&stem).copied().unwrap_or(1 + u64::from(is_named))..;
        let number = next.find(|number| !self.nodes.contains_key(&format!("{stem}#{number}"))).unwrap_or_default();
        if is_named || owner.is_some() {
            self.reused.insert(node.instance_id(), (stem.clone(), number));
        }
        self.next.insert(stem.clone(), number + 1);
        format!("{stem}#{number}")
    }

    fn take(&mut self, node: InstanceId) -> Option<String> {
        self.owners.remove(&node);
        self.disabled.remove(&node);
        if let Some((stem, number)) = self.reused.remove(&node) {
            self.next.entry(stem).and_modify(|next| *next = number.min(*next));
        }
        let key = self.of_node.remove(&node)?;
        self.nodes.remove(&key);
        Some(key)
    }
}

impl Driver {
    pub fn get_key(&self, node: Option<Gd<Node>>) -> GString {
        node.and_then(|node| self.keys.of_node.get(&node.instance_id_unchecked()))
            .map(GString::from)
            .unwrap_or_default()
    }

    pub fn discard_unmatched(&mut self) {
        for (key, handle) in self.unmatched() {
            let removal = match handle {
                Handle::Group(id) => Command::RemoveGroup(id),
                Handle::Target(id) => Command::RemoveTarget(id),
                Handle::Projectiles(id) => Command::RemoveProjectiles(id),
                Handle::Tower(id) => Command::RemoveTower(id),
                Handle::Fixture(key) => Command::Edit(Edit::Fixture { key, fixture: None }),
                Handle::Site(id) => Command::RemoveSites(vec![id]),
                _ => continue,
            };
            if self.send("discard_unmatched", removal).is_some() {
                self.send("discard_unmatched", Command::SetKey(key, None));
            }
        }
    }

    /// What the simulation has a key for, and no node.
    pub(super) fn unmatched(&self) -> Vec<(String, Handle)> {
        let strays = self.sim.keys().filter(|(key, _)| !self.keys.nodes.contains_key(*key));
        strays.map(|(key, handle)| (key.to_owned(), handle)).collect()
    }

    /// Gives `node` its key, and what the simulation has under that. Returns whether it is yet to be added there.
    pub(super) fn give_key(&mut self, node: InstanceId) -> bool {
        self.send_removals();
        let handle = live::<Node>(Some(node)).and_then(|node| self.sim.keyed(&self.keys.give(&node)));
        !handle.is_some_and(|handle| self.attach(node, handle)) && !self.follows()
    }

    /// `node` has been added to the simulation as `handle`.
    pub(super) fn bind_key(&mut self, node: InstanceId, handle: Handle) {
        self.attach(node, handle);
        if let Some(key) = self.keys.of_node.get(&node).cloned() {
            self.send("naming a node", Command::SetKey(key, Some(handle)));
        }
    }

    pub(super) fn remove_key(&mut self, node: InstanceId) {
        if let Some(key) = self.keys.take(node) {
            self.send_removal(Command::SetKey(key, None));
        }
    }

    /// `node` keeps its key, and the simulation no longer has anything under it.
    pub(super) fn unbind_key(&mut self, node: InstanceId) {
        if let Some(key) = self.keys.of_node.get(&node).cloned() {
            self.send("disabling a node", Command::SetKey(key, None));
        }
    }

    /// Gives a new key to each target that has a new owner.
    pub(super) fn follow_owners(&mut self) {
        let targets = self.keys.owners.iter().filter_map(|(&node, &owner)| Some((live::<Node>(Some(node))?, owner)));
        let moved = Vec::from_iter(targets.filter(|(node, owner)| node.get_multiplayer_authority() != *owner));
        for (node, _) in &moved {
            let id = self.target_id(node.instance_id());
            self.remove_key(node.instance_id());
            let key = self.keys.give(node);
            if let Some(id) = id {
                self.send("naming a node", Command::SetKey(key, Some(Handle::Target(id))));
            }
        }
        if !moved.is_empty() && self.follows() {
            self.match_nodes();
        }
    }

    pub(super) fn keyed_site(&self, node: InstanceId) -> Option<SiteId> {
        if let Handle::Site(id) = self.sim.keyed(self.keys.of_node.get(&node)?)? { Some(id) } else { None }
    }

    /// Ties `node` to `handle`, if they are of a kind.
    fn attach(&mut self, node: InstanceId, handle: Handle) -> bool {
        let classes: &[&str] = match handle {
            Handle::Group(_) => &["ThrongGroup"],
            Handle::Projectiles(_) => &["ThrongProjectiles"],
            Handle::Site(_) => &["ThrongSite"],
            Handle::Target(_) => &["ThrongTarget"],
            Handle::Tower(_) => &["ThrongTower"],
            Handle::Fixture(_) => &["ThrongObstacle", "ThrongLink", "ThrongZone", "ThrongPlatform"],
            _ => &[],
        };
        if !classes.iter().any(|class| self.live_as(node, class).is_some()) {
            return false;
        }
        let registry = &mut self.registry;
        match handle {
            Handle::Group(id) => registry.groups.push((node, id)),
            Handle::Projectiles(id) => registry.projectiles.push((node, id)),
            Handle::Site(id) => {
                registry.sites.insert(id, node);
            }
            Handle::Target(id) => {
                registry.targets.push((node, id));
                if let Ok(source) = self.sim.target_source(id) {
                    registry.sources.insert(source, node);
                }
            }
            Handle::Tower(id) => {
                registry.towers.insert(node, id);
                registry.sources.insert(id.0, node);
            }
            Handle::Fixture(key) => {
                registry.fixtures.insert(node, key);
                registry.next_fixture_key = registry.next_fixture_key.max(key + 1);
                if let Some((_, true)) = self.sim.fixture(key) {
                    registry.breakable.insert(key, node);
                }
            }
            _ => return false,
        }
        true
    }

    /// Ties every node to what its key names now, and returns them all, in an order that does not depend on the process.
    pub(super) fn match_nodes(&mut self) -> Vec<InstanceId> {
        let classes = self.classes;
        let registry = &mut self.registry;
        let mut site_nodes: BTreeSet<InstanceId> = std::mem::take(&mut registry.waiting_sites);
        site_nodes.extend(std::mem::take(&mut registry.sites).into_values());
        let mut sites = Vec::from_iter(site_nodes.into_iter().filter_map(|node| Some((classes.site_key(node)?, node))));
        sites.sort_by(|a, b| a.0.cmp(&b.0));
        registry.groups.clear();
        registry.targets.clear();
        registry.fixtures.clear();
        registry.breakable.clear();
        registry.projectiles.clear();
        registry.towers.clear();
        registry.sources.clear();
        registry.next_fixture_key = self.sim.next_fixture_key();
        self.keys.added.clear();
        for (key, node) in self.keys.nodes.clone() {
            if !self.sim.keyed(&key).is_some_and(|handle| self.attach(node, handle))
                && !self.keys.disabled.contains(&node)
                && !self.spawners.has_progress(&key)
            {
                self.keys.added.push(key);
            }
        }
        for (key, node) in &sites {
            if let Some(id) = self.sim.site_with_key(key).or(self.keyed_site(*node)) {
                self.registry.sites.insert(id, *node);
                classes.set_site_id(*node, id);
            } else if self.follows() && live::<Node>(Some(*node)).is_some_and(|node| node.is_inside_tree()) {
                self.registry.waiting_sites.insert(*node);
            }
        }
        self.keys.nodes.values().copied().chain(sites.iter().map(|site| site.1)).collect()
    }
}
