//! Noises and alarms, and going to look: at a noise, where an enemy was last seen, or round what is in the way to one.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{CombatContext, Enemy};
use crate::agents::Flags;
use crate::behavior::{CombatReads, Inputs};
use crate::error::{Error, check, check_position};
use crate::id::{AgentId, GoalId, TowerId};
use crate::intent::Stance;
use crate::math::{MAX_COUNT, is_position};
use crate::orders::Waypoint;
use crate::spatial::Shape;
use crate::time::Tick;

/// The seconds for which an agent remembers what it has heard or glimpsed, unless it goes to look.
pub(crate) const REMEMBERED: f32 = 3.0;
/// One that has heard an alarm, or raised one, raises none for this many seconds.
const QUIET: f32 = 1.0;
/// One that could not get to an enemy ignores those that it cannot go straight to for this many.
const DISCOURAGED: f32 = 8.0;
/// It has reached a place within this many metres, and a new place that is so near is the same.
const NEAR: f32 = 1.0;
/// With a narrow view it turns by this angle, in radians, each time that it is reviewed while it looks round.
const GLANCE: f32 = 0.5;

/// What draws an agent to a place.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Cue {
    Noise,
    /// An enemy that it sees and cannot go straight to, or has lost.
    Glimpse,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Search {
    place: Vec3,
    /// Where it set out from, and whether it goes back there. Otherwise it chases again.
    home: Vec3,
    returns: bool,
    /// The way that it kept watch there.
    facing: Vec2,
    /// When it gives up, once it is there.
    ends: Option<Tick>,
}

impl Search {
    fn is_possible(&self) -> bool {
        is_position(self.place) && is_position(self.home) && self.facing.length() < 1.01
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Awareness {
    /// Until when it counts as having heard something, raises no alarm, and ignores glimpses.
    pub hears_until: Tick,
    quiet_until: Tick,
    discouraged_until: Tick,
    /// What it has yet to go and look at, and until when.
    cue: Option<(Cue, Vec3, Tick)>,
    search: Option<Search>,
}

impl Awareness {
    /// Where it set out from, if it is searching.
    pub fn home(&self) -> Option<Vec3> {
        self.search.map(|search| search.home)
    }

    pub fn is_possible(&self) -> bool {
        self.hears_until < MAX_COUNT
            && self.cue.is_none_or(|cue| is_position(cue.1))
            && self.search.is_none_or(|search| search.is_possible())
    }
}

impl CombatContext<'_> {
    /// Those within `radius` hear it, through walls too. If `source` has a team, only its enemies do.
    pub fn make_noise(&mut self, position: Vec3, radius: f32, source: i64) -> Result<(), Error> {
        check_position("position", position).and(check("radius", radius, 0.0, 10_000.0))?;
        let teams = self.locate_source(source).map_or(u32::MAX, |(_, team)| self.goals.hostile_teams(team));
        self.sound(position, radius, teams, position);
        Ok(())
    }

    /// Where a source of damage is, and its team.
    fn locate_source(&self, source: i64) -> Option<(Vec3, u8)> {
        if let Some(slot) = self.store.slots.find(AgentId(source as u64)) {
            return Some((self.store.body(slot).position, self.group_of(slot).team));
        }
        let tower =
            self.combat.towers.get(&TowerId(source)).map(|tower| (tower.settings.position, tower.settings.team));
        tower.or_else(|| self.goals.by_source(source).map(|id| (self.goals[id].ground, self.goals[id].team)))
    }

    /// The agents of `teams` round `center` hear of something at `place`.
    fn sound(&mut self, center: Vec3, radius: f32, teams: u32, place: Vec3) {
        let groups = &*self.groups;
        let listeners = self.store.ids_in(&Shape::Sphere { center, radius }, groups, None, |body| {
            let group = &groups[body.group].settings;
            teams >> group.team & 1 != 0 && !group.pickup && !body.is_engaged()
        });
        for id in listeners {
            self.notice(id.slot(), Cue::Noise, place);
        }
    }

    pub(super) fn notice(&mut self, slot: u32, cue: Cue, place: Vec3) {
        let until = self.after(REMEMBERED);
        let mut awareness = self.combat.awareness.get(slot).copied().unwrap_or_default();
        let is_news = cue == Cue::Noise && awareness.hears_until <= self.tick;
        if cue == Cue::Noise {
            awareness.hears_until = until;
            awareness.quiet_until = awareness.quiet_until.max(self.after(QUIET));
        } else if self.tick < awareness.discouraged_until {
            return;
        }
        awareness.cue = Some((cue, place, until));
        self.combat.awareness.insert(slot, awareness);
        if is_news {
            self.behavior().notify(slot, Inputs::NOISE);
        }
    }

    /// An agent tells those of its team round it of an enemy at `place`, if its group does that.
    #[inline]
    pub(super) fn raise_alarm(&mut self, slot: u32, place: Vec3) {
        let group = self.group_of(slot);
        let (radius, team) = (group.senses.alarm_radius, group.team);
        if radius > 0.0 && self.combat.awareness.get(slot).is_none_or(|own| own.quiet_until <= self.tick) {
            self.sound(self.store.body(slot).position, radius, 1 << team, place);
            let awareness = self.combat.awareness.get(slot).copied().unwrap_or_default();
            self.combat.awareness.insert(slot, Awareness { quiet_until: self.after(QUIET), ..awareness });
        }
    }

    /// An agent has been hit by `source`, and lives.
    #[inline]
    pub(super) fn react_to_hit(&mut self, slot: u32, source: i64) {
        let senses = self.group_of(slot).senses;
        let attacker = AgentId(source as u64);
        if self.store.slots.find(attacker).is_some() {
            self.provoke(slot, Enemy::Agent(attacker));
        } else if senses.retaliates
            && let Some(id) = self.goals.by_source(source)
            && self.goals.is_hunted(&self.goals[id], self.group_of(slot).team)
        {
            self.provoke(slot, Enemy::Target(id));
            self.notice(slot, Cue::Glimpse, self.goals[id].ground);
        }
        if senses.alarm_radius > 0.0 {
            let place = self.locate_source(source).map_or(self.store.body(slot).position, |(place, _)| place);
            self.raise_alarm(slot, place);
        }
    }

    /// Whether an agent is free to fight, and has nothing to do but stand or guard a post.
    pub(super) fn can_search(&self, slot: u32) -> bool {
        let (body, steering) = self.store.get(slot);
        let is_idle = match self.orders.moves.get(slot) {
            Some(order) => order.waypoint.is_post,
            None => body.order == GoalId::ANY && steering.goal == GoalId::ANY,
        };
        is_idle && !body.is_engaged() && self.stance(slot) == Stance::Free
    }

    /// Moves this tick's share of those who have noticed something on.
    pub(super) fn review_searches(&mut self) {
        for slot in self.combat.awareness.share(self.tick, self.combat.scan_period(self.settings)) {
            let Some(mut awareness) = self.combat.awareness.get(slot).copied() else { continue };
            self.review_search(slot, &mut awareness);
            let Awareness { hears_until, quiet_until, discouraged_until, cue, search } = awareness;
            let matters =
                cue.is_some() || search.is_some() || self.tick < hears_until.max(quiet_until).max(discouraged_until);
            self.combat.awareness.set(slot, matters.then_some(awareness));
        }
    }

    fn review_search(&mut self, slot: u32, awareness: &mut Awareness) {
        let waypoint = self.orders.moves.get(slot).map(|order| order.waypoint);
        // Any other order ends a search.
        awareness.search.take_if(|search| !waypoint.is_some_and(|own| own.is_post && own.position == search.place));
        let body = *self.store.body(slot);
        awareness.cue.take_if(|&mut (_, _, until)| until <= self.tick || body.is_engaged());
        if body.is_engaged() {
            return;
        }
        if let Some((cue, place, _)) = awareness.cue.take_if(|_| self.can_search(slot)) {
            let is_posted = body.flags.has(Flags::ROUTED) || !self.groups[body.group].chases;
            let home = waypoint.map_or(body.position, |post| post.position);
            let facing = waypoint.map_or_else(|| self.watch_of(slot), |post| post.rank.facing);
            let search = awareness.search.unwrap_or(Search { place, home, returns: is_posted, facing, ends: None });
            let is_new = awareness.search.is_none() || search.place.distance(place) > NEAR;
            awareness.search = Some(Search { place: if is_new { place } else { search.place }, ends: None, ..search });
            if is_new {
                let there = Waypoint { radius: NEAR, nearby: cue == Cue::Noise, ..Waypoint::guard_post(place) };
                self.orders().send_to(slot, there);
            }
        } else if let Some(search) = &mut awareness.search {
            let group = self.group_of(slot);
            let is_at_leash = group.attack.leash > 0.0 && body.position.distance(search.home) > group.attack.leash;
            let has_failed = self.orders.moves[slot].failure.is_some() && !self.orders.moves[slot].waypoint.nearby;
            if is_at_leash || has_failed {
                awareness.discouraged_until = self.after(DISCOURAGED);
            } else if !body.flags.has(Flags::ARRIVED) || self.looks_round(slot, search) {
                return;
            }
            let Search { home, returns, facing, .. } = *search;
            awareness.search = None;
            if returns {
                self.orders().send_to(slot, Waypoint::guard_post(home).facing(facing));
            } else {
                self.orders().chase(slot, GoalId::ANY);
            }
        }
    }

    /// The way that an agent faces if its view is narrow, and otherwise zero.
    pub(super) fn watch_of(&self, slot: u32) -> Vec2 {
        let is_narrow = self.group_of(slot).senses.sight_angle < 360.0;
        if is_narrow { self.store.get(slot).1.kinematics.facing.xz().normalize_or_zero() } else { Vec2::ZERO }
    }

    /// An agent is at the place of its `search`. Returns whether it goes on looking.
    fn looks_round(&mut self, slot: u32, search: &mut Search) -> bool {
        let senses = self.group_of(slot).senses;
        if senses.sight_angle < 360.0 {
            let facing = self.store.get(slot).1.kinematics.facing.xz().normalize_or(Vec2::X);
            self.orders().face(slot, Vec2::from_angle(GLANCE).rotate(facing));
        }
        senses.search_time > 0.0 && self.tick < *search.ends.get_or_insert(self.after(senses.search_time))
    }
}
