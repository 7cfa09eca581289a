//! Finding a site that an agent can use and reach, and saying why there is none.

use glam::Vec3;
use smallvec::SmallVec;

use super::prospects::{Plan, own_claim};
use super::{Action, BehaviorContext, Claim, CompiledState, Place};
use crate::event::Failure;
use crate::id::SiteId;
use crate::sites::{Offer, Role, Site, Wanted};

/// The seconds for which a site that an agent could not get to is passed over, once it may try again.
const AVOIDED: f32 = 5.0;

/// What an agent wants a site for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    /// To keep, as a home or a patient's bed is.
    Own,
    Visit,
    /// To take from, or to deliver to.
    Fetch,
    /// To deliver to later.
    Destination,
    Haul,
}

impl Use {
    #[inline]
    pub fn role_at(self, site: &Site) -> Role {
        match self {
            Self::Haul => Role::Hauler,
            Self::Fetch | Self::Destination if site.has_hauler_places() => Role::Hauler,
            Self::Destination if site.has_queue() => Role::Hauler,
            Self::Visit | Self::Fetch if site.has_queue() => Role::Queuer,
            _ => Role::User,
        }
    }

    /// What a site must offer to have room.
    pub fn offer(self) -> u64 {
        match self {
            Self::Own => Offer::VACANT,
            Self::Haul => 0,
            _ => Offer::OPEN,
        }
    }

    pub fn of(state: &CompiledState) -> Self {
        match state.source.action {
            _ if own_claim(state.source.place).is_some() => Self::Own,
            Action::Take | Action::Deliver => Self::Fetch,
            _ => Self::Visit,
        }
    }
}

/// One agent's search for a site.
pub(super) struct Quest<'a> {
    pub wanted: Wanted<'a>,
    pub purpose: Use,
    /// The metres that it would as soon walk as wait for one turn in a line.
    pub turn: f64,
    pub avoids: SiteId,
}

/// What a site adds to its own distance, in metres; or why it is no use.
pub(super) type Verdict = Result<f64, Failure>;

impl BehaviorContext<'_> {
    pub(super) fn quest<'a>(&self, slot: u32, state: &'a CompiledState, purpose: Use) -> Quest<'a> {
        let (agent, body) = (&self.behaviors[slot], self.store.body(slot));
        let wanted =
            Wanted { range: state.search_range(), ..Wanted::new(&state.kinds, body.position, purpose.offer()) };
        let seconds = state.source.duration / self.settings.hours_per_second().max(1e-6);
        let is_recent = agent.avoids != SiteId::NONE && self.tick < agent.retry + self.settings.ticks(AVOIDED);
        Quest {
            wanted,
            purpose,
            turn: seconds.clamp(1.0, 3600.0) * f64::from(self.groups[body.group].settings.speed),
            avoids: if is_recent { agent.avoids } else { SiteId::NONE },
        }
    }

    /// For the site at which `state` happens. A site to keep is looked for from home.
    pub(super) fn quest_for<'a>(&self, slot: u32, state: &'a CompiledState) -> Quest<'a> {
        let mut quest = self.quest(slot, state, Use::of(state));
        quest.wanted.all |= self.sites.advertised(state.needed_offers());
        let home = self.sites.get(self.behaviors[slot].site_at(Place::Home));
        if let Some(home) = home.filter(|_| state.source.place == Place::Workplace) {
            quest.wanted.from = self.origin(slot, home);
        }
        quest
    }

    /// For the site that goods from `source` go to.
    pub(super) fn quest_for_destination<'a>(&self, slot: u32, state: &'a CompiledState, source: &Site) -> Quest<'a> {
        let mut quest = self.quest(slot, state, Use::Destination);
        (quest.wanted.kinds, quest.wanted.from) = (&state.other_kinds, self.origin(slot, source));
        quest
    }

    /// Where distances from `site` are measured from. No route starts inside a footprint.
    fn origin(&self, slot: u32, site: &Site) -> Vec3 {
        let entrance = self.settings.sites_by_route.then(|| self.access().entrance(slot, site));
        entrance.flatten().map_or(site.position, |(entrance, _)| entrance)
    }

    /// Finds and claims the site for `state`. `known` is one that it prefers, and where it `is_there` it need not queue.
    pub(super) fn choose_site(
        &mut self,
        slot: u32,
        state: &CompiledState,
        known: SiteId,
        is_there: bool,
    ) -> Result<SiteId, Failure> {
        if let Some(claim) = own_claim(state.source.place) {
            return self.choose_own_site(slot, state, claim);
        }
        let id = match self.sites.get(known) {
            Some(site) if self.still_serves(slot, state, site) => site.id,
            Some(site) if state.kinds.is_empty() => {
                return Err(self.check_usable(slot, state, site).err().unwrap_or(Failure::NoSite));
            }
            _ => self.discover_for(slot, state)?,
        };
        let site = self.sites.get(id).ok_or(Failure::NoSite)?;
        let keeps_its_place =
            self.behaviors[slot].times_held(id, Role::User) > 0 || (is_there && id == known && site.vacancies() > 0);
        let role = match Use::of(state).role_at(site) {
            Role::Queuer if keeps_its_place => Role::User,
            role => role,
        };
        self.claim_as(slot, Claim::Visit, id, role);
        Ok(id)
    }

    /// Whether an agent could go on to do `state` at a site that it knows.
    pub(super) fn still_serves(&self, slot: u32, state: &CompiledState, site: &Site) -> bool {
        let role = Use::of(state).role_at(site);
        let holds = |role| self.behaviors[slot].times_held(site.id, role) > 0;
        (site.has_room(role) || holds(role) || (role == Role::Queuer && holds(Role::User)))
            && self.check_usable(slot, state, site).is_ok()
            && (state.kinds.is_empty()
                || (state.kinds.contains(&site.terms.kind) && self.access().approach(slot, site).is_some()))
    }

    /// Its home or its workplace, unless that is one of its own choosing and no more use to it.
    pub(super) fn kept_site(&self, slot: u32, state: &CompiledState, claim: Claim) -> Option<&Site> {
        let agent = &self.behaviors[slot];
        let is_useless = |site: &Site| {
            !site.terms.settings.enabled
                || !(state.kinds.is_empty() || state.kinds.contains(&site.terms.kind))
                || (site.work.finished && state.source.action == Action::Work)
                || self.access().approach(slot, site).is_none()
        };
        self.sites.get(agent.claims[claim as usize]).filter(|site| !(agent.adopted[claim as usize] && is_useless(site)))
    }

    fn choose_own_site(&mut self, slot: u32, state: &CompiledState, claim: Claim) -> Result<SiteId, Failure> {
        if self.kept_site(slot, state, claim).is_none() {
            self.claim(slot, claim, SiteId::NONE);
            let id = self.discover_for(slot, state)?;
            self.claim(slot, claim, id);
            self.behaviors[slot].adopted[claim as usize] = true;
        }
        let site = self.sites.get(self.behaviors[slot].claims[claim as usize]).ok_or(Failure::NoSite)?;
        self.check_usable(slot, state, site).map(|_| site.id)
    }

    pub(super) fn check_usable(&self, slot: u32, state: &CompiledState, site: &Site) -> Verdict {
        let now = self.clock.now;
        match state.source.action {
            _ if !site.is_present() => Err(Failure::SiteGone),
            Action::Work => self.sites.obstacle_to_work(site, now).map_or(Ok(0.0), Err),
            Action::Take if site.spare(state.good, now) == 0 => Err(Failure::Empty),
            Action::Eat if state.eats_there() && site.spare(state.good, now) == 0 => Err(Failure::Empty),
            Action::Deliver if site.room(self.to_deliver(slot, state).good, now) == 0 => Err(Failure::Full),
            _ => Ok(0.0),
        }
    }

    /// Whether `other` has room for what an agent carries and for more from `source`.
    pub(super) fn takes_goods(&self, slot: u32, state: &CompiledState, source: SiteId, other: &Site) -> Verdict {
        let has_room = other.room(state.good, self.clock.now) > self.behaviors.own(slot, state.good);
        (other.id != source && has_room).then_some(0.0).ok_or(Failure::Full)
    }

    pub(super) fn find_for(&self, slot: u32, state: &CompiledState, quest: &Quest) -> Option<Plan> {
        self.find(slot, quest, |site| self.check_usable(slot, state, site))
    }

    fn discover_for(&mut self, slot: u32, state: &CompiledState) -> Result<SiteId, Failure> {
        if state.kinds.is_empty() {
            return Err(Failure::NoSite);
        }
        let quest = self.quest_for(slot, state);
        self.discover(slot, state, &quest, |context, site| context.check_usable(slot, state, site))
    }

    /// [`Self::find`], after which an agent that has found none waits for one.
    pub(super) fn discover(
        &mut self,
        slot: u32,
        state: &CompiledState,
        quest: &Quest,
        check: impl Fn(&Self, &Site) -> Verdict,
    ) -> Result<SiteId, Failure> {
        self.behaviors[slot].avoids = SiteId::NONE;
        if let Some(plan) = self.find(slot, quest, |site| check(self, site)) {
            return Ok(plan.site);
        }
        if let ([kind], 0) = (quest.wanted.kinds, state.topic) {
            self.await_site(slot, *kind);
        }
        Err(self.diagnose(slot, quest, |site| check(self, site)))
    }

    /// The best site that has room for the agent, that it can reach, and that `check` takes.
    pub(super) fn find(&self, slot: u32, quest: &Quest, check: impl Fn(&Site) -> Verdict) -> Option<Plan> {
        let (access, mut approaches) = (self.access(), 0);
        let penalty = |site: &Site| {
            let role = quest.purpose.role_at(site);
            let added = check(site).ok().filter(|_| site.id != quest.avoids && site.has_room(role))?;
            approaches += 1;
            access.approach(slot, site)?;
            Some(if role == Role::Queuer { added + quest.turn * f64::from(site.turns_to_wait()) } else { added })
        };
        let mut ways = SmallVec::<[(SiteId, f32); 4]>::new();
        let (best, scored) = if self.settings.sites_by_route {
            self.sites.find_by_way(&quest.wanted, penalty, |site| {
                let (length, work) = access.way_to(slot, quest.wanted.from, site);
                self.add_effort(work);
                length.inspect(|&length| ways.push((site.id, length)))
            })
        } else {
            self.sites.find_by_distance(&quest.wanted, penalty)
        };
        self.add_effort(scored / 64 + approaches / 4);
        let (score, site) = best?;
        let straight = || self.sites.get(site).map_or(0.0, |site| site.position.distance(quest.wanted.from));
        let distance = ways.iter().find(|way| way.0 == site).map_or_else(straight, |way| way.1);
        Some(Plan { site, distance, score, ..Plan::default() })
    }

    pub(super) fn plan_at(&self, slot: u32, site: &Site) -> Plan {
        let distance = site.position.distance(self.store.body(slot).position);
        Plan { site: site.id, distance, score: self.sites.score(site, distance.into()), ..Plan::default() }
    }

    /// Why [`Self::find`] has found nothing: what is wrong with the site that it would otherwise have taken.
    pub(super) fn diagnose(&self, slot: u32, quest: &Quest, check: impl Fn(&Site) -> Verdict) -> Failure {
        let Wanted { kinds, from, range, .. } = quest.wanted;
        let (nearest, _) = self.sites.find_by_distance(&Wanted::new(kinds, from, 0), |_| Some(0.0));
        let Some(site) = nearest.and_then(|(_, id)| self.sites.get(id)) else {
            return if self.sites.has_any(kinds) { Failure::SiteDisabled } else { Failure::NoSiteExists };
        };
        let role = quest.purpose.role_at(site);
        match check(site) {
            _ if site.position.distance(from) > range => Failure::OutOfRange,
            _ if site.id == quest.avoids || self.access().approach(slot, site).is_none() => {
                self.access().barrier(slot, site)
            }
            Err(failure) => failure,
            Ok(_) if site.has_room(role) => Failure::OutOfRange,
            Ok(_) if role == Role::Queuer => Failure::QueueFull,
            Ok(_) => Failure::NoSiteFree,
        }
    }
}

impl CompiledState {
    /// What a site must offer for its action, besides room.
    pub(super) fn needed_offers(&self) -> u64 {
        match self.source.action {
            Action::Take => Offer::good(self.good),
            Action::Eat if self.eats_there() => Offer::good(self.good),
            Action::Work => Offer::WORK,
            _ => 0,
        }
    }
}
