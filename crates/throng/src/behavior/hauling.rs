//! Carrying one load from a site that has a good to one that asks for it.
//!
//! The site that asks is chosen first, so that each gets its turn. Its source is then the one on the shortest way there.

use smallvec::SmallVec;

use super::actions::Acted;
use super::discovery::{Quest, Use};
use super::prospects::Plan;
use super::{Action, BehaviorContext, Cargo, Claim, CompiledState};
use crate::event::Failure;
use crate::id::SiteId;
use crate::names::Name;
use crate::sites::{Amount, Offer, Role, Site, Wanted};

/// A hauler takes turns among this many of the nearest sites that ask for goods.
const SHORTLIST: usize = 16;

/// A site that asks for a good which some source has.
#[derive(Clone, Copy)]
struct Request<'a> {
    score: f64,
    sink: &'a Site,
    /// With no name, it takes any.
    good: Name,
}

/// All that decides whether a source may serve a request: its good, and its sink's kind, priority and use for that.
type Class = (Name, Name, u32, bool);

impl CompiledState {
    fn hauled_surplus(&self) -> u64 {
        if self.good == Name::NONE { Offer::ANY_SURPLUS } else { Offer::surplus(self.good) }
    }

    fn hauls(&self, good: Name) -> bool {
        self.good == Name::NONE || self.good == good
    }
}

impl BehaviorContext<'_> {
    pub(super) fn plan_haul(&self, slot: u32, state: &CompiledState) -> Option<Plan> {
        let load = self.behaviors.extras(slot).load;
        if load.amount > 0 {
            return self.plan_delivery(slot, state, load);
        }
        let mut requests = self.requests(slot, state);
        // Stores, from which goods go on, come after those that use them.
        let is_store = |own: &Request| own.sink.input(own.good).is_none() && state.kinds.contains(&own.sink.terms.kind);
        requests.sort_by(|a, b| {
            let priority = |own: &Request| own.sink.terms.settings.priority;
            let turn = |own: &Request| (is_store(own), own.sink.left_to_finish(self.clock.now), own.sink.last_haul());
            priority(b).total_cmp(&priority(a)).then(turn(a).cmp(&turn(b)))
        });
        requests.iter().find_map(|&Request { sink, good, .. }| {
            let onward = |source: &Site| f64::from(source.position.distance(sink.position));
            let check = |source: &Site| self.load_from(state, source, sink, good).map(|_| onward(source));
            let plan = self.find(slot, &self.quest_for_source(slot, state, good), check)?;
            let source = self.sites.get(plan.site)?;
            let load = self.load_from(state, source, sink, good).ok()?;
            Some(Plan { destination: sink.id, load, score: plan.score - onward(source), ..plan })
        })
    }

    /// For a `load` that is left from an earlier haul. With no destination it is to be dropped: no site asks for it.
    fn plan_delivery(&self, slot: u32, state: &CompiledState, load: Cargo) -> Option<Plan> {
        let quest = |state| {
            let quest = self.quest_for_sink(slot, state);
            Quest { wanted: Wanted { all: Offer::demand(load.good), ..quest.wanted }, ..quest }
        };
        let asks = |sink: &Site| (sink.demand(load.good, self.clock.now) > 0).then_some(0.0);
        if let Some(plan) = self.find(slot, &quest(state), |sink| asks(sink).ok_or(Failure::Full)) {
            return Some(Plan { site: SiteId::NONE, destination: plan.site, load, ..plan });
        }
        // It keeps the load for a site that has no place for a hauler just now, or that another of its jobs serves.
        let is_wanted = |state| {
            let takes = |sink: &Site| asks(sink).filter(|_| self.access().approach(slot, sink).is_some());
            self.sites.find_by_distance(&quest(state).wanted, takes).0.is_some()
        };
        let states = self.behavior_of(slot).into_iter().flat_map(|(_, group)| &group.program.states);
        let jobs = states.filter(|job| job.source.action == Action::Haul && self.behaviors.priority(slot, job) > 0);
        (!jobs.chain([state]).any(is_wanted)).then_some(Plan { load, ..Plan::default() })
    }

    fn quest_for_sink<'a>(&self, slot: u32, state: &'a CompiledState) -> Quest<'a> {
        let mut quest = self.quest(slot, state, Use::Haul);
        quest.wanted.kinds = &state.other_kinds;
        quest
    }

    fn quest_for_source<'a>(&self, slot: u32, state: &'a CompiledState, good: Name) -> Quest<'a> {
        let mut quest = self.quest(slot, state, Use::Haul);
        quest.wanted.any = if good == Name::NONE { Offer::ANY_SURPLUS } else { Offer::surplus(good) };
        quest
    }

    /// The nearest requests that could be served, the nearest first.
    fn requests(&self, slot: u32, state: &CompiledState) -> SmallVec<[Request<'_>; SHORTLIST + 1]> {
        let supplied = self.sites.offers_of(&state.kinds) & state.hauled_surplus();
        let quest = self.quest_for_sink(slot, state);
        let mut requests = SmallVec::<[Request; SHORTLIST + 1]>::new();
        let mut known = SmallVec::<[(Class, bool); 8]>::new();
        let mut can_be_served = |sink: &Site, good: Name| {
            let class = (good, sink.terms.kind, sink.terms.settings.priority.to_bits(), sink.input(good).is_some());
            known.iter().find(|known| known.0 == class).map(|known| known.1).unwrap_or_else(|| {
                let has_source = self.has_source(slot, state, sink, good);
                known.push((class, has_source));
                has_source
            })
        };
        let judge = |id, score| {
            let sink = self.sites.get(id).filter(|sink| id != quest.avoids && sink.has_room(Role::Hauler))?;
            let good = self.asked_goods(state, sink, supplied).into_iter().find(|&good| can_be_served(sink, good))?;
            self.access().approach(slot, sink)?;
            requests.insert(requests.partition_point(|other| other.score <= score), Request { score, sink, good });
            requests.truncate(SHORTLIST);
            requests.get(SHORTLIST - 1).map(|last| last.score.max(score))
        };
        let (_, scored) =
            self.sites.search(&Wanted { any: Offer::demand_for(supplied), ..quest.wanted }, f64::INFINITY, judge);
        self.add_effort(scored / 8);
        requests
    }

    fn has_source(&self, slot: u32, state: &CompiledState, sink: &Site, good: Name) -> bool {
        let quest = self.quest_for_source(slot, state, good);
        let serves = |source: &Site| {
            self.load_from(state, source, sink, good).ok().filter(|_| source.has_room(Role::Hauler))?;
            self.access().approach(slot, source).map(|_| 0.0)
        };
        let (found, scored) = self.sites.find_by_distance(&quest.wanted, serves);
        self.add_effort(scored / 8);
        found.is_some()
    }

    /// Those of the `supplied` goods that are worth bringing to `sink`, the one that it is shortest of first.
    fn asked_goods(&self, state: &CompiledState, sink: &Site, supplied: u64) -> SmallVec<[Name; 4]> {
        let now = self.clock.now;
        let named = sink.wanted_goods().filter(|&good| state.hauls(good) && Offer::surplus(good) & supplied != 0);
        let all = named.chain(sink.wants_any_good().then_some(state.good));
        let mut goods =
            SmallVec::<[_; 4]>::from_iter(all.filter(|&good| sink.useful_demand(good, state.amount, now) > 0));
        let share = |good: &Name| sink.expected(*good, now) as f64 / sink.target(*good) as f64;
        goods.sort_by(|a, b| share(a).total_cmp(&share(b)));
        goods
    }

    /// The largest load of `good`, or with no name of any, that may go from `source` to `sink`.
    fn load_from(&self, state: &CompiledState, source: &Site, sink: &Site, good: Name) -> Result<Cargo, Failure> {
        let now = self.clock.now;
        let load = |good: Name| {
            let mut surplus = source.surplus(good, now);
            let asked = if surplus > 0 { sink.useful_demand(good, state.amount, now).min(state.amount) } else { 0 };
            if asked == 0 || source.id == sink.id || (surplus < asked && source.is_filling(good, surplus, state.amount))
            {
                return None;
            }
            if !self.may_move(source, sink, good) {
                // What it has over a limit that was lowered does not come back.
                surplus -= source.target(good);
            }
            (surplus > 0).then_some(Cargo { good, amount: asked.min(surplus) })
        };
        let goods = source.stocks.iter().map(|stock| stock.good).filter(|&own| good == Name::NONE || own == good);
        goods.rev().filter_map(load).max_by_key(|load| load.amount).ok_or(Failure::Empty)
    }

    /// Goods that could be carried back move only to a site that uses them up, or that has a higher priority.
    fn may_move(&self, source: &Site, sink: &Site, good: Name) -> bool {
        let carries_back = |state: &CompiledState| {
            state.source.action == Action::Haul
                && state.hauls(good)
                && state.kinds.contains(&sink.terms.kind)
                && state.other_kinds.contains(&source.terms.kind)
        };
        source.target(good) == 0
            || sink.input(good).is_some()
            || sink.terms.settings.priority > source.terms.settings.priority
            || !self.behaviors.groups.iter().flatten().flat_map(|group| &group.program.states).any(carries_back)
    }

    /// The most that `source` has ready of one good for which some site may ask.
    pub(super) fn ready_surplus(&self, state: &CompiledState, source: &Site) -> Amount {
        let asked = self.sites.offers_of(&state.other_kinds);
        let goods = source.stocks.iter().map(|stock| stock.good);
        let ready = goods.filter(|&good| state.hauls(good) && asked & Offer::demand(good) != 0).map(|good| {
            let surplus = source.surplus(good, self.clock.now);
            if source.is_filling(good, surplus, state.amount) { 0 } else { surplus }
        });
        ready.max().unwrap_or(0)
    }

    /// How much `sink` asks for of the good that it is shortest of, among those that some site may have.
    pub(super) fn supplied_demand(&self, state: &CompiledState, sink: &Site) -> Amount {
        let supplied = self.sites.offers_of(&state.kinds) & state.hauled_surplus();
        let good = self.asked_goods(state, sink, supplied).first().copied().filter(|_| supplied != 0);
        good.map_or(0, |good| sink.demand(good, self.clock.now))
    }

    pub(super) fn hindrance_to_haul(&self, slot: u32, state: &CompiledState) -> Failure {
        let asks = |sink: &Site| {
            (!self.asked_goods(state, sink, Offer::ANY_SURPLUS).is_empty()).then_some(0.0).ok_or(Failure::Full)
        };
        let has_goods = |source: &Site| {
            let mut goods = source.stocks.iter().filter(|stock| state.hauls(stock.good));
            goods.any(|stock| source.surplus(stock.good, self.clock.now) > 0).then_some(0.0).ok_or(Failure::Empty)
        };
        let (sinks, sources) = (self.quest_for_sink(slot, state), self.quest(slot, state, Use::Haul));
        let could_be_served = |sink: &Site| {
            let goods = self.asked_goods(state, sink, self.sites.offers_of(&state.kinds));
            goods.iter().any(|&good| self.has_source(slot, state, sink, good)).then_some(0.0)
        };
        let mut tries = 0..SHORTLIST;
        let (nearest, _) =
            self.sites.find_by_distance(&sinks.wanted, |sink| tries.next().and_then(|_| could_be_served(sink)));
        if let Some(sink) = nearest.and_then(|(_, id)| self.sites.get(id)) {
            let is_reached = self.access().approach(slot, sink).is_some();
            return if is_reached { Failure::NoSiteFree } else { self.access().barrier(slot, sink) };
        }
        match (self.find(slot, &sinks, asks), self.find(slot, &sources, has_goods)) {
            (None, _) => self.diagnose(slot, &sinks, asks),
            (_, None) => self.diagnose(slot, &sources, has_goods),
            _ => Failure::Empty,
        }
    }

    /// A load that is left from an earlier haul is delivered first, or dropped if no site asks for it.
    pub(super) fn start_haul(&mut self, slot: u32, state: &CompiledState, plan: Plan) -> Acted {
        let plan = Some(plan).filter(|plan| plan.load.amount > 0).or_else(|| self.plan_haul(slot, state));
        let Plan { site, destination, load, .. } = plan.ok_or_else(|| self.hindrance_to_haul(slot, state))?;
        let Some(sink) = self.sites.get(destination) else {
            self.behaviors.extras_mut(slot).load = Cargo::default();
            self.heap_up(self.store.body(slot).position, load);
            return self.succeed(slot);
        };
        let (is_loaded, room) = (site == SiteId::NONE, sink.demand(load.good, self.clock.now).min(load.amount));
        self.claim_as(slot, Claim::Destination, destination, Role::Hauler);
        self.sites.note_haul(destination);
        self.haul_to(slot, if is_loaded { destination } else { site })?;
        self.reserve(slot, load.good, if is_loaded { 0 } else { load.amount }, destination, room);
        Ok(())
    }

    /// An agent that will haul no more puts its load on the ground.
    pub(super) fn drop_stranded_load(&mut self, slot: u32) {
        let hauls = |state: &CompiledState| {
            state.source.action == Action::Haul && (!state.is_a_job() || self.behaviors.priority(slot, state) > 0)
        };
        let will_haul = self.behavior_of(slot).is_some_and(|(_, group)| group.program.states.iter().any(hauls));
        if self.behaviors.extras(slot).load.amount > 0 && !will_haul && !self.is_committed(slot) {
            let load = std::mem::take(&mut self.behaviors.extras_mut(slot).load);
            self.heap_up(self.store.body(slot).position, load);
        }
    }

    fn haul_to(&mut self, slot: u32, id: SiteId) -> Acted {
        self.claim_as(slot, Claim::Visit, id, Role::Hauler);
        let agent = &mut self.behaviors[slot];
        (agent.site, agent.present, agent.arrived) = (id, false, false);
        self.go_to_site(slot)
    }

    /// A hauler has spent its time at its source, or at its destination.
    pub(super) fn load_or_unload(&mut self, slot: u32) -> Acted {
        let (now, agent) = (self.clock.now, &mut self.behaviors[slot]);
        let (site, sink, good) = (agent.site, agent.incoming_site, agent.reserved);
        agent.done = false;
        let wanted = std::mem::take(&mut agent.outgoing);
        if wanted > 0 {
            self.sites.reserve(site, good, -wanted, 0);
            let taken = -self.sites.stock(site, good, -wanted, now);
            self.behaviors.extras_mut(slot).load = Cargo { good, amount: taken };
            return if taken > 0 { self.haul_to(slot, sink) } else { Err(Failure::Empty) };
        }
        let reserved = std::mem::take(&mut agent.incoming);
        agent.incoming_site = SiteId::NONE;
        self.sites.reserve(site, good, 0, -reserved);
        let room = self.sites.get(site).map_or(0, |site| site.room(good, now)).min(reserved);
        let load = &mut self.behaviors.extras_mut(slot).load;
        load.amount -= self.sites.stock(site, good, load.amount.min(room), now);
        if room > 0 { self.succeed(slot) } else { Err(Failure::Full) }
    }
}
