//! Reading behaviours and sites. Nothing here changes the world's future.

use glam::{Vec3, Vec3Swizzles};

use super::{Trip, World};
use crate::agents::Body;
use crate::behavior::{AgentBehavior, Claim, GroupBehavior, Place, Program, Stage, Traced, length_of_way, position};
use crate::error::{Error, check_position};
use crate::event::Failure;
use crate::id::{AgentId, GroupId, SiteId};
use crate::names::Name;
use crate::nav::Ground;
use crate::sites::{Offer, Site, SiteSettings, Wanted, units};
use crate::time::{Date, hours};

/// What an agent is about.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Life<'a> {
    /// The name of its state.
    pub state: &'a str,
    /// The condition that led there, or "start", "script", "score", "job" or "nothing open".
    pub reason: &'a str,
    /// How long it has been there, in hours.
    pub hours: f64,
    /// Whether a script has taken it from its behaviour.
    pub interrupted: bool,
    /// Why its last try at anything came to nothing, until it tries again.
    pub failure: Option<Failure>,
    /// Its job.
    pub job: &'a str,
    /// Its home, or none.
    pub home: SiteId,
    /// Its workplace, or none.
    pub workplace: SiteId,
    /// The site that it is using or going to, or none.
    pub site: SiteId,
    /// The site that it has claimed for its goods, or none.
    pub destination: SiteId,
    /// Whether it is inside its site.
    pub hidden: bool,
    /// What it carries, and how much. Of several goods it is its load, or else the one in its hands.
    pub cargo: (&'a str, f64),
    /// Whom it meets, rescues or is rescued by; or none.
    pub partner: AgentId,
}

/// Which agents to list. What is left empty does not matter.
#[derive(Clone, Copy, Debug, Default)]
pub struct Census<'a> {
    /// The state that they are in.
    pub state: &'a str,
    /// Their job.
    pub job: &'a str,
    /// A need, and the band that it is in.
    pub band: (&'a str, &'a str),
}

/// A site, as it is now.
#[derive(Clone, Copy)]
pub struct SiteView<'a> {
    world: &'a World,
    site: &'a Site,
}

impl<'a> SiteView<'a> {
    /// Where it is.
    pub fn position(self) -> Vec3 {
        self.site.position
    }

    /// Its settings.
    pub fn settings(self) -> &'a SiteSettings {
        &self.site.terms.settings
    }

    /// The holder of each claim, the earliest first. A script's own is [`AgentId::NONE`].
    pub fn holders(self) -> &'a [AgentId] {
        self.site.holders.in_order()
    }

    /// Those who wait in its line, the next to be served first.
    pub fn line(self) -> &'a [AgentId] {
        self.site.line()
    }

    /// How much of `good` it holds.
    pub fn stock(self, good: &str) -> f64 {
        self.world.state.names.find(good).map_or(0.0, |good| units(self.site.amount(good, self.world.state.clock.now)))
    }

    /// Every good that it has held, and how much it holds.
    pub fn stocks(self) -> impl Iterator<Item = (&'a str, f64)> {
        self.site.named_stocks(&self.world.state.names, self.world.state.clock.now)
    }

    /// The hours of work that it has had towards its next completion.
    pub fn progress(self) -> f64 {
        self.site.progress(self.world.state.clock.now)
    }

    /// Why work cannot go on there.
    pub fn obstacle(self) -> Option<Failure> {
        self.world.state.sites.obstacle_to_work(self.site, self.world.state.clock.now)
    }
}

/// What discovery came to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Found {
    /// The best site, if any is available.
    pub site: Option<SiteId>,
    /// How many were scored.
    pub scored: usize,
}

impl World {
    /// What the game's clock shows.
    pub fn date(&self) -> Date {
        self.state.clock.date()
    }

    fn behavior_of(&self, id: AgentId) -> Option<(&AgentBehavior, &GroupBehavior)> {
        let slot = self.state.store.slots.find(id)?;
        self.state.behaviors.of(slot, self.state.store.slots.group(slot))
    }

    /// What `id` is about, if it is alive.
    pub fn life(&self, id: AgentId) -> Option<Life<'_>> {
        let (slot, none) = (self.state.store.slots.find(id)?, AgentBehavior::default());
        let (own, body) =
            (self.state.behaviors.agents.get(slot as usize).unwrap_or(&none), self.state.store.get(slot).0);
        let plain = Life {
            state: if self.state.groups[body.group].chases { "chasing" } else { "idle" },
            reason: "start",
            job: self.state.names.text(own.job),
            home: own.site_at(Place::Home),
            workplace: own.site_at(Place::Workplace),
            site: if own.claims.contains(&own.site) { own.site } else { SiteId::NONE },
            destination: own.claims[Claim::Destination as usize],
            hidden: body.has_mark(Body::HIDDEN),
            cargo: self.goods_of(id).next().unwrap_or_default(),
            partner: self.state.behaviors.extras(slot).partner,
            ..Life::default()
        };
        let Some((own, behavior)) = self.behavior_of(id) else { return Some(plain) };
        Some(Life {
            state: &behavior.state(own).source.name,
            reason: behavior.reason(own.cause),
            hours: hours(self.state.clock.now - own.entered_time),
            interrupted: own.stage == Stage::Interrupted,
            failure: own.cause_of_idleness().or(own.last_failure.filter(|_| own.backed_off != 0)),
            ..plain
        })
    }

    /// Each good that `id` carries, and how much. A load that it hauls comes first, and is listed by itself.
    pub fn goods_of(&self, id: AgentId) -> impl Iterator<Item = (&str, f64)> {
        let goods = self.state.store.slots.find(id).into_iter().flat_map(|slot| self.state.behaviors.goods(slot));
        goods.map(|own| (self.state.names.text(own.good), units(own.amount)))
    }

    /// Why `id` is in its state, and what each other choice scores or why it is passed over. Nothing changes.
    pub fn explain(&mut self, id: AgentId) -> Vec<String> {
        self.state.store.slots.find(id).map(|slot| self.behavior().explain(slot)).unwrap_or_default()
    }

    /// Each need and field of `id`: its name, its value, and for a need the name of its band.
    pub fn values_of(&self, id: AgentId) -> Vec<(&str, f64, Option<&str>)> {
        let Some((own, behavior)) = self.behavior_of(id) else { return Vec::new() };
        let describe = |number: usize| {
            let value = behavior.value(own, number, self.state.clock.now);
            let band = behavior.program.needs.get(number).map(|need| need.bands.iter().rfind(|band| band.1 <= value));
            (behavior.program.values[number].as_str(), value, band.map(|band| band.map_or("", |band| band.0.as_str())))
        };
        (0..behavior.program.values.len()).map(describe).collect()
    }

    /// One need or field of each of `ids`; NaN for an agent that is dead or has none of that name. Some group must.
    pub fn values(&self, ids: &[AgentId], name: &str) -> Result<Vec<f64>, Error> {
        position(
            "need or field",
            name,
            &Vec::from_iter(self.state.behaviors.groups.iter().flatten().flat_map(|behavior| &behavior.program.values)),
        )?;
        let read = |(own, behavior): (_, &GroupBehavior)| {
            Some(behavior.value(
                own,
                behavior.program.values.iter().position(|known| known == name)?,
                self.state.clock.now,
            ))
        };
        Ok(ids.iter().map(|&id| self.behavior_of(id).and_then(read).unwrap_or(f64::NAN)).collect())
    }

    /// The agents of `group` that `census` asks for, ascending. It looks at every agent.
    pub fn census(&self, group: GroupId, census: Census) -> Result<Vec<AgentId>, Error> {
        let (chases, job) = (self.state.groups.get(group)?.chases, self.state.names.find(census.job));
        let plain;
        let behavior = match self.state.behaviors.group(group) {
            Some(behavior) => behavior,
            None => {
                plain = GroupBehavior::new(Program::compile(Default::default(), chases, &mut Default::default())?);
                &plain
            }
        };
        let (program, none) = (&behavior.program, AgentBehavior::default());
        let state = (!census.state.is_empty()).then(|| program.state(census.state)).transpose()?;
        let band = || {
            position("need", census.band.0, &program.values[..program.needs.len()])
                .and_then(|need| Ok((need, program.band(need, census.band.1)?)))
        };
        let band = (census.band != ("", "")).then(band).transpose()?;
        let counts = |&slot: &u32| {
            let own = self.state.behaviors.agents.get(slot as usize).unwrap_or(&none);
            state.is_none_or(|state| own.state == state)
                && (job == Some(Name::NONE) || job == Some(own.job))
                && band.is_none_or(|(need, span)| {
                    // One that was spawned into a snapshot has no needs yet.
                    own.stage != Stage::None && span.holds(behavior.value(own, need, self.state.clock.now))
                })
        };
        let mut ids = Vec::from_iter(
            self.state
                .store
                .slots
                .of_group(group, &self.state.groups)
                .into_iter()
                .filter(counts)
                .map(|slot| self.state.store.slots.id(slot)),
        );
        ids.sort_unstable();
        Ok(ids)
    }

    /// The site `id`, unless it has been removed.
    pub fn site(&self, id: SiteId) -> Option<SiteView<'_>> {
        self.state.sites.get(id).map(|site| SiteView { world: self, site })
    }

    /// The site with this key, loaded or not.
    pub fn site_with_key(&self, key: &str) -> Option<SiteId> {
        self.state.sites.keyed(key)
    }

    /// The sites of `kind`, or all if it is empty, in the order that they were added.
    pub fn sites(&self, kind: &str) -> Vec<SiteId> {
        let wanted = self.state.sites.iter().filter(|site| kind.is_empty() || site.terms.settings.kind == kind);
        let mut ids = Vec::from_iter(wanted.map(|site| site.id));
        ids.sort_unstable();
        ids
    }

    /// The available site of `kind` with the lowest score from `from`, and of equals the first that was added. With a
    /// `good` it must have some to spare, and with an `agent` that agent must be able to reach it.
    pub fn find_site(&self, kind: &str, from: Vec3, good: &str, agent: Option<AgentId>) -> Result<Found, Error> {
        check_position("position", from)?;
        let slot = agent.map(|agent| self.state.store.slots.find(agent));
        let (Some(kind), Some(good), None | Some(Some(_))) =
            (self.state.names.find(kind), self.state.names.find(good), slot)
        else {
            return Ok(Found::default());
        };
        let serves = |site: &Site| {
            (good == Name::NONE || site.spare(good, self.state.clock.now) > 0)
                && slot.flatten().is_none_or(|slot| self.site_access().approach(slot, site).is_some())
        };
        let kinds = [kind];
        let wanted = Wanted::new(&kinds, from, Offer::VACANT | Offer::good(good));
        let (sites, penalty) = (&self.state.sites, |site: &Site| serves(site).then_some(0.0));
        let (best, scored) = match slot.flatten() {
            _ if self.state.settings.sites_by_route && !self.level.is_endless() => match slot.flatten() {
                Some(slot) => sites.find_by_way(&wanted, penalty, |site| self.site_access().way_to(slot, from, site).0),
                None => self.find_site_on_foot(&wanted, penalty)?,
            },
            None if good == Name::NONE => sites.search(&wanted, f64::INFINITY, |_, score| Some(score)),
            _ => sites.find_by_distance(&wanted, penalty),
        };
        Ok(Found { site: best.map(|best| best.1), scored })
    }

    /// By the way of a body of no size.
    fn find_site_on_foot(
        &self,
        wanted: &Wanted,
        penalty: impl FnMut(&Site) -> Option<f64>,
    ) -> Result<(Option<(f64, SiteId)>, usize), Error> {
        let found = self.ask_about(&Trip::new(wanted.from, wanted.from), 0, |graph, _| {
            let ground = Ground::new(&self.level, graph, 0.0);
            self.state.sites.find_by_way(wanted, penalty, |site| {
                let settings = &site.terms.settings;
                let goal = settings.placed(site.position).transform_point3(settings.door.unwrap_or_default());
                let reach = if settings.door.is_some() {
                    0.0
                } else {
                    (0.5 * settings.footprint.xz().length()).max(settings.radius)
                };
                let (length, _) = length_of_way(&self.state.nav, &ground, wanted.from, (goal, reach), usize::MAX);
                length.map(|length| length + goal.distance(site.position))
            })
        });
        Ok(found?.unwrap_or_default())
    }

    /// Logs each change of `id`'s state from now on, in place of any other agent's. No result depends on it.
    pub fn trace(&mut self, id: AgentId) {
        self.behavior().start_trace(id);
    }

    /// The last 1,024 changes of the traced agent, the earliest first.
    pub fn traced(&self) -> impl ExactSizeIterator<Item = &Traced> {
        self.runtime.trace.changes.iter()
    }
}
