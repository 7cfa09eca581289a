//! What a corrected client is told of agents and sites when it changes, and how it takes that in.
//!
//! Each kind of fact has a mark: a quick hash, which is 0 for what a new agent has.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Agent, World};
use crate::agents::{Body, Flags, MAX_LEVEL};
use crate::behavior::{Hold, Stage};
use crate::combat::{Record, entry};
use crate::event::Failure;
use crate::id::{SiteId, TargetId};
use crate::sites::{MAX_AMOUNT, units};

const HELD: u8 = 1;
const ASLEEP: u8 = 2;
const HIDDEN: u8 = 4;
const PUPPET: u8 = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Fact {
    Health {
        health: f32,
        last_hit: i64,
    },
    /// Its flags have its effects above them. Its state comes with how far that has got.
    Condition {
        flags: u8,
        failure: Option<Failure>,
        state: Option<(u8, Stage)>,
    },
    Purpose(Purpose),
    Life(Box<Life>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Purpose {
    pub target: Option<TargetId>,
    /// Where it is heading, if that is no target.
    pub point: Option<Vec3>,
    pub foe: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Life {
    level: u32,
    experience: f64,
    multipliers: Option<[f32; 4]>,
    values: Vec<f64>,
    job: String,
    cargo: Option<(String, f64)>,
    /// Its home and its workplace.
    claims: [SiteId; 2],
}

/// A site's stocks and work.
#[derive(Serialize, Deserialize)]
pub(crate) struct Goods {
    site: SiteId,
    stocks: Vec<(String, f64)>,
    progress: f64,
    finished: bool,
}

impl Fact {
    pub const KINDS: usize = 4;
}

/// A number that is 0 only if all of `words` are, or by rare chance.
fn mark(words: impl IntoIterator<Item = u64>) -> u32 {
    let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = words.into_iter().fold(0, mix);
    (hash >> 32) as u32 | u32::from(hash != 0)
}

impl World {
    fn condition_of(&self, slot: u32, agent: &Agent) -> (u8, Option<Failure>, Option<(u8, Stage)>) {
        let (body, record) = (self.store.body(slot), self.combat.record(slot));
        let own = [
            !agent.moving,
            body.flags.has(Flags::ASLEEP),
            body.marks & Body::HIDDEN != 0,
            body.marks & Body::SWAPPED != 0,
        ];
        let effects = [record.slow, record.stun, record.burn].map(|effect| effect.at(self.tick) > 0.0);
        let flags = own.into_iter().chain(effects).rev().fold(0, |flags, is_set| flags << 1 | u8::from(is_set));
        (flags, agent.failure, self.minds.get(slot).map(|mind| (mind.state, mind.stage)))
    }

    fn purpose_of(&self, slot: u32, agent: &Agent) -> Purpose {
        let is_engaged = self.store.body(slot).marks & Body::ENGAGED != 0;
        let foe = if is_engaged { self.source_of(self.combat.fighters[slot as usize].foe) } else { 0 };
        Purpose { target: agent.target, point: agent.goal.filter(|_| agent.target.is_none()), foe }
    }

    pub(crate) fn marks_of(&self, slot: u32, agent: &Agent) -> [u32; Fact::KINDS] {
        let (record, troupe) = (self.combat.record(slot), self.minds.troupe(agent.group));
        let (bits, most) = (|float: f32| u64::from(float.to_bits()), self.groups[agent.group].settings.max_health);
        let (flags, failure, state) = self.condition_of(slot, agent);
        let state = state.map_or(0, |(state, stage)| u64::from(state) << 8 | stage as u64 ^ Stage::Doing as u64);
        let Purpose { target, point, foe } = self.purpose_of(slot, agent);
        let aim = [target.map_or(0, |id| id.0.0.into()), foe as u64, point.is_some().into()];
        let grown = record.multipliers.into_iter().map(|factor| bits(factor) ^ bits(1.0));
        let living = self.minds.all.get(slot as usize).map_or(0, |mind| {
            let usual = troupe.map(|troupe| troupe.program.job).unwrap_or_default();
            let own = [(mind.job.0 ^ usual.0).into(), mind.cargo.1 as u64, mind.claims[0].0, mind.claims[1].0];
            // A need's value is a line from its last change, and so changes its mark only then.
            let bases = troupe.filter(|_| mind.stage != Stage::None).map_or(&[][..], |troupe| troupe.bases(mind));
            mark(own.into_iter().chain(bases.iter().map(|base| !base.to_bits())))
        });
        [
            mark([bits(agent.health) ^ bits(most), record.last_hit.0 as u64]),
            mark([flags.into(), failure.map_or(0, |failure| failure as u64), state]),
            mark(aim.into_iter().chain(point.unwrap_or_default().to_array().map(bits))),
            mark(grown.chain([record.level.into(), record.experience.to_bits(), living.into()])),
        ]
    }

    /// The fact of one `kind` about a living agent.
    pub(crate) fn fact_of(&self, slot: u32, kind: usize) -> Fact {
        let (id, record) = (self.store.slots.id(slot), self.combat.record(slot));
        let (agent, life) = self.agent(id).zip(self.life(id)).expect("it is alive");
        match kind {
            0 => Fact::Health { health: agent.health, last_hit: record.last_hit.0 },
            1 => {
                let (flags, failure, state) = self.condition_of(slot, &agent);
                Fact::Condition { flags, failure, state }
            }
            2 => Fact::Purpose(self.purpose_of(slot, &agent)),
            _ => Fact::Life(Box::new(Life {
                level: record.level,
                experience: record.experience,
                multipliers: Some(record.multipliers).filter(|&own| own != Record::NEW.multipliers),
                values: self.values_of(id).into_iter().map(|value| value.1).collect(),
                job: life.job.into(),
                cargo: (life.cargo.1 > 0.0).then(|| (life.cargo.0.into(), life.cargo.1)),
                claims: [life.home, life.workplace],
            })),
        }
    }

    /// Takes in a fact about the agent in `slot`, unless that is impossible. With no agent there it does nothing.
    pub(crate) fn learn(&mut self, slot: u32, fact: &Fact) -> Option<()> {
        if self.shadow(slot).is_none() {
            return Some(());
        }
        match *fact {
            Fact::Health { health, last_hit } => {
                self.store.slots.healths[slot as usize] = Some(health).filter(|own| (1e-38..=1e38).contains(own))?;
                entry(&mut self.combat.records, slot).last_hit.0 = last_hit;
            }
            Fact::Condition { flags, failure, state } => {
                self.set_flag(slot, Flags::HELD, flags & HELD != 0);
                self.mark(slot, Body::HIDDEN, flags & HIDDEN != 0);
                self.mark(slot, Body::SWAPPED, flags & PUPPET != 0);
                self.set_flag(slot, Flags::ASLEEP, flags & ASLEEP != 0);
                let (group, now) = (self.store.slots.groups[slot as usize], self.clock.now);
                let shadow = self.shadow(slot)?;
                (shadow.failure, shadow.effects) = (failure, [4, 5, 6].map(|bit| flags >> bit & 1 != 0));
                if let Some((state, stage)) = state.filter(|_| self.minds.get(slot).is_some()) {
                    let (troupe, mind) =
                        (self.minds.troupes[group.index()].as_mut()?, &mut self.minds.all[slot as usize]);
                    troupe.program.steps.get(usize::from(state)).filter(|_| stage != Stage::None)?;
                    troupe.settle(mind, now);
                    mind.entered = if mind.state == state { mind.entered } else { (self.tick, now) };
                    (mind.state, mind.stage, mind.failure) = (state, stage, failure);
                }
            }
            Fact::Purpose(purpose) => self.shadow(slot)?.purpose = purpose,
            Fact::Life(ref life) => self.learn_life(slot, life)?,
        }
        Some(())
    }

    fn learn_life(&mut self, slot: u32, life: &Life) -> Option<()> {
        let (ids, multipliers) = ([self.store.slots.id(slot)], life.multipliers.unwrap_or(Record::NEW.multipliers));
        let is_possible = life.level <= MAX_LEVEL && multipliers.iter().all(|factor| (0.0..=1e6).contains(factor));
        (is_possible && (0.0..=1e15).contains(&life.experience)).then_some(())?;
        let record = entry(&mut self.combat.records, slot);
        (record.level, record.experience, record.multipliers) = (life.level, life.experience, multipliers);
        let program = self.minds.troupe(self.store.slots.groups[slot as usize]).map(|troupe| troupe.program.clone());
        for (name, &value) in program.iter().flat_map(|program| &program.values).zip(&life.values) {
            self.set_values(&ids, name, &[value], false).ok()?;
        }
        let (good, load) = life.cargo.as_ref().map_or(("", 0.0), |cargo| (&cargo.0, cargo.1));
        if program.is_some() || !life.job.is_empty() || load > 0.0 || life.claims != [SiteId::NONE; 2] {
            self.minds.reserve(self.store.slots.len());
        }
        if (slot as usize) < self.minds.all.len() {
            let load = crate::sites::amount(Some(load).filter(|load| (0.0..=MAX_AMOUNT).contains(load))?);
            (self.minds[slot].job, self.minds[slot].cargo) =
                (self.names.add(&life.job).ok()?, (self.names.add(good).ok()?, load));
            for (hold, site) in [Hold::Home, Hold::Workplace].into_iter().zip(life.claims) {
                self.hold(slot, hold, if self.sites.get(site).is_some() { site } else { SiteId::NONE });
            }
        }
        Some(())
    }

    pub(crate) fn goods_of(&self, id: SiteId) -> Option<Goods> {
        let (site, now) = (self.sites.get(id)?, self.clock.now);
        let stocks = site.stocks.iter().map(|stock| (self.names.text(stock.good).into(), units(stock.at(now))));
        Some(Goods { site: id, stocks: stocks.collect(), progress: site.progress(now), finished: site.work.finished })
    }

    pub(crate) fn mirror_goods(&mut self, Goods { site, stocks, progress, finished }: &Goods) -> Option<()> {
        self.restock(*site, stocks, *progress, *finished).ok()
    }
}
