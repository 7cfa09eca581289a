//! Looking ahead: a few times a second, a walker whose way others cross chooses how far to swerve.
//!
//! The [traffic](super::traffic) ahead gives the [bearing](super::bearing) of its whole stream, which keeps to the right.
//! A [detour](super::detour) gives the bearing round those who stand. The agent then weighs a few
//! [headings](super::headings) against the bodies that it would meet.

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use glam::{Vec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::bearing::{self, Walls};
use super::block::{Block, Lanes, State};
use super::crowd::HEAVY;
use super::headings::{Costs, Meeting};
use super::traffic::Stream;
use super::{Scene, detour};
use crate::agents::{Body, Flags, GroupSettings, Manner};
use crate::math::lanes::{each, LANES, byte, load};
use crate::math::{clamp, lift, max, min, scramble, share_of, vectorized};
use crate::nav::Flow;

/// How far an agent sees at a `look_ahead` of 1, in its radii. Other distances here are shares of that.
const SIGHT: f32 = 15.0;
/// Where it reads the traffic, and how far off a meeting still counts.
const TRAFFIC_AHEAD: f32 = 0.65;
const RANGE: f32 = 0.55;
/// Within this of its goal it gives way less and less.
const SETTLING: f32 = 2.1;
/// The opposition ahead at which it looks at single bodies: this much, and as much again for each walker there.
const CONCERN: f32 = 0.1;
/// How many must come against it far ahead before it heeds them, and how many more make it do so fully.
const FEWEST_ONCOMING: f32 = 4.2;
const FULL_ONCOMING: f32 = 3.4;
/// Its caution falls by this share at each look, so that a lane outlasts a gap in the stream beside it.
const FORGETTING: f32 = 0.12;
/// A target is large, so that attackers go round it, if they stop this many of their radii from its middle. They begin
/// to this many radii before that.
const LARGE: f32 = 4.5;
const CLOSING_IN: f32 = 13.0;
/// Of every four attackers, each goes on round for this many more looks than the last.
const FLANKING: f32 = 8.5;

/// The most bodies that one look weighs.
const MOST_MET: usize = 16;
/// Among more than this many, an agent weighs single bodies at only that share of its looks. At the others it goes this
/// share of the way to its stream's bearing.
const AFFORDABLE: f32 = 10.0;
const YIELDING: f32 = 0.24;
/// Agents that stand ahead count as this many.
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
            if is_level && is_heeded && !other.flags.has(Flags::ASLEEP | Flags::GONE) && !std::ptr::eq(other, self.body)
            {
                visit(other, theirs);
            }
        };
        let mut sift = |others: &'s [Body], reach: f32| {
            for other in others {
                if other.position.xz().distance_squared(center) <= reach * reach && matters(other) {
                    offer(other);
                }
            }
        };
        scene.grid.runs_near(center, reach, |rows| sift(&scene.bodies[rows], reach));
        if scene.resting_enabled {
            scene.resting.near(center, reach, false, |bucket, largest| sift(&bucket.bodies, reach + largest));
        }
    }
}

impl Block {
    /// The lanes that walk up to a large target or are to shoot at one, and are nearly there.
    #[inline(always)]
    fn closing_in<S: Simd>(&self, simd: S) -> Lanes {
        let (radius, stop) = (load(simd, self.traits.radius()), load(simd, &self.stop));
        let is_near = load(simd, &self.distance).simd_lt(stop + radius * CLOSING_IN);
        let is_large = stop.simd_gt(radius * LARGE) & load(simd, self.goal.kind()).simd_gt(0.0);
        (is_near & is_large & self.is(simd, State::DIRECT)).to_bitmask() as Lanes
    }

    /// Lets the lanes whose turn it is look ahead, and turns every lane's direction by its swerve.
    #[inline(always)]
    pub fn foresee<S: Simd>(&mut self, simd: S, scene: &Scene, bodies: &[Body]) {
        let swerves = u32x8::load_array_ref(simd, &self.manner) & Manner::OF_A_LOOK;
        let has_looked = swerves.simd_ne(0).to_bitmask() as Lanes;
        let closing_in = self.closing_in(simd);
        if !scene.has_traffic && has_looked | closing_in == 0 {
            return;
        }
        let is_buried = (u32x8::load_array_ref(simd, &self.tags) & u32::from(Body::BURIED) << 24).simd_ne(0);
        let turn = u32x8::load_array_ref(simd, &self.slot) + scene.cadence.round as u32;
        // One that found nothing the last time looks half as often, and one that is deep in a crowd then not at all.
        let due = (turn & (scene.cadence.looks - 1)).simd_eq(0).to_bitmask() as Lanes & (has_looked | closing_in)
            | ((turn & (2 * scene.cadence.looks - 1)).simd_eq(0) & !is_buried).to_bitmask() as Lanes;
        let heeds = (load(simd, &self.wish[0]).abs() + load(simd, &self.wish[1]).abs()).simd_gt(0.0)
            & load(simd, &self.speed).simd_gt(load(simd, self.traits.still_speed()))
            & self.is(simd, State::WALKS)
            & !self.is(simd, State::flow(Flow::EDGE) | u32::from(Flags::GONE | Flags::KNOCKED));
        let heeds = heeds.to_bitmask() as Lanes & !self.there & Lanes::MAX >> (LANES - bodies.len());
        for lane in each(has_looked & !heeds) {
            self.manner[lane % LANES] &= !Manner::OF_A_LOOK;
        }
        let concerned = if scene.has_traffic { Lanes::MAX } else { has_looked | closing_in };
        for lane in each(due & heeds & concerned) {
            look(simd, scene, self, lane % LANES, &bodies[lane], closing_in >> lane & 1 != 0);
        }
        self.swerve(simd);
    }

    #[inline(always)]
    fn swerve<S: Simd>(&mut self, simd: S) {
        let manner = u32x8::load_array_ref(simd, &self.manner);
        if (manner & Manner::OF_A_LOOK).simd_eq(0).all_true() {
            return;
        }
        let half = byte(manner, 0) * (1.0 / Manner::RIGHT_ANGLE);
        let scale = (half * half + 1.0).recip();
        let (cosine, sine) = ((-half * half + 1.0) * scale, (half + half) * scale);
        let [x, _, z] = &mut self.direction.0;
        let [wish_x, wish_z] = &mut self.wish;
        for (x, z) in [(x, z), (wish_x, wish_z)] {
            let (ahead, aside) = (load(simd, x), load(simd, z));
            *x = (ahead * cosine - aside * sine).to_array();
            *z = (aside * cosine + ahead * sine).to_array();
        }
    }

    /// [`Manner::caution`], from 0 to 1.
    #[inline(always)]
    pub fn caution<S: Simd>(&self, simd: S) -> f32x8<S> {
        byte(u32x8::load_array_ref(simd, &self.manner), 1) * (1.0 / f32::from(Manner::MOST))
    }

    /// [`Manner::impatience`], from 0 to 1.
    #[inline(always)]
    pub fn impatience<S: Simd>(&self, simd: S) -> f32x8<S> {
        byte(u32x8::load_array_ref(simd, &self.manner), 3) * (1.0 / f32::from(Manner::MOST))
    }
}

/// What a glance at the traffic tells an agent.
struct Glance {
    /// The turn that its stream takes, as the tangent of half the angle, and how much of a stream it meets.
    bearing: f32,
    strength: f32,
    /// A number from 0 to 1 that is new at each look.
    luck: f32,
}

#[inline(never)]
fn look<S: Simd>(simd: S, scene: &Scene, block: &mut Block, lane: usize, body: &Body, is_closing_in: bool) {
    let group = &scene.groups[body.group];
    let settings = &group.settings;
    let manner: Manner = bytemuck::cast(block.manner[lane]);
    let wish = Vec2::new(block.wish[0][lane], block.wish[1][lane]);
    let stream = Stream::of(body, settings.team);
    let enemies = if group.is_armed() { scene.goals.hostile_teams(settings.team) } else { 0 };
    let sight = settings.radius * settings.look_ahead * SIGHT;
    let ahead = |share: f32| body.position + lift(wish * (sight * share), 0.0);

    let outlook = scene.traffic.outlook(ahead(TRAFFIC_AHEAD), wish, stream);
    let far = scene.traffic.oncoming(body.position, wish, sight, stream);
    let remembered = f32::from(manner.caution) / f32::from(Manner::MOST) - FORGETTING;
    let oncoming = clamp(max((far - FEWEST_ONCOMING) / FULL_ONCOMING, remembered), 0.0, 1.0);
    let meets_traffic = outlook.opposition > CONCERN * (outlook.count + 1.0) || oncoming > 0.0 || manner.swerve != 0;
    let meets_standers =
        scene.resting_enabled && (body.flags.has(Flags::NEAR_RESTING) || scene.resting.is_occupied(ahead(0.7).xz()));
    // A fighter does not dodge an army that it is to fight.
    let is_concerned = is_closing_in || (outlook.teams & enemies == 0 && (meets_traffic || meets_standers));
    if !is_concerned || sight == 0.0 {
        block.manner[lane] &= !Manner::OF_A_LOOK;
        return;
    }

    let (to_goal, stop) = (block.to_goal.get(lane).xz(), block.stop[lane]);
    let looker = Looker {
        body,
        group: settings,
        wish,
        speed: block.speed[lane],
        to_goal,
        stop,
        is_closing_in,
        flanks: if is_closing_in { ((block.slot[lane] % 4) as f32 * FLANKING) as u8 } else { 0 },
        enemies,
        stream,
        sight,
        left: if block.goal.pace()[lane] == 0.0 { max(to_goal.length() - stop, 1e-3) } else { f32::MAX },
    };
    let (bearing, strength) = bearing::of_stream(wish, &outlook, oncoming, || Walls::of(scene, block, lane));
    let luck = share_of(scramble(block.slot[lane] ^ (scene.cadence.round as u32).rotate_left(16)));
    let crowding = scene.grid.estimate(ahead(0.45).xz(), 0.55 * sight) + if meets_standers { STANDERS } else { 0.0 };
    // An attacker at the front does so at every look.
    let odds = if is_closing_in && !body.has_mark(Body::BURIED) { 1.0 } else { min(AFFORDABLE / crowding, 1.0) };
    let glance = Glance { bearing: bearing * looker.unsettled(), strength, luck: luck / odds };
    let chosen = if luck < odds {
        looker.choose(simd, scene, &glance, Walls::of(scene, block, lane).nearest, manner)
    } else {
        glance.follow(manner)
    };
    block.manner[lane] = bytemuck::cast(Manner { caution: (strength * f32::from(Manner::MOST)) as u8, ..chosen });
}

impl Glance {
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
            Some(_) if manner.detoured >= detour::MOST_LOOKS => return None,
            Some(first) if self.is_closing_in || luck < SURVEYING => detour::find(scene, self, first, manner.swerve),
            Some(_) if manner.detoured > 0 => Some(manner.turn()),
            Some(_) => return None,
        };
        manner.detoured += if way.is_some() { 1 } else { detour::MOST_LOOKS / 2 };
        way
    }

    /// Its manner after weighing the bodies ahead. `wall` is the way to the nearest wall, or zero.
    #[inline(never)]
    fn choose<S: Simd>(&self, simd: S, scene: &Scene, glance: &Glance, wall: Vec2, mut manner: Manner) -> Manner {
        let mut meetings = Meetings::default();
        self.find_meetings(scene, &mut meetings);
        let (bearing, weight) = match self.go_round(scene, meetings.obstacle, glance.luck, &mut manner) {
            Some(way) => (way, DETOUR_WEIGHT),
            None => (Manner::turn_of((glance.bearing * Manner::RIGHT_ANGLE) as i8), BEARING_WEIGHT),
        };
        if manner.detoured >= detour::MOST_LOOKS && glance.strength == 0.0 {
            return Manner { swerve: 0, ..manner };
        }
        let impatience = f32::from(manner.impatience) / f32::from(Manner::MOST);
        let resolve = weight * (1.0 + IMPATIENCE_WEIGHT * impatience)
            + CROWD_WEIGHT * meetings.bodies.len() as f32
            + STREAM_WEIGHT * glance.strength;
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
