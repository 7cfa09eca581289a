//! Following a route: which point is next, and how fast it may be passed.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{Guidance, MoveOrder, Rank};
use crate::agents::GroupSettings;
use crate::intent::{Aim, PASSED, SteeringTarget, crowd};
use crate::level::Level;
use crate::nav::{Bend, Leg};

/// The share of its acceleration that an agent spends on turning, and the share of its speed at which it takes a link.
const GRIP: f32 = 0.4;
const BOARDING: f32 = 0.5;
/// A link is taken from within this many radii, plus a cell.
const REACH: f32 = 2.0;
/// An agent this many metres above or below a corner, beyond what a slope explains, is on another storey.
const STOREY: f32 = 1.5;
/// The most corners ahead that it brakes for, and the most points that it passes in a tick.
const AHEAD: usize = 8;
/// It turns to the facing of its place from within this many radii; or from any distance, in metres.
const FACES_WITHIN: f32 = 4.0;
pub(super) const ALL_THE_WAY: f32 = 1e6;

/// What came of reaching a point of a route.
pub(super) enum Passing {
    Onward,
    NotYet,
    /// It is at the start of a link with these ends.
    Link([Vec3; 2]),
    Astray,
}

impl MoveOrder {
    /// Where to head now. `party` is how many agents share its goal.
    pub fn steering_target(&self, level: &Level, group: &GroupSettings, party: u32) -> SteeringTarget {
        let target =
            if self.guidance == Guidance::Route { self.next_point(group, party) } else { self.end(level, party) };
        let Rank { facing, keeps_facing, .. } = self.waypoint.rank;
        let facing_range = if keeps_facing {
            ALL_THE_WAY
        } else if facing != Vec2::ZERO && !target.aim.is_on_the_way() {
            FACES_WITHIN * group.radius
        } else {
            0.0
        };
        SteeringTarget { facing, facing_range, ..target }
    }

    fn end(&self, level: &Level, party: u32) -> SteeringTarget {
        let position = self.waypoint.position;
        let spot = if level.has_height() { position } else { position.with_y(0.0) };
        let air = if level.is_flat() { 0.0 } else { position.y.max(spot.y) };
        SteeringTarget { aim: Aim::at_stop(spot, air, self.waypoint.radius, crowd(party)), ..SteeringTarget::default() }
    }

    fn next_point(&self, group: &GroupSettings, party: u32) -> SteeringTarget {
        let (corners, index) = (&self.route.corners, self.corner as usize);
        let (bend, point) = (Bend::at(corners, index), usize::from(self.point));
        let to = bend.points()[point];
        if index + 1 == corners.len() {
            return SteeringTarget { aim: Aim::at_stop(to, to.y, 0.0, crowd(party)), ..SteeringTarget::default() };
        }
        let before = bend.points()[..point].last().copied().unwrap_or(corners[index - 1].position);
        let (heading, drops) = ((to - before).xz().normalize_or_zero(), corners[index - 1].onward == Leg::Drop);
        // The foot of a drop is beside a wall, where a body cannot stand.
        let to = if drops { to + crate::math::lift(heading, 0.0) * group.radius } else { to };
        SteeringTarget {
            aim: Aim::on_the_way(to, self.pace(group, &bend)),
            heading,
            drops,
            ..SteeringTarget::default()
        }
    }

    /// The fastest that the present point may be passed: for its own `bend`, and to brake in time for those after it.
    fn pace(&self, group: &GroupSettings, bend: &Bend) -> f32 {
        let (corners, first) = (&self.route.corners, self.corner as usize);
        let limit = |index: usize, bend: &Bend| match corners[index].onward {
            _ if index + 1 == corners.len() => 0.0,
            Leg::Link => BOARDING * BOARDING * group.speed * group.speed,
            _ => {
                let tangent = ((1.0 - bend.cosine).max(1e-9) / (1.0 + bend.cosine).max(1e-3)).sqrt();
                GRIP * group.acceleration * bend.reach.max(group.radius) / tangent
            }
        };
        let (mut squared, mut gone) = (limit(first, bend).min(group.speed * group.speed), 0.0);
        for index in (first + 1..corners.len()).take(AHEAD) {
            gone += corners[index].position.distance(corners[index - 1].position);
            let next = Bend::at(corners, index);
            let braking = 2.0 * group.acceleration * (gone - bend.reach - next.reach).max(0.0);
            if braking >= squared {
                break;
            }
            squared = squared.min(limit(index, &next) + braking);
        }
        squared.sqrt().max(0.05 * group.speed.min(1.0)).max(f32::MIN_POSITIVE)
    }

    /// Goes on from the link that starts at the present corner.
    pub fn alight(&mut self) {
        let last = self.route.corners.len() as u32 - 1;
        let end = (self.corner + 1).min(last);
        // Where another link or a drop starts at once, the end of this one is still to be passed.
        self.corner = (end + u32::from(self.route.corners[end as usize].onward == Leg::Walk)).min(last);
    }

    /// Goes on from the point that an agent at `position` has reached, and from any after it that it has passed too.
    pub(super) fn pass(&mut self, position: Vec3, group: &GroupSettings, cell: f32) -> Passing {
        let mut passing = Passing::NotYet;
        for _ in 0..AHEAD {
            let (corners, index) = (&self.route.corners, self.corner as usize);
            let Some(next) = corners.get(index + 1) else { break };
            let corner = corners[index];
            let before = corners[index - 1];
            let (bend, point) = (Bend::at(corners, index), usize::from(self.point));
            let (apart, to) = (corner.position - position, bend.points()[point]);
            let from = bend.points()[..point].last().copied().unwrap_or(before.position);
            let heading: Vec2 = (to - from).xz().normalize_or_zero();
            let behind = (to - position).xz().dot(heading) >= PASSED * group.radius;
            let above = before.onward == Leg::Drop && position.y > 0.5 * (before.position.y + corner.position.y);
            if above || (behind && matches!(passing, Passing::Onward)) {
                break;
            }
            if apart.y.abs() > STOREY + apart.xz().length() {
                return Passing::Astray;
            }
            if corner.onward == Leg::Link {
                let near = apart.xz().length() <= REACH * group.radius + cell;
                return if near { Passing::Link([corner.position, next.position]) } else { passing };
            }
            (self.corner, self.point) =
                if point + 1 < bend.points().len() { (self.corner, self.point + 1) } else { (self.corner + 1, 0) };
            passing = Passing::Onward;
        }
        passing
    }
}
