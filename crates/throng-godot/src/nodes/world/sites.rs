//! Sites and pipes.

use throng::glam::{Affine3A, Vec3};
use throng::{AgentId, Command, Outcome, Pipe, PipeId, SiteId, SiteSettings};

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Adds a site of [param kind] at each position, with no nodes, and returns their ids; or 0 for each if it refuses.
    /// [param options] sets the properties of [ThrongSiteND] by name, and [code]loaded[/code] and
    /// [code]rotation[/code]. A world holds up to 4,194,304. With a footprint it edits the level, and blocks while it
    /// does.
    #[func]
    fn add_sites(
        &mut self,
        kind: GString,
        positions: PackedVectorNArray,
        #[opt(default = Options::default())] options: Options,
    ) -> PackedInt64Array {
        let settings = self.space.read_site(SiteSettings::of_kind(&kind.to_string()), &options.0).map(Box::new);
        let added = settings
            .and_then(|settings| self.apply(Command::AddSites { settings, positions: self.space.points(&positions) }));
        match report(&self.base(), "add_sites", added) {
            Some(Outcome::Sites(ids)) => from_sites(&ids),
            _ => vec![0; positions.len()].into(),
        }
    }

    /// Changes the [param options] of sites, as in [method add_sites]. They keep their stocks and progress.
    /// [code]{"loaded": false}[/code] streams them out. The id of a removed site is ignored, here and elsewhere.
    #[func]
    fn configure_sites(&mut self, sites: PackedInt64Array, options: VarDictionary) {
        let present = sites.as_slice().iter().filter_map(|&id| Some((to_site(id), self.sim.site(to_site(id))?)));
        let changes = present.map(|(id, site)| {
            Ok((id, site.position(), Some(self.space.read_site(site.settings().clone(), &options)?)))
        });
        let changed = changes.collect::<Result<_, String>>().and_then(|changes| self.apply(Command::SetSites(changes)));
        report(&self.base(), "configure_sites", changed);
    }

    /// Puts each site at its own position. Those who use it follow.
    #[func]
    fn move_sites(&mut self, sites: PackedInt64Array, positions: PackedVectorNArray) {
        let moves = sites
            .as_slice()
            .iter()
            .zip(self.space.points(&positions))
            .map(|(&id, position)| (to_site(id), position, None));
        let moved = match sites.len() == positions.len() {
            true => self.apply(Command::SetSites(moves.collect())),
            false => Err(throng::Error::Unequal { ids: sites.len(), positions: positions.len() }.to_string()),
        };
        report(&self.base(), "move_sites", moved);
    }

    /// Removes sites, with their stocks, claims and pipes.
    #[func]
    fn remove_sites(&mut self, sites: PackedInt64Array) {
        self.send("remove_sites", Command::RemoveSites(sites.as_slice().iter().copied().map(to_site).collect()));
    }

    /// The sites of [param kind], or all, in the order that they were added.
    #[func]
    fn get_sites(&self, #[opt(default = "")] kind: GString) -> PackedInt64Array {
        from_sites(&self.sim.sites(&kind.to_string()))
    }

    /// The site with this [member ThrongSiteND.key], loaded or not; or 0.
    #[func]
    fn get_site_by_key(&self, key: GString) -> i64 {
        self.sim.site_with_key(&key.to_string()).unwrap_or_default().0 as i64
    }

    /// Where each site is. A removed one reads as NaN.
    #[func(gd_self)]
    fn get_site_positions(this: Gd<Self>, sites: PackedInt64Array) -> PackedVectorNArray {
        Self::follow_carriers(&this);
        let world = this.bind();
        let position = |&id: &i64| {
            world.sim.site(to_site(id)).map_or(SpaceND::NOWHERE, |site| world.space.vector(site.position()))
        };
        packed(sites.as_slice().iter().map(position))
    }

    /// A site's options, with its [code]stocks[/code] as they are now, its [code]position[/code], its
    /// [code]progress[/code] in hours, the [code]failure[/code] that stops its work, its [code]node[/code] if it has
    /// one, and the [code]holders[/code] of its claims, where 0 is a script's own. Empty if it was removed.
    #[func]
    fn get_site_info(&self, site: i64) -> VarDictionary {
        let Some(view) = self.sim.site(to_site(site)) else { return VarDictionary::new() };
        let mut info = self.space.describe_site(view.settings());
        info.set("stocks", &from_pairs(view.stocks()));
        info.set("position", self.space.vector(view.position()));
        info.set("progress", view.progress());
        info.set("failure", view.obstacle().map_or(Self::FAILURE_NONE, |failure| failure as i32));
        info.set("node", &live::<Node>(self.roster.sites.get(&to_site(site)).copied()).to_variant());
        info.set("holders", &from_ids(view.holders()));
        info
    }

    /// The best site of [param kind] that is loaded, enabled and not fully claimed, or 0. With a [param good] it must
    /// have some to spare, and with an [param agent] that agent must be able to reach it.
    ///
    /// The best has the lowest [code]d + risk_weight * risk + comfort_weight * max(0, d - comfort_distance) -
    /// priority_weight * priority[/code], where d is the straight distance in {metres|units of [member pixels_per_unit]}.
    /// Of equals it is the first that was added. Agents choose in the same way.
    #[func(gd_self)]
    fn find_site(
        this: Gd<Self>,
        kind: GString,
        position: VectorN,
        #[opt(default = "")] good: GString,
        #[opt(default = 0)] agent: i64,
    ) -> i64 {
        Self::follow_carriers(&this);
        let (world, agent) = (this.bind(), Some(to_id(agent)).filter(|&agent| agent != AgentId::NONE));
        let found = world.sim.find_site(&kind.to_string(), world.space.point(position), &good.to_string(), agent);
        world.answer("find_site", found).site.unwrap_or_default().0 as i64
    }

    /// Claims a site, and returns whether it had room. A claim for an [param agent] ends when that dies or is given
    /// another; one for nobody lasts until [method release_site].
    #[func]
    fn claim_site(&mut self, site: i64, #[opt(default = 0)] agent: i64) -> bool {
        self.send("claim_site", Command::Claim(to_site(site), to_id(agent))) == Some(Outcome::Claimed(true))
    }

    /// Ends a claim of [method claim_site].
    #[func]
    fn release_site(&mut self, site: i64, #[opt(default = 0)] agent: i64) {
        self.send("release_site", Command::Unclaim(to_site(site), to_id(agent)));
    }

    /// How much of [param good] each site holds.
    #[func]
    fn get_stocks(&self, sites: PackedInt64Array, good: GString) -> PackedFloat64Array {
        let good = good.to_string();
        packed(sites.as_slice().iter().map(|&id| self.sim.site(to_site(id)).map_or(0.0, |site| site.stock(&good))))
    }

    /// Adds as much of [param amount] as there is room for, and returns that. Amounts count to a millionth.
    #[func]
    fn add_stock(&mut self, site: i64, good: GString, amount: f64) -> f64 {
        self.change_stock("add_stock", site, &good, amount, 1.0)
    }

    /// Takes as much of [param amount] as there is, and returns that.
    #[func]
    fn take_stock(&mut self, site: i64, good: GString, amount: f64) -> f64 {
        self.change_stock("take_stock", site, &good, amount, -1.0)
    }

    /// The hours of work that each site has had towards its next completion.
    #[func]
    fn get_progress(&self, sites: PackedInt64Array) -> PackedFloat64Array {
        packed(sites.as_slice().iter().map(|&id| self.sim.site(to_site(id)).map_or(0.0, |site| site.progress())))
    }

    /// Sets those hours, and starts work that was finished again.
    #[func]
    fn set_progress(&mut self, site: i64, hours: f64) {
        self.send("set_progress", Command::SetProgress(to_site(site), hours));
    }

    /// Joins two sites by a pipe that carries up to [param rate] of [param good] in an hour, and returns its id, or 0.
    /// The two amounts level out, or with a [param pump] the first site fills the second.
    #[func]
    fn add_pipe(&mut self, from: i64, to: i64, good: GString, rate: f64, #[opt(default = false)] pump: bool) -> i64 {
        match self.send(
            "add_pipe",
            Command::AddPipe(Pipe { ends: [from, to].map(to_site), good: good.to_string(), rate, pump }),
        ) {
            Some(Outcome::Pipe(id)) => id.0 as i64,
            _ => 0,
        }
    }

    /// Removes a pipe.
    #[func]
    fn remove_pipe(&mut self, pipe: i64) {
        self.send("remove_pipe", Command::RemovePipe(PipeId(pipe as u64)));
    }
}

#[twins]
impl ThrongWorldND {
    fn change_stock(&mut self, call: &str, site: i64, good: &GString, amount: f64, sign: f64) -> f64 {
        let changed = match amount < 0.0 {
            true => Err(format!("the amount is {amount}; use a number from 0 on")),
            false => {
                self.apply(Command::AddStock { site: to_site(site), good: good.to_string(), amount: amount * sign })
            }
        };
        if let Some(Outcome::Amount(change)) = report(&self.base(), call, changed) { change.abs() } else { 0.0 }
    }

    /// The settings of the site `id`, if it is `node`'s.
    pub(crate) fn settings_of(&self, node: InstanceId, id: SiteId) -> Option<SiteSettings> {
        self.sim.site(id).filter(|_| self.roster.sites.get(&id) == Some(&node)).map(|site| site.settings().clone())
    }

    /// Adds or changes the site of `node`, and returns its id.
    pub(crate) fn admit_site(
        &mut self,
        node: InstanceId,
        id: Option<SiteId>,
        settings: SiteSettings,
        position: Vec3,
    ) -> Result<SiteId, String> {
        let is_own = |world: &Self, id: &SiteId| world.roster.sites.get(id) == Some(&node);
        let is_new = id.is_none_or(|id| !is_own(self, &id)) && (!settings.key.is_empty() || self.enrol(node));
        let id = self.keyed_site(node).filter(|id| is_own(self, id)).or(id);
        if self.follows() {
            let found = id.filter(|_| !is_new).or(self.sim.site_with_key(&settings.key));
            self.roster.homeless.extend(found.is_none().then_some(node));
            return Ok(found.inspect(|&id| _ = self.roster.sites.insert(id, node)).unwrap_or(SiteId::NONE));
        }
        if let Some(id) = id {
            let owner = self.roster.sites.get(&id);
            if owner == Some(&node) {
                return self.apply(Command::SetSites(vec![(id, position, Some(settings))])).map(|_| id);
            }
            // Another node has taken the site over by its key. This one has a site again once the key is free.
            if !settings.loaded || (owner.is_some() && self.sim.site_with_key(&settings.key) == Some(id)) {
                return Ok(id);
            }
        }
        let is_keyless = settings.key.is_empty();
        let Outcome::Sites(ids) =
            self.apply(Command::AddSites { settings: Box::new(settings), positions: vec![position] })?
        else {
            unreachable!()
        };
        self.roster.sites.insert(ids[0], node);
        if is_keyless {
            self.name(node, throng::Handle::Site(ids[0]));
        }
        Ok(ids[0])
    }

    /// The node of a site is gone. With a key the site is only unloaded.
    pub(crate) fn retire_site(&mut self, node: InstanceId, id: SiteId) {
        if self.roster.sites.get(&id) == Some(&node) {
            self.roster.sites.remove(&id);
            if self.follows() {
                return;
            }
            let kept = self.sim.site(id).filter(|site| !site.settings().key.is_empty());
            let unloaded =
                kept.map(|site| (id, site.position(), Some(SiteSettings { loaded: false, ..site.settings().clone() })));
            self.send(
                "removing a node",
                unloaded.map_or(Command::RemoveSites(vec![id]), |site| Command::SetSites(vec![site])),
            );
        }
    }

    /// Notes that the site `node` has another parent, or none.
    pub(crate) fn carry(&mut self, node: InstanceId, old: Option<InstanceId>, new: Option<InstanceId>) {
        let carriers = &mut self.roster.carriers;
        if let Some(old) = old.filter(|&old| {
            Some(old) != new && carriers.get_mut(&old).is_some_and(|own| own.1.remove(&node) && own.1.is_empty())
        }) {
            carriers.remove(&old);
        }
        if let Some(parent) = live::<NodeND>(new) {
            let placed = || (self.space.affine(SpaceND::global_transform(&parent)), Default::default());
            carriers.entry(parent.instance_id()).or_insert_with(placed).1.insert(node);
        }
    }

    /// Moves the sites whose nodes' parents have moved in this frame.
    pub(super) fn follow_carriers(this: &Gd<Self>) {
        let (mut this, mut moved) = (this.clone(), Vec::new());
        let mut world = this.bind_mut();
        let space = world.space;
        for (&parent, (was, sites)) in &mut world.roster.carriers {
            let now = live::<NodeND>(Some(parent))
                .map_or(Affine3A::IDENTITY, |parent| space.affine(SpaceND::global_transform(&parent)));
            moved.extend(sites.iter().filter(|_| now != *was));
            *was = now;
        }
        drop(world);
        member::rally(moved);
    }
}
