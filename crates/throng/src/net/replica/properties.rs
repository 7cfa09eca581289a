//! What a corrected client is told of agents and sites when it changes, and how it takes that in.
//!
//! Each kind of property has a digest: a quick hash, which but for its build is 0 for what a new agent has.

use serde::{Deserialize, Serialize};

use super::reported;
use crate::agents::{Body, Flags};
use crate::behavior::{Baggage, Cargo, Claim, Stage};
use crate::combat::Record;
use crate::event::Failure;
use crate::id::{GroupId, SiteId};
use crate::math::{bit_flags, hash_in};
use crate::physique::{Outfit, check_scale};
use crate::sites::{MAX_AMOUNT, amount, units};
use crate::world::{Agent, Habits, Purpose, SavedState, World};

/// A part of an agent's state that is sent whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::net) enum Property {
    /// It comes first, since the rest are read by the agent's group.
    Build(Build),
    Health {
        health: f32,
        last_hit: i64,
    },
    Condition(Condition),
    Purpose(Purpose),
    Life(Box<Life>),
    Habits(Box<Habits>),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(in crate::net) struct Build {
    group: GroupId,
    scale: f32,
    is_hidden: bool,
    outfit: Outfit,
}

impl Build {
    fn of(state: &SavedState, slot: u32) -> Self {
        let (features, group) = (&state.store.features, state.store.slots.group(slot));
        Self { group, scale: features.scale(slot), is_hidden: features.hidden.has(slot), outfit: features.outfit(slot) }
    }

    fn digest(self) -> u32 {
        let Outfit { decided, worn } = self.outfit;
        digest([self.group.0.into(), self.scale.to_bits(), self.is_hidden.into(), decided, worn].map(u64::from))
    }

    fn apply(self, world: &mut World, slot: u32) -> Option<()> {
        check_scale(self.scale).ok()?;
        if world.state.groups.get(self.group).is_ok() && world.state.store.slots.group(slot) != self.group {
            world.combat().regroup(slot, self.group);
            if world.state.behaviors.get(slot).is_some() {
                world.state.behaviors[slot].stage = Stage::Doing;
            }
        }
        let features = &mut world.state.store.features;
        features.set_scale(slot, self.scale);
        features.hidden.set(slot, self.is_hidden.then_some(()));
        features.outfits.set(slot, (self.outfit.decided != 0).then_some(self.outfit));
        Some(())
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(in crate::net) struct Condition {
    flags: u8,
    failure: Option<Failure>,
    /// Its state, and how far that has got.
    state: Option<(u8, Stage)>,
}

bit_flags!(Condition: u8 { HELD, ASLEEP, HIDDEN, SWAPPED, SLOWED, STUNNED, BURNING, });

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::net) struct Life {
    level: u32,
    experience: f64,
    multipliers: Option<[f32; 4]>,
    values: Vec<f64>,
    job: String,
    cargo: Option<(String, f64)>,
    baggage: Option<Baggage>,
    home: SiteId,
    workplace: SiteId,
}

/// A site's stocks and work.
#[derive(Serialize, Deserialize)]
pub(in crate::net) struct SiteGoods {
    pub site: SiteId,
    stocks: Vec<(String, f64)>,
    progress: f64,
    finished: bool,
}

/// A number that is 0 only if all of `words` are, or by rare chance.
fn digest(words: impl IntoIterator<Item = u64>) -> u32 {
    let hash = words.into_iter().fold(0, hash_in);
    (hash >> 32) as u32 | u32::from(hash != 0)
}

fn purpose_of(state: &SavedState, slot: u32, agent: &Agent) -> Purpose {
    let enemy = state.combat.enemy_of(slot, state.store.body(slot)).source(&state.goals);
    // A leader moves on every tick.
    let is_fixed = agent.target.is_none() && !state.orders.leads.contains_key(&state.store.body(slot).order);
    Purpose { target: agent.target, point: agent.goal.filter(|_| is_fixed), enemy }
}

impl Property {
    pub const KINDS: usize = 6;
    #[cfg(test)]
    pub const FLAG_NAMES: &[&str] = Condition::BIT_NAMES;

    /// The digests of an agent that has just been born into `group`.
    pub fn newborn_digests(group: GroupId) -> [u32; Self::KINDS] {
        [0, 0, 0, 0, Build { group, scale: 1.0, is_hidden: false, outfit: Outfit::default() }.digest(), 0]
    }

    /// The digest of each kind, for the `agent` in `slot`.
    pub fn digests(state: &SavedState, slot: u32, agent: &Agent) -> [u32; Self::KINDS] {
        let bits = |float: f32| u64::from(float.to_bits());
        let record = state.combat.record(slot);
        let full_health = state.groups[agent.group].settings.max_health;
        let condition = Condition::of(state, slot, agent);
        let progress =
            condition.state.map_or(0, |(own, stage)| u64::from(own) << 8 | stage as u64 ^ Stage::Doing as u64);
        let Purpose { target, point, enemy } = purpose_of(state, slot, agent);
        let aim = [target.map_or(0, |id| id.0.0.into()), enemy as u64, point.is_some().into()];
        let multipliers = record.multipliers.into_iter().map(|factor| bits(factor) ^ bits(1.0));
        let belongings = state.behaviors.agents.get(slot as usize).map_or(0, |own| {
            let behavior = state.behaviors.group(agent.group);
            let usual_job = behavior.map(|behavior| behavior.program.job).unwrap_or_default();
            let words = [(own.job.0 ^ usual_job.0).into(), own.claims[0].0, own.claims[1].0];
            // A need's value is a line from its last change, and so changes the digest only then.
            let bases = behavior.filter(|_| own.stage != Stage::None).map_or(&[][..], |behavior| behavior.bases(own));
            let goods = state.behaviors.goods(slot).map(|own| own.amount as u64 ^ u64::from(own.good.0) << 48);
            digest(words.into_iter().chain(goods).chain(bases.iter().map(|base| !base.to_bits())))
        });
        [
            digest([bits(agent.health) ^ bits(full_health), record.last_hit as u64]),
            digest([condition.flags.into(), condition.failure.map_or(0, |failure| failure as u64), progress]),
            digest(aim.into_iter().chain(point.unwrap_or_default().to_array().map(bits))),
            digest(multipliers.chain([record.level.into(), record.experience.to_bits(), belongings.into()])),
            Build::of(state, slot).digest(),
            digest([Habits::digest(state, slot)]),
        ]
    }

    /// The property of one `kind` of the agent in `slot`, which is alive.
    pub fn of(world: &World, slot: u32, kind: usize) -> Self {
        let state = &world.state;
        let agent = world.agent(state.store.slots.id(slot)).expect("it is alive");
        match kind {
            0 => Self::Health { health: agent.health, last_hit: state.combat.record(slot).last_hit },
            1 => Self::Condition(Condition::of(state, slot, &agent)),
            2 => Self::Purpose(purpose_of(state, slot, &agent)),
            3 => Self::Life(Box::new(Life::of(world, slot))),
            4 => Self::Build(Build::of(state, slot)),
            _ => Self::Habits(Box::new(Habits::of(state, slot))),
        }
    }

    /// Gives it to the agent in `slot`, unless that is impossible. With no agent there it does nothing.
    pub fn apply(&self, world: &mut World, slot: u32) -> Option<()> {
        let Some(reported) = reported(world, slot) else { return Some(()) };
        match *self {
            Self::Health { health, .. } if !(1e-38..=1e38).contains(&health) => return None,
            Self::Health { health, last_hit } => {
                world.state.store.slots.healths[slot as usize] = health;
                world.state.combat.record_mut(slot).last_hit = last_hit;
            }
            Self::Build(build) => build.apply(world, slot)?,
            Self::Condition(condition) => condition.apply(world, slot)?,
            Self::Purpose(purpose) => reported.purpose = purpose,
            Self::Life(ref life) => life.apply(world, slot)?,
            Self::Habits(ref habits) => habits.give(world, world.state.store.slots.id(slot)).ok()?,
        }
        Some(())
    }
}

impl Condition {
    const EFFECTS: [u8; 3] = [Self::SLOWED, Self::STUNNED, Self::BURNING];

    fn of(state: &SavedState, slot: u32, agent: &Agent) -> Self {
        let body = state.store.body(slot);
        let own = [
            (Self::HELD, !agent.moving),
            (Self::ASLEEP, body.flags.has(Flags::ASLEEP)),
            (Self::HIDDEN, body.has_mark(Body::HIDDEN)),
            (Self::SWAPPED, body.has_mark(Body::SWAPPED)),
        ];
        let effects = state.combat.record(slot).effects().map(|effect| effect.at(state.tick) > 0.0);
        let all = own.into_iter().chain(Self::EFFECTS.into_iter().zip(effects));
        Self {
            flags: all.filter(|&(_, is_set)| is_set).map(|(flag, _)| flag).sum(),
            failure: agent.failure,
            state: state.behaviors.get(slot).map(|own| (own.state, own.stage)),
        }
    }

    fn apply(self, world: &mut World, slot: u32) -> Option<()> {
        let has = |flag: u8| self.flags & flag != 0;
        let mut orders = world.orders();
        orders.set_held(slot, has(Self::HELD));
        orders.set_undrawn(slot, Body::HIDDEN, has(Self::HIDDEN));
        orders.set_undrawn(slot, Body::SWAPPED, has(Self::SWAPPED));
        orders.set_asleep(slot, has(Self::ASLEEP));
        let reported = reported(world, slot)?;
        reported.failure = self.failure;
        reported.effects = Self::EFFECTS.map(has);

        let SavedState { tick, store, behaviors, clock, .. } = &mut world.state;
        let Some((state, stage)) = self.state.filter(|_| behaviors.get(slot).is_some()) else { return Some(()) };
        let (agent, group) = behaviors.of_mut(slot, store.slots.group(slot))?;
        if usize::from(state) >= group.program.states.len() || stage == Stage::None {
            return None;
        }
        group.rebase(agent, clock.now);
        if agent.state != state {
            agent.entered_tick = *tick;
            agent.entered_time = clock.now;
        }
        agent.state = state;
        agent.stage = stage;
        agent.failure = self.failure;
        agent.hindrance = None;
        Some(())
    }
}

impl Life {
    fn of(world: &World, slot: u32) -> Self {
        let state = &world.state;
        let record = state.combat.record(slot);
        let life = world.life(state.store.slots.id(slot)).expect("it is alive");
        let values = state.behaviors.values(slot, state.store.slots.group(slot), state.clock.now);
        let held = state.behaviors.agents.get(slot as usize).map(|own| own.cargo).filter(|held| held.amount > 0);
        Self {
            level: record.level,
            experience: record.experience,
            multipliers: Some(record.multipliers).filter(|&own| own != Record::NEW.multipliers),
            values: values.map(|(_, value)| value).collect(),
            job: life.job.into(),
            cargo: held.map(|held| (state.names.text(held.good).into(), units(held.amount))),
            baggage: state.behaviors.baggage(slot, &state.names),
            home: life.home,
            workplace: life.workplace,
        }
    }

    fn apply(&self, world: &mut World, slot: u32) -> Option<()> {
        let Self { level, experience, home, workplace, .. } = *self;
        let multipliers = self.multipliers.unwrap_or(Record::NEW.multipliers);
        let record = Record { level, experience, multipliers, ..world.state.combat.record(slot).clone() };
        let (good, load) = self.cargo.as_ref().map_or(("", 0.0), |(good, load)| (good, *load));
        if !record.is_possible() || !(0.0..=MAX_AMOUNT).contains(&load) {
            return None;
        }
        *world.state.combat.record_mut(slot) = record;

        let mut context = world.behavior();
        let program = context.behaviors.group(context.store.slots.group(slot)).map(|own| own.program.clone());
        context.restore_values(slot, &self.values).ok()?;
        context
            .behaviors
            .set_baggage(slot, self.baggage.as_ref().unwrap_or(&Baggage::default()), context.names)
            .ok()?;
        if program.is_some() || !self.job.is_empty() || load > 0.0 || [home, workplace] != [SiteId::NONE; 2] {
            context.behaviors.reserve(context.store.slots.len());
        }
        if (slot as usize) < context.behaviors.agents.len() {
            context.behaviors[slot].job = context.names.add(&self.job).ok()?;
            context.behaviors[slot].cargo = Cargo { good: context.names.add(good).ok()?, amount: amount(load) };
            for (claim, site) in [(Claim::Home, home), (Claim::Workplace, workplace)] {
                context.claim(slot, claim, if context.sites.get(site).is_some() { site } else { SiteId::NONE });
            }
        }
        Some(())
    }
}

impl SiteGoods {
    pub fn of(state: &SavedState, id: SiteId) -> Option<Self> {
        let site = state.sites.get(id)?;
        let now = state.clock.now;
        let stocks = site.named_stocks(&state.names, now).map(|(good, amount)| (good.into(), amount)).collect();
        Some(Self { site: id, stocks, progress: site.progress(now), finished: site.work.finished })
    }

    pub fn apply(&self, state: &mut SavedState) -> Option<()> {
        // The site itself may still be on its way.
        if state.sites.get(self.site).is_none() {
            return Some(());
        }
        state
            .sites
            .restock(self.site, &self.stocks, self.progress, self.finished, &mut state.names, state.clock.now)
            .ok()
    }
}
