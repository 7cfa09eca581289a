//! Reading minds and sites, and the trace of one agent. Nothing here changes the world's future.

use std::collections::VecDeque;

use glam::Vec3;

use super::World;
use crate::behavior::{Cause, Hold, Mind, Place, Stage, Troupe, position};
use crate::error::{Error, check_position};
use crate::event::Failure;
use crate::id::{AgentId, GroupId, SiteId};
use crate::names::Name;
use crate::sites::{Offer, Site, SiteSettings, units};
use crate::time::{Date, Tick, hours};

/// How many changes a trace keeps.
const TRACED: usize = 1024;

/// What an agent is about.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Life<'a> {
    /// The name of its state.
    pub state: &'a str,
    /// The condition that led there, or "start" or "script".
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
    /// What it carries, and how much.
    pub cargo: (&'a str, f64),
}

/// One change of the traced agent's state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Traced {
    /// When.
    pub tick: Tick,
    /// The same on the game's clock.
    pub date: Date,
    /// The state that it left.
    pub from: String,
    /// The one that it entered.
    pub to: String,
    /// As in [`Life`].
    pub reason: String,
    /// How long it was in the state that it left.
    pub hours: f64,
    /// What each need gained there.
    pub gains: Vec<(String, f64)>,
}

#[derive(Default)]
pub(super) struct Trace {
    agent: AgentId,
    /// Its needs when it last changed state.
    needs: Vec<f64>,
    changes: VecDeque<Traced>,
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
        &self.site.holders
    }

    /// How much of `good` it holds.
    pub fn stock(self, good: &str) -> f64 {
        self.world.names.find(good).map_or(0.0, |good| units(self.site.amount(good, self.world.clock.now)))
    }

    /// Every good that it has held, and how much it holds.
    pub fn stocks(self) -> impl Iterator<Item = (&'a str, f64)> {
        self.site
            .stocks
            .iter()
            .map(move |stock| (self.world.names.text(stock.good), units(stock.at(self.world.clock.now))))
    }

    /// The hours of work that it has had towards its next completion.
    pub fn progress(self) -> f64 {
        self.site.progress(self.world.clock.now)
    }

    /// Why work cannot go on there.
    pub fn obstacle(self) -> Option<Failure> {
        self.world.sites.obstacle_to_work(self.site, self.world.clock.now)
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

fn reason(troupe: &Troupe, cause: Cause) -> &str {
    match (cause, &troupe.program.source.behavior) {
        (Cause::Transition(number), Some(behavior)) => &behavior.transitions[usize::from(number)].when,
        (Cause::Script, _) => "script",
        _ => "start",
    }
}

impl World {
    /// What the game's clock shows.
    pub fn date(&self) -> Date {
        self.clock.date()
    }

    fn mind_of(&self, id: AgentId) -> Option<(&Mind, &Troupe)> {
        let slot = self.store.slots.find(id)?;
        self.minds.get(slot).zip(self.minds.troupe(self.store.slots.groups[slot as usize]))
    }

    /// What `id` is about, if it is alive.
    pub fn life(&self, id: AgentId) -> Option<Life<'_>> {
        let (slot, none) = (self.store.slots.find(id)?, Mind::default());
        let (mind, body) = (self.minds.all.get(slot as usize).unwrap_or(&none), self.store.get(slot).0);
        let plain = Life {
            state: if self.groups[body.group].chases { "chasing" } else { "idle" },
            reason: "start",
            job: self.names.text(mind.job),
            home: mind.site_at(Place::Home),
            workplace: mind.site_at(Place::Workplace),
            site: if mind.claims.contains(&mind.site) { mind.site } else { SiteId::NONE },
            destination: mind.claims[Hold::Destination as usize],
            hidden: body.marks & crate::agents::Body::HIDDEN != 0,
            cargo: (if mind.cargo.1 > 0 { self.names.text(mind.cargo.0) } else { "" }, units(mind.cargo.1)),
            ..Life::default()
        };
        let Some((mind, troupe)) = self.mind_of(id) else { return Some(plain) };
        Some(Life {
            state: &troupe.step(mind).state.name,
            reason: reason(troupe, mind.cause),
            hours: hours(self.clock.now - mind.entered.1),
            interrupted: mind.stage == Stage::Interrupted,
            failure: mind.failure.or(mind.last_failure.filter(|_| mind.shunned != 0)),
            ..plain
        })
    }

    /// Each need and field of `id`: its name, its value, and for a need the name of its band.
    pub fn values_of(&self, id: AgentId) -> Vec<(&str, f64, Option<&str>)> {
        let Some((mind, troupe)) = self.mind_of(id) else { return Vec::new() };
        let describe = |number: usize| {
            let value = troupe.value(mind, number, self.clock.now);
            let band = troupe.program.needs.get(number).map(|need| need.bands.iter().rfind(|band| band.1 <= value));
            (troupe.program.values[number].as_str(), value, band.map(|band| band.map_or("", |band| band.0.as_str())))
        };
        (0..troupe.program.values.len()).map(describe).collect()
    }

    /// One need or field of each of `ids`; NaN for an agent that is dead or has none of that name. Some group must.
    pub fn values(&self, ids: &[AgentId], name: &str) -> Result<Vec<f64>, Error> {
        position(
            "need or field",
            name,
            &Vec::from_iter(self.minds.troupes.iter().flatten().flat_map(|troupe| &troupe.program.values)),
        )?;
        let read = |(mind, troupe): (_, &Troupe)| {
            Some(troupe.value(mind, troupe.program.values.iter().position(|own| own == name)?, self.clock.now))
        };
        Ok(ids.iter().map(|&id| self.mind_of(id).and_then(read).unwrap_or(f64::NAN)).collect())
    }

    /// The agents of `group` that `census` asks for, ascending. It looks at every agent.
    pub fn census(&self, group: GroupId, census: Census) -> Result<Vec<AgentId>, Error> {
        let (chases, job) = (self.groups.get(group)?.chases, self.names.find(census.job));
        let plain;
        let troupe = match self.minds.troupe(group) {
            Some(troupe) => troupe,
            None => {
                plain = Troupe::new(crate::behavior::Program::compile(
                    Default::default(),
                    chases,
                    &mut Default::default(),
                )?);
                &plain
            }
        };
        let (program, none) = (&troupe.program, Mind::default());
        let state = (!census.state.is_empty()).then(|| program.state(census.state)).transpose()?;
        let band = || {
            position("need", census.band.0, &program.values[..program.needs.len()])
                .and_then(|need| Ok((need, program.band(need, census.band.1)?)))
        };
        let band = (census.band != ("", "")).then(band).transpose()?;
        let counts = |&slot: &u32| {
            let mind = self.minds.all.get(slot as usize).unwrap_or(&none);
            state.is_none_or(|state| mind.state == state)
                && (job == Some(Name::NONE) || job == Some(mind.job))
                && band.is_none_or(|(need, span)| span.holds(troupe.value(mind, need, self.clock.now)))
        };
        let mut ids =
            Vec::from_iter(self.slots_of(group).into_iter().filter(counts).map(|slot| self.store.slots.id(slot)));
        ids.sort_unstable();
        Ok(ids)
    }

    /// The site `id`, unless it has been removed.
    pub fn site(&self, id: SiteId) -> Option<SiteView<'_>> {
        self.sites.get(id).map(|site| SiteView { world: self, site })
    }

    /// The site with this key, loaded or not.
    pub fn site_with_key(&self, key: &str) -> Option<SiteId> {
        self.sites.keyed(key)
    }

    /// The sites of `kind`, or all if it is empty, in the order that they were added.
    pub fn sites(&self, kind: &str) -> Vec<SiteId> {
        let wanted = self.sites.iter().filter(|site| kind.is_empty() || site.terms.settings.kind == kind);
        let mut ids = Vec::from_iter(wanted.map(|site| site.id));
        ids.sort_unstable();
        ids
    }

    /// The available site of `kind` with the lowest score from `from`, and of equals the first that was added. With a
    /// `good` it must have some to spare, and with an `agent` that agent must be able to reach it.
    pub fn find_site(&self, kind: &str, from: Vec3, good: &str, agent: Option<AgentId>) -> Result<Found, Error> {
        check_position("position", from)?;
        let slot = agent.map(|agent| self.store.slots.find(agent));
        let (Some(kind), Some(good), None | Some(Some(_))) = (self.names.find(kind), self.names.find(good), slot)
        else {
            return Ok(Found::default());
        };
        let serves = |site: &Site| {
            (good == Name::NONE || site.spare(good, self.clock.now) > 0)
                && slot.flatten().is_none_or(|slot| self.approach(slot, site).is_some())
        };
        let accept = |id| (good == Name::NONE && slot.is_none()) || self.sites.get(id).is_some_and(serves);
        let (site, scored) = self.sites.find_by_id(kind, from, Offer::VACANT | Offer::good(good), accept);
        Ok(Found { site, scored })
    }

    /// Logs each change of `id`'s state from now on, in place of any other agent's. No result depends on it.
    pub fn trace(&mut self, id: AgentId) {
        self.trace = Trace { agent: id, needs: self.needs_of(id), changes: VecDeque::new() };
    }

    /// The last 1,024 changes of the traced agent, the earliest first.
    pub fn traced(&self) -> impl ExactSizeIterator<Item = &Traced> {
        self.trace.changes.iter()
    }

    fn needs_of(&self, id: AgentId) -> Vec<f64> {
        self.values_of(id).into_iter().filter(|value| value.2.is_some()).map(|value| value.1).collect()
    }

    pub(super) fn trace_change(&mut self, slot: u32, to: u8, cause: Cause) {
        let id = self.store.slots.id(slot);
        let Some((mind, troupe)) = (id == self.trace.agent).then(|| self.mind_of(id)).flatten() else { return };
        let needs = self.needs_of(id);
        let gains = troupe
            .program
            .values
            .iter()
            .zip(needs.iter().zip(&self.trace.needs))
            .map(|(name, (now, then))| (name.clone(), now - then));
        let change = Traced {
            tick: self.tick,
            date: self.date(),
            from: troupe.step(mind).state.name.clone(),
            to: troupe.program.steps[usize::from(to)].state.name.clone(),
            reason: reason(troupe, cause).into(),
            hours: hours(self.clock.now - mind.entered.1),
            gains: gains.collect(),
        };
        self.trace.needs = needs;
        self.trace.changes.drain(..usize::from(self.trace.changes.len() == TRACED));
        self.trace.changes.push_back(change);
    }
}
