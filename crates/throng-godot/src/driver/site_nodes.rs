//! Sites that are nodes: adding and moving them, and unloading them when they leave the tree.

use std::collections::BTreeSet;

use throng::glam::{Affine3A, Vec3};
use throng::{Command, Handle, Outcome, SiteId, SiteSettings};

use super::site_options::{OPTIONS, read_site};
use super::{Classes, Driver, WorldHandle, rejoin};
use crate::prelude::*;

/// The parent of site nodes. The engine tells a node that its parent has moved only at the end of the frame, so a query
/// looks at these first.
pub(super) struct SiteParent {
    /// Where it last was.
    placement: Affine3A,
    sites: BTreeSet<InstanceId>,
}

/// A site node's tie to its site.
pub struct SiteLink {
    classes: &'static dyn Classes,
    site: Option<LinkedSite>,
}

#[derive(Clone, Copy)]
struct LinkedSite {
    world: InstanceId,
    id: SiteId,
    /// The node's parent when it was last updated.
    parent: Option<InstanceId>,
}

/// A site node at one moment.
pub struct SiteUpdate<'a> {
    pub node: Gd<Node>,
    /// The world that it belongs to now.
    pub world: Option<WorldHandle>,
    pub space: Space,
    pub position: Vec3,
    pub rotation: f32,
    /// Its properties, in the order of `OPTIONS`.
    pub values: &'a [Variant],
    /// The property that has changed.
    pub changed: &'a str,
    /// False if it is about to leave the tree.
    pub stays: bool,
}

impl SiteLink {
    pub fn new(classes: &'static dyn Classes) -> Self {
        Self { classes, site: None }
    }

    pub fn id(&self) -> Option<SiteId> {
        self.site.map(|site| site.id)
    }

    /// Its world has been loaded, and there its site is `id`.
    pub fn set_id(&mut self, id: SiteId) {
        if let Some(site) = &mut self.site {
            site.id = id;
        }
    }

    /// Brings its site's place up to date, and the property that has changed. What scripts have set by its id stays,
    /// unless the node has been `rescaled`.
    pub fn update(&mut self, update: SiteUpdate, rescaled: &mut bool) -> Result<(), String> {
        let SiteUpdate { node, world, space, position, rotation, values, changed, stays } = update;
        let node_id = node.instance_id();
        if world.as_ref().zip(self.site).is_some_and(|(world, site)| world.instance_id() != site.world) {
            self.withdraw(node_id);
        }
        let home = self.site.and_then(|site| self.classes.world(site.world));
        let loaded = stays && world.as_ref().is_some_and(|world| node.is_inside_tree() || !world.is_inside_tree());
        let mut present = None;
        if let Some(home) = &home
            && let Some(site) = self.site
        {
            present = home.dyn_bind().site_settings(node_id, site.id);
        }
        if present.is_some() && std::mem::take(rescaled) {
            present = None;
        }

        let mut options = VarDictionary::new();
        for (name, value) in OPTIONS.into_iter().zip(values) {
            if present.is_none() || name == changed || (name, changed) == ("slot_facings", "slots") {
                options.set(name, value);
            }
        }
        let settings = SiteSettings { loaded, rotation, ..present.unwrap_or(SiteSettings::of_kind("")) };
        let settings = read_site(space, settings, &options)?;

        // It is added only once it is in use, so that a scene can set its key first.
        let Some(mut world) = home.or(world.filter(|_| loaded)) else { return Ok(()) };
        let parent = node.get_parent().as_ref().map(Gd::instance_id);
        let old_parent = self.site.and_then(|site| site.parent);
        let id = world.dyn_bind_mut().register_site(node_id, self.id(), settings, position)?;
        world.dyn_bind_mut().set_site_parent(node_id, old_parent, parent.filter(|_| loaded));
        self.site = Some(LinkedSite { world: world.instance_id(), id, parent });
        Ok(())
    }

    /// Takes `node` out of the world that has its site.
    pub fn withdraw(&mut self, node: InstanceId) {
        if let Some(site) = self.site.take()
            && let Some(mut world) = self.classes.world(site.world)
        {
            world.dyn_bind_mut().set_site_parent(node, site.parent, None);
            world.dyn_bind_mut().remove_site_node(node, site.id);
        }
    }
}

/// Moves the sites whose nodes' parents have moved in this frame.
pub fn follow_site_parents(world: &mut WorldHandle) {
    if !super::is_foreign(world) {
        let moved = world.dyn_bind_mut().take_moved_sites();
        rejoin(moved);
    }
}

impl Driver {
    fn owns_site(&self, node: InstanceId, id: SiteId) -> bool {
        self.registry.sites.get(&id) == Some(&node)
    }

    /// The settings of the site `id`, if it is `node`'s.
    fn site_settings(&self, node: InstanceId, id: SiteId) -> Option<SiteSettings> {
        self.sim.site(id).filter(|_| self.owns_site(node, id)).map(|site| site.settings().clone())
    }

    /// Adds or changes the site of `node`, and returns its id.
    fn register_site(
        &mut self,
        node: InstanceId,
        id: Option<SiteId>,
        settings: SiteSettings,
        position: Vec3,
    ) -> Result<SiteId, String> {
        let is_keyless = settings.key.is_empty();
        let is_new = id.is_none_or(|id| !self.owns_site(node, id)) && (!is_keyless || self.give_key(node));
        let id = self.keyed_site(node).filter(|&id| self.owns_site(node, id)).or(id);
        if self.follows() {
            let Some(found) = id.filter(|_| !is_new).or(self.sim.site_with_key(&settings.key)) else {
                self.registry.waiting_sites.insert(node);
                return Ok(SiteId::NONE);
            };
            self.registry.sites.insert(found, node);
            return Ok(found);
        }
        if let Some(id) = id {
            if self.owns_site(node, id) {
                // Sending it again would wait for a background tick.
                if self.sim.site(id).is_none_or(|site| site.position() != position || *site.settings() != settings) {
                    self.apply(Command::SetSites(vec![(id, position, Some(settings))]))?;
                }
                return Ok(id);
            }
            // Another node has taken the site over by its key. This one has a site again once the key is free.
            let is_taken = self.registry.sites.contains_key(&id) && self.sim.site_with_key(&settings.key) == Some(id);
            if !settings.loaded || is_taken {
                return Ok(id);
            }
        }
        let command = Command::AddSites { settings: Box::new(settings), positions: vec![position] };
        let Outcome::Sites(ids) = self.apply(command)? else { unreachable!() };
        self.registry.sites.insert(ids[0], node);
        if is_keyless {
            self.bind_key(node, Handle::Site(ids[0]));
        }
        Ok(ids[0])
    }

    /// The node of a site is gone. With a key the site is only unloaded.
    fn remove_site_node(&mut self, node: InstanceId, id: SiteId) {
        if !self.owns_site(node, id) {
            return;
        }
        self.registry.sites.remove(&id);
        if self.follows() {
            return;
        }
        let command = match self.sim.site(id).filter(|site| !site.settings().key.is_empty()) {
            Some(site) => {
                let unloaded = SiteSettings { loaded: false, ..site.settings().clone() };
                Command::SetSites(vec![(id, site.position(), Some(unloaded))])
            }
            None => Command::RemoveSites(vec![id]),
        };
        self.send_removal(command);
    }

    /// Notes that the site `node` has another parent, or none.
    fn set_site_parent(&mut self, node: InstanceId, old: Option<InstanceId>, new: Option<InstanceId>) {
        let parents = &mut self.registry.site_parents;
        if old != new
            && let Some(old) = old
            && let Some(parent) = parents.get_mut(&old)
            && parent.sites.remove(&node)
            && parent.sites.is_empty()
        {
            parents.remove(&old);
        }
        let Some(new) = new else { return };
        if let Some(parent) = parents.get_mut(&new) {
            parent.sites.insert(node);
        } else if let Some(placement) = self.space.placement_of(new) {
            parents.insert(new, SiteParent { placement, sites: BTreeSet::from([node]) });
        }
    }

    /// The site nodes whose parents have moved since the last call.
    fn take_moved_sites(&mut self) -> Vec<InstanceId> {
        let mut moved = Vec::new();
        for (&node, parent) in &mut self.registry.site_parents {
            let placement = self.space.placement_of(node).unwrap_or(Affine3A::IDENTITY);
            if placement != parent.placement {
                moved.extend(parent.sites.iter().copied());
            }
            parent.placement = placement;
        }
        moved
    }
}
