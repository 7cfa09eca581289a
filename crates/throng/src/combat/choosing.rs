//! An agent's turn: it makes sure of its enemy, or chooses another.

use std::cell::Cell;

use glam::{Vec3, Vec3Swizzles};

use super::arena::body_of;
use super::sieges::SIEGE_REACH;
use super::sight::{Line, TRIES};
use super::{Arena, Enemy, Fighter};
use crate::agents::{Body, Choice, Gait, GroupSettings, SteeringState};
use crate::id::GoalId;
use crate::intent::Stance;
use crate::nav::Kind;
use crate::spatial::Cylinder;

/// It keeps an enemy until that is this many times as far as it would notice it.
const KEEPS: f32 = 1.5;
/// It leaves its way for the obstacle at its breach within this many metres of its range.
const CLOSES: f32 = 3.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sighting {
    pub enemy: Enemy,
    pub body: Cylinder,
    pub velocity: Vec3,
    pub in_range: bool,
    /// The line to it, once that has been tried.
    pub line: Option<Line>,
}

/// What one agent's turn came to.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Plan {
    /// Its place on the list of the engaged.
    pub place: u32,
    pub sighting: Option<Sighting>,
    pub stance: Stance,
    /// Whether the line to its enemy was tried.
    pub thorough: bool,
    /// Where an enemy is that it sees and cannot go straight to.
    pub glimpse: Option<Vec3>,
}

/// The least is the best: a target's priority, what the choice goes by, and the distance.
type Rank = (i16, f32, f32);

pub(super) fn rank(choice: Choice, priority: u8, health: Option<f32>, distance: f32) -> Rank {
    let key = match choice {
        Choice::Nearest => 0.0,
        Choice::Weakest => health.unwrap_or(f32::MAX),
        Choice::Strongest => -health.unwrap_or(0.0),
    };
    (-i16::from(priority), key, distance)
}

struct Seeker<'a> {
    arena: &'a Arena<'a>,
    body: &'a Body,
    steering: &'a SteeringState,
    fighter: &'a Fighter,
    group: &'a GroupSettings,
    stance: Stance,
    /// What it is chasing, or would be if it were not fighting.
    chased: GoalId,
    anchor: Vec3,
    leash: f32,
    glimpse: Cell<Option<Vec3>>,
}

impl Arena<'_> {
    /// Where an agent's leash is tied if not where its fight began, and how long it is.
    fn leash_of(&self, slot: u32, body: &Body) -> (Option<Vec3>, f32) {
        let own = self.groups[body.group].settings.attack.leash;
        if body.order == GoalId::ANY {
            return (None, own);
        }
        let Some(order) = self.orders.moves.get(slot) else {
            let Some(lead) = self.orders.leads.get(&body.order) else { return (None, own) };
            return (Some(self.goals[body.order].ground), if lead.leash > 0.0 { lead.leash } else { own });
        };
        let home = || self.combat.awareness.get(slot).and_then(|own| own.home());
        (order.waypoint.is_post.then(|| home().unwrap_or(order.waypoint.position)), own)
    }

    /// The turn of the agent in `slot`.
    pub fn plan(&self, slot: u32, stance: Stance) -> Plan {
        let ((body, steering), fighter) = (self.store.get(slot), &self.combat.fighters[slot as usize]);
        let engaged = body.is_engaged();
        let stance = if stance == Stance::Free && self.tick < fighter.leashed { Stance::Passive } else { stance };
        let (post, leash) = self.leash_of(slot, body);
        let seeker = Seeker {
            arena: self,
            body,
            steering,
            fighter,
            group: &self.groups[body.group].settings,
            stance,
            chased: if engaged { fighter.chased } else { steering.goal },
            anchor: post.unwrap_or(if engaged { fighter.anchor } else { body.position }),
            leash,
            glimpse: Cell::new(None),
        };
        let kept = seeker.sight(fighter.enemy, KEEPS).filter(|_| stance != Stance::Passive);
        let acts = kept.is_some_and(|kept| kept.in_range && self.tick >= fighter.ready.max(fighter.lands));
        let thorough = acts || !engaged || self.tick >= fighter.checks;
        let kept = kept.and_then(|kept| if thorough { seeker.open(kept) } else { Some(kept) });
        let content = kept.is_some_and(|kept| kept.in_range || !thorough || fighter.lands != 0);
        let sighting = if content || stance == Stance::Passive { kept } else { seeker.choose().or(kept) };
        Plan { place: 0, sighting, stance, thorough, glimpse: seeker.glimpse.get() }
    }
}

impl Seeker<'_> {
    fn own(&self) -> Cylinder {
        Cylinder::of(self.body.position, self.group)
    }

    /// `enemy`, if it may be fought, walls aside, from up to `slack` times as far as it would be noticed.
    fn sight(&self, enemy: Enemy, slack: f32) -> Option<Sighting> {
        let (attack, range) = (&self.group.attack, self.group.attack_range);
        let (body, velocity) = self.arena.find(enemy, self.group.team, self.own().middle())?;
        let (gap, is_current) = (self.own().gap(body), enemy == self.fighter.enemy);
        // It keeps pace with an enemy that walks away, and would never lose that one.
        let is_at_leash = self.leash > 0.0 && self.body.position.distance(self.anchor) > self.leash + range;
        if !is_current && !self.is_in_view(enemy, body) {
            return None;
        }
        let follows = match (self.stance, enemy) {
            (Stance::Free, Enemy::Agent(_)) if is_at_leash && self.fighter.lands == 0 && velocity != Vec3::ZERO => {
                return None;
            }
            (Stance::Only(goal), Enemy::Target(own)) if goal != own => return None,
            (Stance::Only(_), Enemy::Agent(_)) => return None,
            (_, Enemy::Barrier(key)) if !self.arena.may_break(key, self.chased) => return None,
            _ if is_current && self.fighter.lands != 0 => true,
            (Stance::Stand | Stance::Passive, _) => false,
            (_, Enemy::Barrier(_)) => gap <= (range + SIEGE_REACH) * slack,
            // A field leads there better than a straight line.
            (_, Enemy::Target(own)) if own == self.chased => false,
            _ => {
                let noticed =
                    gap <= attack.aggro_range * slack || (is_current && self.arena.tick < self.fighter.provoked);
                let tether = Cylinder { feet: self.anchor, ..self.own() }.gap(body);
                noticed && (self.leash == 0.0 || tether <= self.leash + range)
            }
        };
        (gap <= range || follows).then_some(Sighting { enemy, body, velocity, in_range: gap <= range, line: None })
    }

    /// It needs no eyes for what it chases or besieges, and in a fight it looks all round.
    #[inline]
    fn is_in_view(&self, enemy: Enemy, body: Cylinder) -> bool {
        self.group.senses.is_in_view(self.steering.kinematics.facing.xz(), (body.feet - self.body.position).xz())
            || self.body.is_engaged()
            || enemy == Enemy::Target(self.chased)
            || matches!(enemy, Enemy::Barrier(_))
    }

    /// `sighting` with its line, if it can hit that from here or go straight to where it can.
    fn open(&self, sighting: Sighting) -> Option<Sighting> {
        let (level, own, body) = (self.arena.level, self.own(), sighting.body);
        let from = if self.steering.gait == Gait::Climb { own.feet } else { own.middle() };
        let short = (body.radius + self.group.attack_range).min(own.feet.xz().distance(body.feet.xz()));
        let stop = body.feet + (own.feet - body.feet).normalize_or_zero() * short;
        let can_go = || match self.steering.gait {
            Gait::Walk => level.leads_straight(own.feet, self.steering.cell, stop),
            gait => gait == Gait::Fly,
        };
        let is_engageable = sighting.in_range || can_go();
        // An agent that is chasing a target has no use for a glimpse.
        let is_chasing = self.steering.goal != GoalId::ANY && !self.body.is_engaged();
        let wants_glimpse = (!is_chasing || self.arena.orders.moves.get(self.steering.slot).is_some())
            && self.glimpse.get().is_none()
            && !matches!(sighting.enemy, Enemy::Barrier(_));
        if !is_engageable && !wants_glimpse {
            return None;
        }
        let line = Some(self.arena.line_to(from, own, sighting.enemy, body)?);
        if is_engageable {
            return Some(Sighting { line, ..sighting });
        }
        self.glimpse.set(Some(body.feet));
        None
    }

    fn choose(&self) -> Option<Sighting> {
        let Arena { goals, combat, .. } = self.arena;
        // The best is nearly always in the open, so no line is tried until that has failed.
        let best = self.best(false).and_then(|best| self.open(best).or_else(|| self.best(true)));
        if best.is_some() || combat.barriers.is_empty() {
            return best;
        }
        let in_the_way = self.arena.barrier_in_the_way(self.steering.slot, self.chased);
        let at_breach = || {
            let is_besieger = goals[self.chased].kind == Kind::Breach;
            let breach = combat.breaches.iter().find(|breach| is_besieger && breach.goal == self.chased)?;
            let barrier = self.sight(Enemy::Barrier(breach.key), 1.0)?;
            self.open(barrier).filter(|_| self.own().gap(barrier.body) <= self.group.attack_range + CLOSES)
        };
        in_the_way.and_then(|key| self.open(self.sight(Enemy::Barrier(key), 1.0)?)).or_else(at_breach)
    }

    fn best(&self, tries_lines: bool) -> Option<Sighting> {
        let (Arena { goals, store, combat, groups, .. }, group, own) = (self.arena, self.group, self.own());
        let (choice, mut best, mut least, mut tries) = (group.attack.choice, None, (i16::MAX, 0.0, 0.0), TRIES);
        let noticed = if self.stance == Stance::Free { group.attack.aggro_range } else { 0.0 };
        let reach = noticed.max(group.attack_range) + group.radius;
        // It does not turn aside for a lesser enemy than the one that it chases.
        if let Some(chased) = Some(&goals[self.chased]).filter(|goal| goals.is_hunted(goal, group.team)) {
            least = rank(choice, chased.priority, None, own.gap(body_of(chased)).next_up());
            least = if own.gap(body_of(chased)) <= reach { least } else { (i16::MAX, 0.0, 0.0) };
        }
        let mut offer = |enemy: Enemy, priority: u8, health: Option<f32>| {
            let mut sighting = self.sight(enemy, 1.0).filter(|_| tries > 0)?;
            let rank = rank(choice, priority, health, own.gap(sighting.body));
            (rank < least).then_some(())?;
            if tries_lines {
                let open = self.open(sighting);
                tries -= u32::from(open.is_none());
                sighting = open?;
            }
            (best, least) = (Some(sighting), rank);
            Some(rank)
        };
        self.arena.targets_near(own.feet, reach, group.team, |enemy, _| {
            if let Enemy::Target(id) = enemy {
                offer(enemy, goals[id].priority, None);
            }
        });
        let (reach, mut bar) = (reach + store.widest(groups) + group.height, f32::MAX);
        combat.threats.each(own.feet, reach, goals.hostile_teams(group.team), |seen, distance| {
            let health = || store.slots.healths[seen.slot as usize];
            let beaten = choice != Choice::Nearest && rank(choice, 0, Some(health()), 0.0).1 > bar;
            if seen.slot == self.steering.slot || beaten {
                return reach;
            }
            let taken = offer(Enemy::Agent(store.slots.id(seen.slot)), 0, (choice != Choice::Nearest).then(health));
            bar = taken.map_or(bar, |rank| rank.1);
            if choice == Choice::Nearest && taken.is_some() { distance } else { reach }
        });
        best
    }
}
