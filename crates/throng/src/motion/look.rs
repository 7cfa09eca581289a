//! One walker's closer look at those in its way.
//!
//! The traffic ahead gives the [bearing](super::bearing) of its whole stream, which keeps to the right. A
//! [detour](super::detour) gives the bearing round those who stand. The agent then weighs a few
//! [headings](super::headings) against the bodies that it would meet.

use fearless_simd::Simd;
use glam::{Vec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::bearing::{self, Walls};
use super::block::Block;
use super::blockade::is_solid;
use super::crowd::HEAVY;
use super::headings::{Costs, Meeting};
use super::traffic::Stream;
use super::{Scene, detour};
use crate::agents::{Body, Flags, GroupSettings, Manner};
use crate::math::lanes::each;
use crate::math::{clamp, lift, max, min, scramble, share_of, vectorized};

/// The share of its sight within which a meeting counts.
const RANGE: f32 = 0.55;
/// Within this many times its sight of its goal it gives way less and less.
const SETTLING: f32 = 2.1;
/// Of every four attackers, each goes on round for this many more looks than the last.
const FLANKING: f32 = 8.5;

/// Below this share of its speed an agent has been stopped.
const STOPPED: f32 = 0.1;

/// The most bodies that one look weighs.
const MOST_MET: usize = 16;
/// Among more than this many, an agent weighs single bodies at only that share of its looks. At the others it goes this
/// share of the way to its stream's bearing.
const AFFORDABLE: f32 = 10.0;
const YIELDING: f32 = 0.24;
/// Agents that stand ahead count as this many, but for firm ones that it has yet to turn from.
const STANDERS: f32 = 16.0;
/// It works out its way round those at this share of the looks that find them.
const SURVEYING: f32 = 0.5;
/// One whose direction has a cosine above this with its own is a companion, and no obstacle.
const COMPANION: f32 = 0.45;
/// It wants to pass at this many times the distance at which bodies touch.
const BERTH: f32 = 1.6;
/// It expects another's velocity to go this share of the way to what that one wants.
const INTENTION: f32 = 0.8;
/// The weights of a heading's costs. A body that crosses its way has 1.
const STANDING_WEIGHT: f32 = 1.1;
const HEAD_ON_WEIGHT: f32 = 0.82;
const BEARING_WEIGHT: f32 = 2.4;
const DETOUR_WEIGHT: f32 = 15.0;
const IMPATIENCE_WEIGHT: f32 = 3.4;
const STREAM_WEIGHT: f32 = 3.8;
const CROWD_WEIGHT: f32 = 0.034;
const STEADINESS_WEIGHT: f32 = 0.47;
const RIGHT_WEIGHT: f32 = 0.29;
const WALL_WEIGHT: f32 = 1.9;
/// A wall counts from this many radii beyond its body.
const WALL_RANGE: f32 = 1.3;

/// One agent that looks ahead.
pub(super) struct Looker<'a> {
    pub body: &'a Body,
    pub group: &'a GroupSettings,
    pub wish: Vec2,
    pub speed: f32,
    /// The way to its goal, and how far short of that it stops.
    pub to_goal: Vec2,
    pub stop: f32,
    pub is_closing_in: bool,
    /// Whether any who rest may be in its way.
    heeds_resting: bool,
    /// For how many looks it goes on round its target, once others have been in its way.
    flanks: u8,
    /// The teams that it does not give way to.
    pub enemies: u32,
    stream: Stream,
    /// How far it sees, and how far it has left to go.
    sight: f32,
    left: f32,
}

impl Looker<'_> {
    /// `vector` as how far it leads ahead and to the right.
    #[inline(always)]
    pub fn local(&self, vector: Vec2) -> Vec2 {
        Vec2::new(vector.dot(self.wish), self.wish.perp_dot(vector))
    }

    /// Visits those on its storey within `reach` of `center` that it gives way to, if a quick test says that one `matters`.
    #[inline(always)]
    pub fn others_near<'s>(
        &self,
        scene: &Scene<'s>,
        center: Vec2,
        reach: f32,
        matters: impl Fn(&Body) -> bool,
        mut visit: impl FnMut(&'s Body, &'s GroupSettings),
    ) {
        let mut offer = |other: &'s Body| {
            let theirs = &scene.groups[other.group].settings;
            let rise = other.position.y - self.body.position.y;
            let is_level = rise < self.group.height && -rise < theirs.height;
            let is_heeded = !theirs.pickup && self.enemies >> theirs.team & 1 == 0;
            if is_level && is_heeded && !other.flags.has(Flags::INTANGIBLE) && !std::ptr::eq(other, self.body) {
                visit(other, theirs);
            }
        };
        let mut sift = |others: &'s [Body], reach: f32| {
            for others in others.chunks(u64::BITS as usize) {
                // Listed first, without a branch, because which are within reach cannot be predicted.
                let is_near = |other: &Body| other.position.xz().distance_squared(center) <= reach * reach;
                let near = others.iter().rev().fold(0, |near, other| 2 * near + u64::from(is_near(other)));
                for other in each(near).map(|place| &others[place]).filter(|other| matters(other)) {
                    offer(other);
                }
            }
        };
        scene.grid.runs_near(center, reach, |rows| sift(&scene.bodies[rows], reach));
        if scene.resting_enabled && self.heeds_resting {
            let margin = |largest: f32| reach + largest;
            scene.resting.in_box([center; 2], margin, |bucket, largest| sift(&bucket.bodies, margin(largest)));
        }
    }
}

/// What a glance at the traffic has told an agent.
pub(super) struct Glance {
    /// Of the [`Outlook`](super::traffic::Outlook) just ahead.
    pub opposition: f32,
    pub teams: u32,
    /// How much of a stream it meets far ahead, from 0 to 1.
    pub oncoming: f32,
    /// How far it sees.
    pub sight: f32,
    pub meets_traffic: bool,
    pub meets_standers: bool,
    pub is_closing_in: bool,
}

/// What its stream does about that.
struct Course {
    /// The turn that its stream takes, as the tangent of half the angle, and how much of a stream it meets.
    bearing: f32,
    strength: f32,
    /// A number from 0 to 1 that is new at each look.
    luck: f32,
}

/// Sets the manner of `lane`.
#[inline(never)]
pub(super) fn look<S: Simd>(simd: S, scene: &Scene, block: &mut Block, lane: usize, body: &Body, glance: &Glance) {
    let &Glance { opposition, teams, oncoming, sight, meets_standers, is_closing_in, .. } = glance;
    let group = &scene.groups[body.group];
    let settings = &group.settings;
    let manner: Manner = bytemuck::cast(block.manner[lane]);
    let wish = Vec2::new(block.wish[0][lane], block.wish[1][lane]);
    let stream = Stream::of(body, settings.team);
    let enemies = if group.is_armed() { scene.goals.hostile_teams(settings.team) } else { 0 };
    let ahead = |share: f32| body.position + lift(wish * (sight * share), 0.0);

    // A fighter does not dodge an army that it is to fight.
    if !is_closing_in && teams & enemies != 0 {
        block.manner[lane] &= !Manner::OF_A_LOOK;
        return;
    }

    let (to_goal, stop) = (block.to_goal.get(lane).xz(), block.stop[lane]);
    let is_undisturbed = !is_closing_in && manner.detoured == 0;
    let looker = Looker {
        body,
        group: settings,
        wish,
        speed: block.speed[lane],
        to_goal,
        stop,
        is_closing_in,
        heeds_resting: meets_standers || !is_undisturbed,
        flanks: if is_closing_in { ((block.slot[lane] % 4) as f32 * FLANKING) as u8 } else { 0 },
        enemies,
        stream,
        sight,
        left: if block.goal.pace()[lane] == 0.0 { max(to_goal.length() - stop, 1e-3) } else { f32::MAX },
    };
    let standers = if meets_standers && is_undisturbed { looker.standers_in_its_way(scene) } else { Standers::None };
    if is_undisturbed && !glance.meets_traffic && standers == Standers::None {
        block.manner[lane] &= !Manner::OF_A_LOOK;
        return;
    }
    let walls = Walls::of(scene, block, lane);
    let (bearing, strength) = bearing::of_stream(wish, opposition, oncoming, &walls);
    let luck = share_of(scramble(block.slot[lane] ^ (scene.cadence.round as u32).rotate_left(16)));
    let crowding = scene.grid.estimate(ahead(0.45).xz(), 0.55 * sight)
        + if meets_standers && standers != Standers::Firm { STANDERS } else { 0.0 };
    // An attacker at the front does so at every look, and so does one that standers have stopped.
    let is_urgent = is_closing_in || (meets_standers && looker.is_stopped());
    let odds = if is_urgent && !body.has_mark(Body::BURIED) { 1.0 } else { min(AFFORDABLE / crowding, 1.0) };
    let course = Course { bearing: bearing * looker.unsettled(), strength, luck: luck / odds };
    let chosen =
        if luck < odds { looker.choose(simd, scene, &course, walls.nearest, manner) } else { course.follow(manner) };
    // The least caution keeps one that swerves for those who stand looking often.
    let caution = ((strength * f32::from(Manner::MOST)) as u8).max(u8::from(meets_standers && chosen.swerve != 0));
    block.manner[lane] = bytemuck::cast(Manner { caution, ..chosen });
}

impl Course {
    /// An agent's manner if it only keeps to its detour, or goes with its stream.
    #[inline(always)]
    fn follow(&self, manner: Manner) -> Manner {
        if (1..detour::MOST_LOOKS).contains(&manner.detoured) {
            return Manner { detoured: manner.detoured + 1, ..manner };
        }
        let swerve = f32::from(manner.swerve);
        Manner { swerve: (swerve + (self.bearing * Manner::RIGHT_ANGLE - swerve) * YIELDING) as i8, ..manner }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standers {
    None,
    Idle,
    /// Some hold their ground.
    Firm,
}

/// What an agent would meet.
#[derive(Default)]
struct Meetings<'a> {
    bodies: SmallVec<[Meeting; MOST_MET]>,
    /// The first that stands squarely in its way.
    obstacle: Option<&'a Body>,
}

impl Looker<'_> {
    /// From 1 far from its goal to 0 there.
    #[inline(always)]
    fn unsettled(&self) -> f32 {
        min(self.left / (self.sight * SETTLING), 1.0)
    }

    #[inline(always)]
    fn is_stopped(&self) -> bool {
        self.body.velocity.length() < STOPPED * self.speed
    }

    /// The resting agents that it would pass closely if it went straight on. This reads far fewer than [`Self::choose`].
    #[inline(always)]
    fn standers_in_its_way(&self, scene: &Scene) -> Standers {
        let from = self.body.position.xz();
        let to = from + self.wish * self.sight;
        let (mut any, mut any_firm) = (false, false);
        let berth = |largest: f32| (self.group.radius + largest) * BERTH;
        scene.resting.in_box([from.min(to), from.max(to)], berth, |bucket, largest| {
            let berth = berth(largest);
            for other in &bucket.bodies {
                let offset = self.local(other.position.xz() - from);
                let is_in_the_way = (offset.y.abs() < berth) & (offset.x > 0.0) & (offset.x < self.sight);
                // Without a branch, because which are in the way cannot be predicted.
                any |= is_in_the_way;
                any_firm |= is_in_the_way & other.is_firm();
            }
        });
        match (any_firm, any) {
            (true, _) => Standers::Firm,
            (false, true) => Standers::Idle,
            (false, false) => Standers::None,
        }
    }

    #[inline(never)]
    fn find_meetings<'s>(&self, scene: &Scene<'s>, meetings: &mut Meetings<'s>) {
        let Self { body, group, wish, sight, left, .. } = *self;
        let standing_weight = STANDING_WEIGHT * self.unsettled() * self.unsettled();
        let per_speed = 1.0 / self.speed;
        let mut nearest = left + 2.0 * group.radius;
        let may_matter = |other: &Body| other.wish.dot(wish) <= COMPANION || detour::may_stand(self, other);
        self.others_near(
            scene,
            body.position.xz() + wish * (0.45 * sight),
            0.55 * sight,
            may_matter,
            |other, theirs| {
                let agreement = other.wish.dot(wish);
                let stands = detour::stands(self, other, theirs);
                let is_companion = || agreement > COMPANION || Stream::of(other, theirs.team).joins(self.stream);
                if (!stands && is_companion()) || (group.mass >= HEAVY * theirs.mass && !other.flags.has(Flags::HELD)) {
                    return;
                }
                let offset = self.local(other.position.xz() - body.position.xz());
                let contact = group.radius + theirs.radius;
                if stands && offset.x > 0.0 && offset.x < nearest && offset.y.abs() < contact {
                    nearest = offset.x;
                    meetings.obstacle = Some(other);
                }
                let meant = other.wish * if stands { 0.0 } else { theirs.speed };
                let meeting = Meeting {
                    offset,
                    velocity: self.local(other.velocity.xz().lerp(meant, INTENTION)) * per_speed,
                    berth: contact * BERTH,
                    weight: if stands { standing_weight } else { 1.0 - HEAD_ON_WEIGHT * agreement },
                };
                if meetings.bodies.len() < MOST_MET {
                    meetings.bodies.push(meeting);
                } else if let Some(farther) =
                    meetings.bodies.iter_mut().find(|known| known.offset.length_squared() > offset.length_squared())
                {
                    *farther = meeting;
                }
            },
        );
    }

    /// The bearing round those who stand, if it takes one. It counts the look in `manner`.
    #[inline(always)]
    fn go_round(&self, scene: &Scene, obstacle: Option<&Body>, luck: f32, manner: &mut Manner) -> Option<Vec2> {
        let way = match obstacle {
            None if (1..self.flanks).contains(&manner.detoured) => Some(detour::farther_round(self, manner.swerve)),
            None => {
                manner.detoured = 0;
                return None;
            }
            // It cannot squeeze through, so it never gives up.
            Some(first) if self.is_stopped() && is_solid(scene, self.body, first) => {
                manner.detoured = 0;
                detour::find(scene, self, first, manner.swerve)
            }
            Some(_) if manner.detoured >= detour::MOST_LOOKS => return None,
            Some(first) if self.is_closing_in || luck < SURVEYING || (manner.detoured == 0 && first.is_firm()) => {
                detour::find(scene, self, first, manner.swerve)
            }
            Some(_) if manner.detoured > 0 => Some(manner.turn()),
            Some(_) => return None,
        };
        manner.detoured += if way.is_some() { 1 } else { detour::MOST_LOOKS / 2 };
        way
    }

    /// Its manner after weighing the bodies ahead. `wall` is the way to the nearest wall, or zero.
    #[inline(never)]
    fn choose<S: Simd>(&self, simd: S, scene: &Scene, course: &Course, wall: Vec2, mut manner: Manner) -> Manner {
        let mut meetings = Meetings::default();
        self.find_meetings(scene, &mut meetings);
        let (bearing, weight) = match self.go_round(scene, meetings.obstacle, course.luck, &mut manner) {
            Some(way) => (way, DETOUR_WEIGHT),
            None => (Manner::turn_of((course.bearing * Manner::RIGHT_ANGLE) as i8), BEARING_WEIGHT),
        };
        if manner.detoured >= detour::MOST_LOOKS && course.strength == 0.0 {
            return Manner { swerve: 0, ..manner };
        }
        let impatience = f32::from(manner.impatience) / f32::from(Manner::MOST);
        let resolve = weight * (1.0 + IMPATIENCE_WEIGHT * impatience)
            + CROWD_WEIGHT * meetings.bodies.len() as f32
            + STREAM_WEIGHT * course.strength;
        let rightwards = if meetings.bodies.is_empty() { 0.0 } else { RIGHT_WEIGHT };
        let pull = bearing * resolve + manner.turn() * STEADINESS_WEIGHT + Vec2::Y * rightwards;
        // It does not go out of its way for what lies beyond its goal.
        let range = min(self.sight * RANGE, self.left);
        let swerve = vectorized!(simd, {
            let mut costs = Costs::new(simd, pull);
            for meeting in &meetings.bodies {
                costs.add_body(simd, meeting, range);
            }
            if wall != Vec2::ZERO {
                let gap = wall.length() - self.group.radius;
                let nearness = clamp(1.0 - gap / (self.group.radius * WALL_RANGE), 0.0, 1.0);
                costs.add_wall(simd, self.local(wall.normalize()), WALL_WEIGHT * nearness);
            }
            costs.cheapest()
        });
        Manner { swerve, ..manner }
    }
}
