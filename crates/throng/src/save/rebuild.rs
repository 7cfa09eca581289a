//! Making a world from the durable part of a save alone. All goes in by the rules of commands, so any value may come.
//! Ids stay. Agents stand still at first, begin their states anew, and find their routes again.

use glam::Vec3;

use super::durable::{Lists, SavedAgent, SavedMind, SavedRecord, SavedShot, SavedSite, SavedStop, Setup};
use super::{Command, World};
use crate::agents::{Body, Effects, Flags, Gait, Stat, SteeringState, TEAMS, check_team};
use crate::behavior::Hold;
use crate::combat::{Foe, Shot, Tower, entry};
use crate::error::{Error, check, check_position, check_vector};
use crate::id::{AgentId, GroupId, ProjectileId, SiteId};
use crate::orders::{Itinerary, Stop};

use crate::motion::{self, Placing};
use crate::time::Clock;

const IMPOSSIBLE: Error = Error::Unknown { what: "id" };
/// The latest tick, and time on the clock.
const MAX_TIME: f64 = 1e15;

impl World {
    /// It must be new, but for its level and fixtures.
    pub(super) fn rebuild(&mut self, setup: Setup, lists: Lists, agents: &[SavedAgent]) -> Result<(), Error> {
        [setup.tick, setup.clock[0], setup.clock[1]]
            .into_iter()
            .chain(setup.issued)
            .try_for_each(|time| check("time", time as f64, 0.0, MAX_TIME))?;
        self.configure(setup.settings.clone())?;
        (self.tick, self.clock) = (setup.tick, Clock::at(setup.clock));
        for (team, foes) in (0..TEAMS).zip(&setup.hostility) {
            (0..TEAMS).for_each(|other| self.goals.set_hostile([team, other], foes >> other & 1 != 0));
        }
        self.rebuild_members(&setup)?;
        self.rebuild_sites(&setup, &lists.sites)?;
        self.rebuild_agents(lists.generations, agents)?;
        lists.records.iter().try_for_each(|record| self.rebuild_record(record))?;
        lists.minds.iter().try_for_each(|mind| self.rebuild_mind(mind))?;
        for (slot, target) in lists.chases {
            self.apply(Command::Chase { ids: self.ids_at(slot)?, target })?;
        }
        lists.errands.iter().try_for_each(|(slot, stops, patrol)| self.rebuild_errand(*slot, stops, *patrol))?;
        agents.iter().try_for_each(|agent| self.rebuild_flags(agent))?;
        lists.shots.iter().try_for_each(|shot| self.rebuild_shot(shot))?;
        for (key, _, is_breakable) in setup.fixtures {
            is_breakable.then(|| self.set_breakable(key, true)).transpose()?;
        }
        setup.keys.into_iter().try_for_each(|(key, handle)| self.set_key(key, Some(handle)))?;
        self.minds.entered.clear();
        self.pending.clear();
        let (deaths, remains) = setup.unreported;
        remains.iter().try_for_each(|it| check_vector("position", it.position, 2.0 * crate::MAX_COORDINATE))?;
        (self.pending.deaths, self.pending.remains) = (deaths, remains);
        Ok(())
    }

    fn ids_at(&self, slot: u32) -> Result<Vec<AgentId>, Error> {
        let slots = &self.store.slots;
        ((slot as usize) < slots.len() && slots.is_used(slot)).then(|| vec![slots.id(slot)]).ok_or(IMPOSSIBLE)
    }

    /// An id that is not in use is filled, and freed again once those after it have been given out.
    fn rebuild_members(&mut self, setup: &Setup) -> Result<(), Error> {
        let (mut unused_pools, mut unused_groups) = (Vec::new(), Vec::new());
        for (id, settings) in &setup.projectiles {
            check("id", id.0, self.combat.pools.len() as f64, 1e4)?;
            while self.add_pool(settings.clone())? != *id {
                unused_pools.push(ProjectileId(self.combat.pools.len() as u16 - 1));
            }
        }
        for (id, settings, character) in &setup.groups {
            check("id", id.0, self.groups.len() as f64, 1e4)?;
            while self.create_group(settings.clone())? != *id {
                unused_groups.push(GroupId(self.groups.len() as u16 - 1));
            }
            self.set_character(*id, character.clone())?;
        }
        unused_pools.into_iter().try_for_each(|id| self.remove_pool(id))?;
        unused_groups.into_iter().try_for_each(|id| self.remove_group(id))?;
        for &(id, target, source) in &setup.targets {
            self.goals.offer(id.0).ok_or(IMPOSSIBLE)?;
            self.create_target(target)?;
            self.goals[id.0].source = source;
        }
        for (id, settings) in &setup.towers {
            settings.validate()?;
            self.combat.towers.insert(*id, Tower { settings: settings.clone(), ready: 0 });
        }
        self.combat.sources = setup.issued[0] as i64;
        Ok(())
    }

    fn rebuild_sites(&mut self, setup: &Setup, sites: &[SavedSite]) -> Result<(), Error> {
        for alike in sites.chunk_by(|a, b| a.settings == b.settings) {
            let settings = setup.site_settings.get(alike[0].settings as usize).ok_or(IMPOSSIBLE)?;
            let (ids, positions): (Vec<_>, Vec<_>) = alike.iter().map(|site| (site.id, site.position)).unzip();
            self.sites.offer(&ids).ok_or(IMPOSSIBLE)?;
            (self.create_sites(settings.clone(), &positions)? == ids).then_some(()).ok_or(IMPOSSIBLE)?;
        }
        for SavedSite { id, stocks, progress, finished, claims, .. } in sites {
            self.restock(*id, stocks, *progress, *finished)?;
            (0..(*claims).min(1 << 16)).try_for_each(|_| self.claim_for_script(*id, AgentId::NONE).map(drop))?;
        }
        for (id, pipe) in &setup.pipes {
            check("id", id.0 as f64, self.sites.issued()[1] as f64 + 1.0, setup.issued[2] as f64)?;
            self.sites.resume_issuing([0, id.0 - 1]);
            self.lay_pipe(pipe)?;
        }
        self.sites.resume_issuing([setup.issued[1], setup.issued[2]]);
        self.sites.news.clear();
        Ok(())
    }

    pub(super) fn restock(
        &mut self,
        id: SiteId,
        stocks: &[(String, f64)],
        progress: f64,
        finished: bool,
    ) -> Result<(), Error> {
        for (good, amount) in stocks {
            self.change_stock(id, good, -crate::sites::MAX_AMOUNT)?;
            self.change_stock(id, good, *amount)?;
        }
        self.set_progress(id, progress)?;
        self.sites.get_mut(id).ok_or(IMPOSSIBLE)?.work.finished = finished;
        Ok(())
    }

    fn rebuild_agents(&mut self, generations: Vec<u32>, agents: &[SavedAgent]) -> Result<(), Error> {
        self.store.slots.expect(generations, agents.iter().map(|agent| agent.slot)).ok_or(IMPOSSIBLE)?;
        for &SavedAgent { position, health, group, heading, .. } in agents {
            let (level, settings) = (&self.level, &self.groups.get(group)?.settings);
            check_vector("position", position, 2.0 * crate::MAX_COORDINATE)
                .and(check("health", health, 1e-38, 1e38))?;
            let on_wall = (settings.movement == crate::Movement::Climb)
                .then(|| motion::keep_place(level, settings, position, Gait::Climb));
            let flies = settings.movement == crate::Movement::Fly;
            let kept = || motion::keep_place(level, settings, position, if flies { Gait::Fly } else { Gait::Walk });
            let placing = kept().or(on_wall.flatten()).or_else(|| motion::place(level, settings, position).ok());
            let placing = placing.or_else(|| motion::place_anywhere(level, settings, position));
            let Placing { position, gait, cell } = placing.unwrap_or(Placing { position, gait: Gait::Fall, cell: 0 });
            let slot = self.store.slots.allocate(group, health).slot();
            let facing = super::heading_to_vector(heading);
            self.store.insert(Body::new(position, group), SteeringState::new(slot, gait, cell, facing), &self.groups);
            self.groups[group].count += 1;
            self.give_mind(slot);
        }
        Ok(())
    }

    fn rebuild_record(&mut self, saved: &SavedRecord) -> Result<(), Error> {
        let (ids, slot) = (self.ids_at(saved.slot)?, saved.slot);
        let (health, [slow, stun, burn]) = (self.store.slots.healths[slot as usize], saved.effects);
        self.set_levels(&ids, saved.level)?;
        for (stat, factor) in
            [Stat::Health, Stat::Damage, Stat::Speed, Stat::AttackRate].into_iter().zip(saved.multipliers)
        {
            self.set_multiplier(&ids, stat, factor)?;
        }
        let effects =
            Effects { slow: slow[0], slow_time: slow[1], stun_time: stun[1], burn: burn[0], burn_time: burn[1] };
        self.apply(Command::Afflict { ids, effects, source: saved.sources[1] })?;
        check("experience", saved.experience, 0.0, 1e15)?;
        let record = entry(&mut self.combat.records, slot);
        (record.experience, record.last_hit.0, self.store.slots.healths[slot as usize]) =
            (saved.experience, saved.sources[0], health);
        Ok(())
    }

    fn rebuild_mind(&mut self, saved: &SavedMind) -> Result<(), Error> {
        let (ids, slot) = (self.ids_at(saved.slot)?, saved.slot);
        self.minds.reserve(self.store.slots.len());
        if let Some(program) = self.minds.troupe(self.store.body(slot).group).map(|troupe| troupe.program.clone()) {
            for (name, &value) in program.values.iter().zip(&saved.values) {
                self.set_values(&ids, name, &[value], false)?;
            }
            let state = &program.steps.get(usize::from(saved.state)).ok_or(IMPOSSIBLE)?.state;
            (saved.state > 0).then(|| self.set_state(&ids, &state.name)).transpose()?;
        }
        self.set_job(&ids, &saved.job)?;
        (saved.cargo.1 > 0.0).then(|| self.set_cargo(&ids, &saved.cargo.0, saved.cargo.1)).transpose()?;
        for (hold, site) in [Hold::Home, Hold::Workplace, Hold::Script].into_iter().zip(saved.claims) {
            if site != SiteId::NONE && self.sites.get(site).is_some() {
                self.hold(slot, hold, site);
            }
        }
        self.minds.all[slot as usize].adopted = saved.adopted;
        Ok(())
    }

    fn rebuild_errand(&mut self, slot: u32, stops: &[SavedStop], patrol: u32) -> Result<(), Error> {
        self.ids_at(slot).and(check("stops", stops.len() as f64, f64::from(patrol).max(1.0), 4096.0))?;
        let stop = |&SavedStop {
                        position,
                        radius,
                        company: [party, order_id, formation],
                        priority,
                        flags: [nearby, fights, is_post],
                    }| {
            check_position("position", position)
                .and(check("radius", radius, 0.0, 1000.0))
                .and(check("party", party, 0.0, 16e6))?;
            self.convoys = self.convoys.max(order_id.saturating_add(1));
            Ok(Stop { position, radius, party, order_id, formation, priority, nearby, fights, is_post })
        };
        let mut stops = stops.iter().map(stop).collect::<Result<std::collections::VecDeque<_>, Error>>()?;
        let first = stops.pop_front().ok_or(IMPOSSIBLE)?;
        self.errands.reserve(self.store.slots.len());
        self.interrupt(slot, true);
        self.errands[slot].later =
            (!stops.is_empty()).then(|| Box::new(Itinerary { stops, patrol: patrol as usize, misses: 0 }));
        self.begin(slot, first);
        Ok(())
    }

    fn rebuild_flags(&mut self, agent: &SavedAgent) -> Result<(), Error> {
        let (slot, has) = (agent.slot, |flag: u8| agent.flags & flag != 0);
        if has(SavedAgent::STANDS) {
            self.hold_ground(slot);
        } else if has(SavedAgent::INTERRUPTED)
            && self.minds.get(slot).is_some_and(|mind| mind.stage != crate::behavior::Stage::Interrupted)
        {
            self.interrupt(slot, false);
        }
        for (flag, own) in [(Flags::HELD, SavedAgent::HELD), (Flags::ASLEEP, SavedAgent::ASLEEP)] {
            has(own).then(|| self.set_flag(slot, flag, true));
        }
        self.set_puppet(slot, has(SavedAgent::PUPPET));
        Ok(())
    }

    fn rebuild_shot(&mut self, saved: &SavedShot) -> Result<(), Error> {
        let SavedShot { kind, position, velocity, source, power, team, age } = *saved;
        check_team(team).and(check("power", power, 0.0, 1e38)).and(check("age", age, 0.0, 1e7))?;
        // One that has flown out of all bounds can hit nothing any more.
        if check_position("position", position).is_ok() && velocity.abs().cmplt(Vec3::splat(2e4)).all() {
            let (victim, pierced) = (Foe::None, Default::default());
            self.pool(kind)?.shots.push(Shot {
                position,
                velocity,
                source,
                victim,
                power,
                team,
                age,
                spent: false,
                pierced,
            });
        }
        Ok(())
    }
}
