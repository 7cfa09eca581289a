//! Checking that behaviour states, their timers and their claims agree with the agents and the sites.

use std::collections::BTreeMap;

use super::actions::DOUBLINGS;
use super::extras::Extras;
use super::goods::MAX_CARRIED;
use super::{AgentBehavior, Behaviors, Cause, Claim, GroupBehavior, Stage};
use crate::agents::Groups;
use crate::error::{Invalid, require};
use crate::id::{AgentId, GroupId, SiteId};
use crate::math::{MAX_COUNT, is_position};
use crate::names::{Name, Names};
use crate::sites::{Amount, MAX_AMOUNT, Role, Sites, amount};
use crate::spatial::Store;
use crate::time::{Millis, Tick};

impl Behaviors {
    /// Programs are not checked: a load compiles them again.
    pub fn validate(
        &self,
        groups: &Groups,
        store: &Store,
        names: &Names,
        tick: Tick,
        now: Millis,
    ) -> Result<(), Invalid> {
        let slots = &store.slots;
        require(self.agents.len() <= slots.len(), "a behaviour state has a slot")?;
        require(self.groups.len() <= groups.len(), "a behaviour has a group")?;
        for (slot, agent) in (0..).zip(&self.agents) {
            let group = if slots.is_used(slot) { self.group(slots.group(slot)) } else { None };
            agent.validate(group, names)?;
            require(agent.entered_tick <= tick && agent.entered_time <= now, "a state was entered in the past")?;
            require(agent.since <= now, "an agent's values were true in the past")?;
        }
        require(self.extras.len() <= self.agents.len(), "extras have a behaviour state")?;
        for (slot, extras) in (0..).zip(&self.extras) {
            extras.validate(names)?;
            let is_mutual = |other| {
                slots.is_used(slot) && self.extras(other).partner == slots.id(slot) && self.get(other).is_some()
            };
            let has_partner = slots.find(extras.partner).is_some_and(is_mutual) && self[slot].is_in_company;
            require(extras.partner == AgentId::NONE || has_partner, "partners are each other's")?;
        }
        let awaits_rescue =
            |&id: &AgentId| slots.find(id).and_then(|slot| self.get(slot)).is_some_and(|own| own.is_in_company);
        require(self.patients.iter().all(awaits_rescue), "a patient awaits rescue")?;
        require(self.board.is_possible(), "the lists of those who wait are in range")?;
        let mut rows = vec![Vec::new(); self.groups.len()];
        for slot in slots.used().filter(|&slot| self.group(slots.group(slot)).is_some()) {
            let agent = self.get(slot).ok_or(Invalid("each agent of a group has its behaviour"))?;
            rows[slots.group(slot).index()].push(agent.row);
        }
        for ((id, group), rows) in (0..).map(GroupId).zip(&self.groups).zip(rows) {
            if let Some(group) = group {
                require(groups.get(id).is_ok(), "a behaviour's group exists")?;
                group.validate(&rows)?;
            }
        }

        let count = self.agents.len();
        self.tick_timers.validate(count)?;
        self.clock_timers.validate(count)?;
        require(self.tick_timers.now() <= tick && self.clock_timers.now() <= now, "no timer is ahead of its clock")?;
        require(self.fired.is_empty(), "the timers that went off have been acted on")?;
        require(self.overdue.iter().all(|&(_, slot)| (slot as usize) < count), "an overdue timer has an owner")?;
        let mut listed = self.ready.iter().chain(self.waiting.iter().flatten());
        require(listed.all(|&id| self.has_room_for(id, store)), "a listed agent has a behaviour state")
    }

    /// Whether `id` is dead, or has its place in the column.
    fn has_room_for(&self, id: AgentId, store: &Store) -> bool {
        store.slots.find(id).is_none_or(|slot| (slot as usize) < self.agents.len())
    }

    /// Checks what sites hold of agents: claims, workers, and reserved goods and room.
    pub fn validate_claims(&self, store: &Store, sites: &Sites) -> Result<(), Invalid> {
        let (mut claimed, mut in_lines, mut seated) = (Vec::new(), 0_usize, 0_usize);
        let mut hands = BTreeMap::<SiteId, u64>::new();
        let mut reserved = BTreeMap::<(SiteId, Name), [Amount; 2]>::new();
        for (slot, agent) in (0..).zip(&self.agents) {
            for claim in Claim::ALL.into_iter().filter(|&claim| agent.claims[claim as usize] != SiteId::NONE) {
                require(store.slots.is_used(slot), "a claim is a living agent's")?;
                claimed.push((agent.claims[claim as usize], agent.role(claim), store.slots.id(slot)));
            }
            let site = || {
                sites.get(agent.site).and_then(|site| site.visitors.as_deref()).filter(|_| store.slots.is_used(slot))
            };
            if agent.stage == Stage::Queuing && agent.role(Claim::Visit) == Role::Queuer {
                let is_listed = site().is_some_and(|site| site.line.contains(&store.slots.id(slot)));
                require(is_listed, "one who queues is in its site's line")?;
                in_lines += 1;
            }
            if let Some(seat) = usize::from(agent.seat).checked_sub(1) {
                let user = site().and_then(|site| site.seats.get(seat));
                require(user.is_some_and(|&user| user == store.slots.id(slot)), "a slot knows its user")?;
                seated += 1;
            }
            if agent.hands > 0 {
                *hands.entry(agent.site).or_default() += u64::from(agent.hands);
            }
            for (side, (site, amount)) in
                [(agent.site, agent.outgoing), (agent.incoming_site, agent.incoming)].into_iter().enumerate()
            {
                if amount > 0 {
                    let total = &mut reserved.entry((site, agent.reserved)).or_default()[side];
                    *total = total.saturating_add(amount);
                }
            }
        }
        let mut held = Vec::new();
        for site in sites.iter() {
            require(site.holders.is_indexed(), "a site's holders are found by its index")?;
            for role in Role::ALL {
                held.extend(
                    site.claimants(role).iter().filter(|&&id| id != AgentId::NONE).map(|&id| (site.id, role, id)),
                );
            }
            if let Some(visitors) = &site.visitors {
                require(
                    visitors.haulers.is_indexed() && visitors.queuers.is_indexed(),
                    "a site's visitors are indexed",
                )?;
                in_lines = in_lines.wrapping_sub(visitors.line.len());
                seated = seated.wrapping_sub(visitors.seats.iter().filter(|&&user| user != AgentId::NONE).count());
            }
            require(site.watchers.iter().all(|&id| self.has_room_for(id, store)), "a watcher has a behaviour state")?;
            require(site.work.hands() == hands.remove(&site.id).unwrap_or(0), "a site counts its workers")?;
            for stock in &site.stocks {
                let expected = reserved.remove(&(site.id, stock.good)).unwrap_or_default();
                require([stock.outgoing, stock.incoming] == expected, "a stock counts what is reserved of it")?;
            }
        }
        require(hands.is_empty() && reserved.is_empty(), "work and reservations are at sites that exist")?;
        require(in_lines == 0 && seated == 0, "lines and slots hold only their own agents")?;
        claimed.sort_unstable();
        claimed.dedup();
        held.sort_unstable();
        require(claimed == held, "a site's holders are the agents that have claimed it")
    }
}

impl AgentBehavior {
    /// `group` is the behaviour that it should have.
    fn validate(&self, group: Option<&GroupBehavior>, names: &Names) -> Result<(), Invalid> {
        require((self.stage != Stage::None) == group.is_some(), "an agent has a behaviour just if its group does")?;
        let states = group.map_or(0, |group| group.program.states.len());
        require(usize::from(self.state) < states.max(1), "an agent's state is its behaviour's")?;
        require(self.wanted.is_none_or(|state| usize::from(state) < states), "a wanted state is the behaviour's")?;
        if let Cause::Transition(number) = self.cause {
            let behavior = group.and_then(|group| group.program.source.behavior.as_ref());
            let is_known = behavior.is_some_and(|behavior| usize::from(number) < behavior.transitions.len());
            require(is_known, "the transition that led to a state is the behaviour's")?;
        }
        require(self.strikes <= DOUBLINGS && self.retry < MAX_COUNT, "an agent's back-off is in range")?;
        require(is_position(self.spot), "an agent's spot is in range")?;
        let named = [self.job, self.cargo.good, self.reserved, self.awaits];
        require(named.into_iter().all(|name| names.contains(name)), "an agent's job and goods have names")?;
        let amounts = [self.cargo.amount, self.outgoing, self.incoming];
        let possible = 0..=2 * amount(MAX_AMOUNT);
        require(amounts.iter().all(|amount| possible.contains(amount)), "an agent's goods are in range")
    }
}

impl Extras {
    fn validate(&self, names: &Names) -> Result<(), Invalid> {
        let mut goods = self.pack.iter().chain([&self.load]);
        let are_possible =
            goods.all(|own| names.contains(own.good) && (0..=2 * amount(MAX_AMOUNT)).contains(&own.amount));
        require(are_possible && self.pack.len() <= MAX_CARRIED, "an agent's pack and load are in range")?;
        require(self.timetable.as_ref().is_none_or(|own| own.is_possible(names)), "a timetable is in order")?;
        let mut priorities = self.priorities.iter().flat_map(|all| all.iter());
        require(priorities.all(|own| names.contains(own.0)), "a priority's job has a name")?;
        require(self.next_spread < MAX_COUNT, "an agent's next spreading is in range")
    }
}
