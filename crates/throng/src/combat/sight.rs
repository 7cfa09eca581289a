//! What an agent can see: within its view, from the height of its eyes, and so over low cover.

use glam::{Vec3, Vec3Swizzles};

use super::arena::body_of;
use super::{Combat, Enemy, is_prey};
use crate::agents::{EYE_HEIGHT, Flags, Gait, Groups};
use crate::id::GoalId;
use crate::level::Level;
use crate::nav::Goals;
use crate::spatial::{Cylinder, Store};

/// The most enemy agents that one look tries the line to.
pub(super) const TRIES: u32 = 12;
/// How far behind the face of a wall a line is tried, in metres.
const INTO_WALL: f32 = 0.02;

/// A line between two bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Line {
    Level,
    FromEyes,
    ToHead,
}

fn head(body: Cylinder) -> Vec3 {
    body.feet + Vec3::Y * (EYE_HEIGHT * body.height)
}

impl Line {
    /// For the body `own`, which strikes from `from`.
    #[inline]
    pub(super) fn ends(self, from: Vec3, own: Cylinder, other: Cylinder) -> [Vec3; 2] {
        match self {
            Self::Level => [from, other.middle()],
            Self::FromEyes => [head(own), other.middle()],
            Self::ToHead => [head(own), head(other)],
        }
    }
}

/// The first line that is clear. One that strikes from its feet clings to a wall, and has no other.
#[inline]
pub(super) fn line_to(level: &Level, from: Vec3, own: Cylinder, enemy: Enemy, body: Cylinder) -> Option<Line> {
    let radius = enemy.solid_radius(body);
    let [start, end] = Line::Level.ends(from, own, body);
    let Some(share) = level.obstruction(start, end, radius) else { return Some(Line::Level) };
    if !level.has_height() || from == own.feet {
        return None;
    }
    // All three lines cross the same columns, and what stops one is mostly a wall that stops the others there too.
    let within = (share + INTO_WALL / start.distance(end)).min(1.0);
    [Line::FromEyes, Line::ToHead].into_iter().find(|line| {
        let [start, end] = line.ends(from, own, body);
        let meets_wall = radius == 0.0 && level.is_buried(start.lerp(end, within));
        !meets_wall && level.can_hit(start, end, radius)
    })
}

/// One agent, looking.
pub(crate) struct Gaze<'a> {
    pub level: &'a Level,
    pub groups: &'a Groups,
    pub store: &'a Store,
    pub slot: u32,
}

impl Gaze<'_> {
    /// Whether `other` is in range and in view, walls aside.
    fn covers(&self, other: Cylinder) -> bool {
        let (body, steering) = self.store.get(self.slot);
        let group = &self.groups[body.group].settings;
        let gap = Cylinder::of(body.position, group).gap(other);
        let is_in_view = || group.senses.is_in_view(steering.kinematics.facing.xz(), (other.feet - body.position).xz());
        gap <= group.attack.aggro_range.max(group.attack_range)
            && !body.flags.has(Flags::ASLEEP)
            && (body.is_engaged() || is_in_view())
    }

    fn has_line(&self, enemy: Enemy, other: Cylinder) -> bool {
        let (body, steering) = self.store.get(self.slot);
        let own = Cylinder::of(body.position, &self.groups[body.group].settings);
        let from = if steering.gait == Gait::Climb { own.feet } else { own.middle() };
        line_to(self.level, from, own, enemy, other).is_some()
    }

    pub fn sees_point(&self, point: Vec3) -> bool {
        let speck = Cylinder { feet: self.level.eye_at(point), radius: 0.0, height: 0.0 };
        self.covers(speck) && self.has_line(Enemy::None, speck)
    }

    pub fn sees_enemy(&self, combat: &Combat, goals: &Goals) -> bool {
        let Self { groups, store, slot, .. } = *self;
        let body = store.body(slot);
        let group = &groups[body.group];
        let mut targets = goals.of(GoalId::ANY).filter(|(_, goal)| goals.is_hunted(goal, group.settings.team));
        if targets.any(|(id, goal)| self.covers(body_of(goal)) && self.has_line(Enemy::Target(id), body_of(goal))) {
            return true;
        }
        let hostile = goals.hostile_teams(group.settings.team);
        let reach = group.sight() + store.widest(groups) + group.settings.height;
        let mut tries = TRIES;
        let mut sees = false;
        combat.threats.each(body.position, reach, hostile, |seen, _| {
            if seen.slot != slot && store.slots.is_used(seen.slot) && is_prey(groups, store.body(seen.slot), hostile) {
                let other = store.shape(seen.slot, store.body(seen.slot), groups);
                if self.covers(other) {
                    tries -= 1;
                    sees = self.has_line(Enemy::Agent(store.slots.id(seen.slot)), other);
                }
            }
            if sees || tries == 0 { -1.0 } else { reach }
        });
        sees
    }
}
