//! Sites and pipes.

use throng::{Command, Outcome, PipeId};

use crate::driver;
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
        self.driver.add_sites(&kind, self.space().points(&positions), &options.0)
    }

    /// Changes the [param options] of sites, as in [method add_sites]. They keep their stocks and progress.
    /// [code]{"loaded": false}[/code] streams them out. The id of a removed site is ignored, here and elsewhere.
    #[func]
    fn configure_sites(&mut self, sites: PackedInt64Array, options: VarDictionary) {
        self.driver.configure_sites(sites, options);
    }

    /// Puts each site at its own position. Those who use it follow.
    #[func]
    fn move_sites(&mut self, sites: PackedInt64Array, positions: PackedVectorNArray) {
        self.driver.move_sites(&sites, self.space().points(&positions));
    }

    /// Removes sites, with their claims and pipes. What they held comes in [signal stocks_removed].
    #[func]
    fn remove_sites(&mut self, sites: PackedInt64Array) {
        self.driver.send("remove_sites", Command::RemoveSites(sites.as_slice().iter().copied().map(to_site).collect()));
    }

    /// The sites of [param kind], or all, in the order that they were added.
    #[func]
    fn get_sites(&mut self, #[opt(default = "")] kind: GString) -> PackedInt64Array {
        from_sites(&self.driver.sim().sites(&kind.to_string()))
    }

    /// The site with this [member ThrongSiteND.key], loaded or not; or 0.
    #[func]
    fn get_site_by_key(&mut self, key: GString) -> i64 {
        self.driver.sim().site_with_key(&key.to_string()).unwrap_or_default().0 as i64
    }

    /// Where each site is. A removed one reads as NaN.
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

    /// A site's options, with its [code]stocks[/code] as they are now, its [code]position[/code], its
    /// [code]progress[/code] in hours, the [code]failure[/code] that stops its work, its [code]node[/code] if it has
    /// one, the [code]holders[/code] of its claims, where 0 is a script's own, and the agents in its [code]queue[/code],
    /// the next to be served first. Empty if it was removed.
    #[func]
    fn get_site_info(&mut self, site: i64) -> VarDictionary {
        self.driver.get_site_info(site)
    }

    /// The best site of [param kind] that is loaded, enabled and not fully claimed, or 0. With a [param good] it must
    /// have some to spare, and with an [param agent] that agent must be able to reach it.
    ///
    /// The best has the lowest [code]d + risk_weight * risk + comfort_weight * max(0, d - comfort_distance) -
    /// priority_weight * priority[/code], where d is the straight distance in {metres|units of [member pixels_per_unit]},
    /// or with [member sites_by_route] the length of the way.
    /// Of equals it is the first that was added. Agents choose in the same way.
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

    /// Claims a site, and returns whether it had room. A claim for an [param agent] ends when that dies or is given
    /// another; one for nobody lasts until [method release_site].
    #[func]
    fn claim_site(&mut self, site: i64, #[opt(default = 0)] agent: i64) -> bool {
        self.driver.send("claim_site", Command::Claim(to_site(site), to_id(agent))) == Some(Outcome::Claimed(true))
    }

    /// Ends a claim of [method claim_site].
    #[func]
    fn release_site(&mut self, site: i64, #[opt(default = 0)] agent: i64) {
        self.driver.send("release_site", Command::Unclaim(to_site(site), to_id(agent)));
    }

    /// How much of [param good] each site holds.
    #[func]
    fn get_stocks(&mut self, sites: PackedInt64Array, good: GString) -> PackedFloat64Array {
        self.driver.get_stocks(sites, good)
    }

    /// Adds as much of [param amount] as there is room for, and returns that. Amounts count to a millionth.
    #[func]
    fn add_stock(&mut self, site: i64, good: GString, amount: f64) -> f64 {
        self.driver.add_stock(site, good, amount)
    }

    /// Takes as much of [param amount] as there is, and returns that.
    #[func]
    fn take_stock(&mut self, site: i64, good: GString, amount: f64) -> f64 {
        self.driver.take_stock(site, good, amount)
    }

    /// The hours of work that each site has had towards its next completion.
    #[func]
    fn get_progress(&mut self, sites: PackedInt64Array) -> PackedFloat64Array {
        self.driver.get_progress(sites)
    }

    /// Sets those hours, and starts work that was finished again.
    #[func]
    fn set_progress(&mut self, site: i64, hours: f64) {
        self.driver.send("set_progress", Command::SetProgress(to_site(site), hours));
    }

    /// Joins two sites by a pipe that carries up to [param rate] of [param good] in an hour, and returns its id, or 0.
    /// The two amounts level out, or with a [param pump] the first site fills the second.
    #[func]
    fn add_pipe(&mut self, from: i64, to: i64, good: GString, rate: f64, #[opt(default = false)] pump: bool) -> i64 {
        self.driver.add_pipe(from, to, good, rate, pump)
    }

    /// Removes a pipe.
    #[func]
    fn remove_pipe(&mut self, pipe: i64) {
        self.driver.send("remove_pipe", Command::RemovePipe(PipeId(pipe as u64)));
    }
}
