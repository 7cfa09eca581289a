//! The keys by which nodes find their part of a simulation that has been loaded.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use throng::{Command, Edit, Handle, SiteId};

use crate::nodes::prelude::*;
#[twins]
use crate::nodes::site::ThrongSiteND;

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
}

impl Keys {
    /// A node's name, or else its class and its place in the order of joining.
    fn give(&mut self, node: &Gd<Node>) -> String {
        let key = self.of_node.get(&node.instance_id()).cloned().unwrap_or_else(|| self.free_key(node));
        self.nodes.insert(key.clone(), node.instance_id());
        self.of_node.insert(node.instance_id(), key.clone());
        key
    }

    fn free_key(&mut self, node: &Gd<Node>) -> String {
        let (name, class) = (node.get_name().to_string(), node.get_class().to_string());
        let is_named = !name.is_empty() && !name.starts_with('@');
        let owner = class.starts_with("ThrongTarget").then(|| node.get_multiplayer_authority());
        self.owners.extend(owner.map(|owner| (node.instance_id(), owner)));
        let suffix = owner.filter(|&owner| owner != 1).map(|owner| format!("@{owner}")).unwrap_or_default();
        let stem = if is_named { name } else { class } + &suffix;
        if is_named && !self.nodes.contains_key(&stem) {
            return stem;
        }
        // Named nodes and players come and go in another order in each process, so their numbers are used again.
        let mut next = self.next.get(&stem).copied().unwrap_or(1 + u64::from(is_named))..;
        let number = next.find(|number| !self.nodes.contains_key(&format!("{stem}#{number}"))).unwrap_or_default();
        self.reused.extend((is_named || owner.is_some()).then(|| (node.instance_id(), (stem.clone(), number))));
        self.next.insert(stem.clone(), number + 1);
        format!("{stem}#{number}")
    }

    fn take(&mut self, node: InstanceId) -> Option<String> {
        self.owners.remove(&node);
        if let Some((stem, number)) = self.reused.remove(&node) {
            self.next.entry(stem).and_modify(|next| *next = number.min(*next));
        }
        self.of_node.remove(&node).inspect(|key| _ = self.nodes.remove(key))
    }
}

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// The key by which saves know a group, target, tower or other member: its name when it joined, with "#2" and so on
    /// after it if that was taken. With no name it is its class and its place in the order of joining. A target that
    /// belongs to a peer has "@" and that peer's number after its name or class. Empty if the node is no member,
    /// or is a site with a [member ThrongSiteND.key] of its own.
    #[func]
    fn get_key(&self, node: Option<Gd<Node>>) -> GString {
        node.and_then(|node| self.keys.of_node.get(&node.instance_id_unchecked()))
            .map(GString::from)
            .unwrap_or_default()
    }

    /// Removes what a save held for nodes that are not here. Until then it stays, for a node that joins with its key.
    #[func]
    fn discard_unmatched(&mut self) {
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
}

#[twins]
impl ThrongWorldND {
    /// What the simulation has a key for, and no node.
    pub(super) fn unmatched(&self) -> Vec<(String, Handle)> {
        let strays = self.sim.keys().filter(|(key, _)| !self.keys.nodes.contains_key(*key));
        strays.map(|(key, handle)| (key.to_owned(), handle)).collect()
    }

    /// Gives `node` its key, and what the simulation has under that. Returns whether it is yet to be added there.
    pub(super) fn enrol(&mut self, node: InstanceId) -> bool {
        let handle = live::<Node>(Some(node)).and_then(|node| self.sim.keyed(&self.keys.give(&node)));
        !handle.is_some_and(|handle| self.attach(node, handle)) && !self.follows()
    }

    /// `node` has been added to the simulation as `handle`.
    pub(super) fn name(&mut self, node: InstanceId, handle: Handle) {
        self.attach(node, handle);
        if let Some(key) = self.keys.of_node.get(&node).cloned() {
            self.send("naming a node", Command::SetKey(key, Some(handle)));
        }
    }

    pub(super) fn unname(&mut self, node: InstanceId) {
        if let Some(key) = self.keys.take(node) {
            self.send("removing a node", Command::SetKey(key, None));
        }
    }

    /// Gives a new key to each target that has a new owner.
    pub(super) fn follow_owners(&mut self) {
        let targets = self.keys.owners.iter().filter_map(|(&node, &owner)| Some((live::<Node>(Some(node))?, owner)));
        let moved = Vec::from_iter(targets.filter(|(node, owner)| node.get_multiplayer_authority() != *owner));
        for (node, _) in &moved {
            let id = self.target_id(node.instance_id());
            self.unname(node.instance_id());
            let key = self.keys.give(node);
            id.into_iter()
                .for_each(|id| _ = self.send("naming a node", Command::SetKey(key.clone(), Some(Handle::Target(id)))));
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
        let is = |class: &str| live::<Node>(Some(node)).is_some_and(|node| node.is_class(class));
        let (roster, arsenal) = (&mut self.roster, &mut self.arsenal);
        match handle {
            Handle::Group(id) if is("ThrongGroupND") => roster.groups.push((node, id)),
            Handle::Projectiles(id) if is("ThrongProjectilesND") => arsenal.pools.push((node, id)),
            Handle::Site(id) if is("ThrongSiteND") => _ = roster.sites.insert(id, node),
            Handle::Target(id) if is("ThrongTargetND") => {
                roster.targets.push((node, id));
                arsenal.sources.extend(self.sim.target_source(id).map(|source| (source, node)));
            }
            Handle::Tower(id) if is("ThrongTowerND") => {
                arsenal.towers.insert(node, id);
                arsenal.sources.insert(id.0, node);
            }
            Handle::Fixture(key) if ["ThrongObstacleND", "ThrongLinkND", "ThrongZoneND"].into_iter().any(is) => {
                roster.fixtures.insert(node, key);
                roster.keys = roster.keys.max(key + 1);
                roster.breakable.extend(self.sim.fixture(key).filter(|it| it.1).map(|_| (key, node)));
            }
            _ => return false,
        }
        true
    }

    /// Ties every node to what its key names now, and returns them all, in an order that does not depend on the process.
    pub(super) fn match_nodes(&mut self) -> Vec<InstanceId> {
        let (roster, arsenal) = (&mut self.roster, &mut self.arsenal);
        let sites =
            std::mem::take(&mut roster.homeless).into_iter().chain(std::mem::take(&mut roster.sites).into_values());
        let sites = BTreeSet::from_iter(sites).into_iter().filter_map(|node| live::<ThrongSiteND>(Some(node)));
        let mut sites = Vec::from_iter(sites.map(|node| (node.bind().key.to_string(), node.clone())));
        sites.sort_by(|a, b| a.0.cmp(&b.0));
        (roster.groups, roster.targets, roster.fixtures, roster.breakable) = Default::default();
        (arsenal.pools, arsenal.towers, arsenal.sources, self.keys.added) = Default::default();
        roster.keys = self.sim.next_fixture_key();
        for (key, node) in self.keys.nodes.clone() {
            if !self.sim.keyed(&key).is_some_and(|handle| self.attach(node, handle)) {
                self.keys.added.push(key);
            }
        }
        for (key, node) in &mut sites {
            let id = self.sim.site_with_key(key).or(self.keyed_site(node.instance_id()));
            self.roster.sites.extend(id.map(|id| (id, node.instance_id())));
            id.into_iter().for_each(|id| node.bind_mut().take_site(id));
            let is_homeless = id.is_none() && self.follows() && node.is_inside_tree();
            self.roster.homeless.extend(is_homeless.then(|| node.instance_id()));
        }
        self.keys.nodes.values().copied().chain(sites.iter().map(|site| site.1.instance_id())).collect()
    }
}
