//! Sites and pipes.

use throng::{Command, Outcome, PipeId};

use crate::driver;
use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Adds a site of [param kind] at each position, without creating nodes. Returns the sites' ids, which are all 0 if
    /// the call is refused. A world holds up to 4,194,304 sites.
    ///
    /// [param options] sets the properties of [ThrongSiteND] by name, and also takes [code]loaded[/code] and
    /// [code]rotation[/code]. With a footprint, the call edits the level, and blocks until that is done.
    #[func]
    fn add_sites(
        &mut self,
        kind: GString,
        positions: PackedVectorNArray,
        #[opt(default = Options::default())] options: Options,
    ) -> PackedInt64Array {
        self.driver.add_sites(&kind, self.space().points(&positions), &options.0)
    }

    /// Changes the [param options] of existing sites, which are named as in [method add_sites]. The sites keep their
    /// stocks and work progress. [code]{"loaded": false}[/code] streams sites out. This and every other method ignores
    /// the id of a removed site.
    #[func]
    fn configure_sites(&mut self, sites: PackedInt64Array, options: VarDictionary) {
        self.driver.configure_sites(sites, options);
    }

    /// Moves each site to its own entry in [param positions]. Agents that are using a site follow it.
    #[func]
    fn move_sites(&mut self, sites: PackedInt64Array, positions: PackedVectorNArray) {
        self.driver.move_sites(&sites, self.space().points(&positions));
    }

    /// Removes sites, along with their claims and pipes. [signal stocks_removed] reports the goods that they held.
    #[func]
    fn remove_sites(&mut self, sites: PackedInt64Array) {
        self.driver.send("remove_sites", Command::RemoveSites(sites.as_slice().iter().copied().map(to_site).collect()));
    }

    /// The ids of the sites of [param kind], in the order that they were added. If [param kind] is empty, the ids of
    /// all sites.
    #[func]
    fn get_sites(&mut self, #[opt(default = "")] kind: GString) -> PackedInt64Array {
        from_sites(&self.driver.sim().sites(&kind.to_string()))
    }

    /// The id of the site with this [member ThrongSiteND.key], or 0 if there is none. Unloaded sites are found too.
    #[func]
    fn get_site_by_key(&mut self, key: GString) -> i64 {
        self.driver.sim().site_with_key(&key.to_string()).unwrap_or_default().0 as i64
    }

    /// The global position of each site. A removed site reads as NaN.
    #[func(gd_self)]
    fn get_site_positions(mut this: Gd<Self>, sites: PackedInt64Array) -> PackedVectorNArray {
        driver::follow_site_parents(&mut Self::handle(this.clone()));
        let world = this.bind_mut();
        let space = world.space();
        let position = |&id: &i64| {
            world.driver.sim().site(to_site(id)).map_or(SpaceND::NOWHERE, |site| space.vector(site.position()))
        };
        packed(sites.as_slice().iter().map(position))
    }

    /// Returns a dictionary that describes one site. It is empty if the site was removed.
    ///
    /// The dictionary has the options of [method add_sites], with the present [code]stocks[/code]. It also has the
    /// site's [code]position[/code], its [code]node[/code] if it has one, its work [code]progress[/code] in hours, and
    /// the [code]failure[/code] that stops its work. [code]holders[/code] lists the agents that have claimed the site,
    /// where 0 is a script's own claim. [code]queue[/code] lists the waiting agents, with the next to be served first.
    #[func]
    fn get_site_info(&mut self, site: i64) -> VarDictionary {
        self.driver.get_site_info(site)
    }

    /// The id of the best site of [param kind] that is loaded, enabled and not fully claimed, or 0 if there is none. If
    /// [param good] is given, the site must have some of it to spare. If [param agent] is given, that agent must be
    /// able to reach the site.
    ///
    /// The best site has the lowest score:
    ///
    /// [code]d + risk_weight * risk + comfort_weight * max(0, d - comfort_distance) - priority_weight * priority[/code]
    ///
    /// [code]d[/code] is the straight distance from [param position], in {metres|units of [member pixels_per_unit]}.
    /// With [member sites_by_route], it is the length of the route. On a tie, the site that was added first wins.
    /// Agents choose their sites in the same way.
    #[func(gd_self)]
    fn find_site(
        mut this: Gd<Self>,
        kind: GString,
        position: VectorN,
        #[opt(default = "")] good: GString,
        #[opt(default = 0)] agent: i64,
    ) -> i64 {
        let position = this.bind_mut().space().point(position);
        driver::find_site(Self::handle(this), &kind, position, &good, agent)
    }

    /// Reserves one place of a site's [member ThrongSiteND.capacity], and returns whether there was room. A claim for
    /// an [param agent] ends when that agent dies or is given another claim. A claim with no agent lasts until
    /// [method release_site].
    #[func]
    fn claim_site(&mut self, site: i64, #[opt(default = 0)] agent: i64) -> bool {
        self.driver.send("claim_site", Command::Claim(to_site(site), to_id(agent))) == Some(Outcome::Claimed(true))
    }

    /// Ends a claim that [method claim_site] made.
    #[func]
    fn release_site(&mut self, site: i64, #[opt(default = 0)] agent: i64) {
        self.driver.send("release_site", Command::Unclaim(to_site(site), to_id(agent)));
    }

    /// How much of [param good] each site holds.
    #[func]
    fn get_stocks(&mut self, sites: PackedInt64Array, good: GString) -> PackedFloat64Array {
        self.driver.get_stocks(sites, good)
    }

    /// Adds up to [param amount] of [param good] to a site, as far as there is room. Returns the amount that was added.
    /// Amounts are exact to a millionth.
    #[func]
    fn add_stock(&mut self, site: i64, good: GString, amount: f64) -> f64 {
        self.driver.add_stock(site, good, amount)
    }

    /// Takes up to [param amount] of [param good] from a site, as far as the stock lasts. Returns the amount that was
    /// taken.
    #[func]
    fn take_stock(&mut self, site: i64, good: GString, amount: f64) -> f64 {
        self.driver.take_stock(site, good, amount)
    }

    /// The hours of work that each site has had towards its next completion.
    #[func]
    fn get_progress(&mut self, sites: PackedInt64Array) -> PackedFloat64Array {
        self.driver.get_progress(sites)
    }

    /// Sets the hours of work that a site has had towards its next completion. This also restarts work that had
    /// finished and does not repeat.
    #[func]
    fn set_progress(&mut self, site: i64, hours: f64) {
        self.driver.send("set_progress", Command::SetProgress(to_site(site), hours));
    }

    /// Joins two sites by a pipe that carries up to [param rate] of [param good] per hour of the game's clock. The good
    /// flows until both sites hold the same amount. With [param pump], it flows from the site [param from] into the
    /// site [param to] instead. Returns the pipe's id, or 0 after an error.
    #[func]
    fn add_pipe(&mut self, from: i64, to: i64, good: GString, rate: f64, #[opt(default = false)] pump: bool) -> i64 {
        self.driver.add_pipe(from, to, good, rate, pump)
    }

    /// Removes a pipe that [method add_pipe] made.
    #[func]
    fn remove_pipe(&mut self, pipe: i64) {
        self.driver.send("remove_pipe", Command::RemovePipe(PipeId(pipe as u64)));
    }
}
