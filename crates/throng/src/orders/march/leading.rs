//! Leading a march: each member's station on the path, and the pace.

use glam::{Vec2, Vec3Swizzles};

use super::{ALIKE, Build, Column, March, Member, UNLIMITED, mirrored, trail};
use crate::agents::{Body, Flags, Gait, SteeringState};
use crate::id::GoalId;
use crate::intent::{Aim, SteeringTarget, crowd};
use crate::math::clamp;
use crate::orders::follow::ALL_THE_WAY;
use crate::orders::{Guidance, OrderContext, Rank};
use crate::time::{Tick, ticks};

/// A march slows from a mean lag of the first of these many radii, down to [`SLOWEST`] at the second.
const LAG: [f32; 2] = [1.0, 6.0];
const SLOWEST: f32 = 0.3;
/// One member's lag counts up to this many radii, so that a march does not wait for a lone straggler.
const MOST_LAG: f32 = 16.0;
/// While the others are in place, a member that lags by this many radii has places dealt again, at every so many looks.
const OUT_OF_PLACE: f32 = 2.0;
const LOOKS_IN_A_DEAL: Tick = 4;
/// It halts while more than this share of its members fight.
const FIGHTING: f32 = 0.25;
/// The seconds between a member's checks that it can see its station.
const LOOK_EVERY: f32 = 0.25;
/// One that cannot looks for a point of the path at up to this many steps before it.
const LOOK_BACK: usize = 32;
/// A station may be higher or lower than the path by this share of the ranks' width, but never by a storey.
const SIDE_SLOPE: f32 = 0.25;
const MOST_RISE: f32 = 1.25;
/// A member that has been stuck this often stays on its own route.
pub(super) const MOST_FALLS: u8 = 3;
/// A member sees those who stand in its way this many radii before its station.
const FORESIGHT: f32 = 12.0;

/// How a column is laid out in one tick.
struct Layout {
    /// Turns a member's offset into how far along the path and to its right its station is.
    turn: Vec2,
    flanks: [f32; 2],
}

impl OrderContext<'_> {
    /// Steers the members, and moves the column on. Returns whether the march lasts.
    pub(super) fn lead(&mut self, march: &mut March, order_id: u32) -> bool {
        let period = Tick::from(ticks(LOOK_EVERY, self.settings.tick_rate));
        let is_due = (self.tick + Tick::from(order_id)).is_multiple_of(period);
        if is_due {
            self.measure_members(march);
        }
        let Some(mut column) = march.column.take() else { return true };
        let Build { extent, speed, widest } = column.build;
        if let Some(ground) = self.ground_of(widest) {
            if column.revision != self.level.revision() && is_due {
                if !column.path.is_open(&ground, column.progress) {
                    self.dismiss(march);
                    return true;
                }
                column.path.forget_room(column.progress - extent.reach);
                column.revision = self.level.revision();
            }
            column.path.measure(&ground, extent, column.progress);
        }
        let turn = mirrored(column.path.ahead(column.progress)).rotate(column.front);
        let sides = march.members.iter().map(|member| turn.rotate(member.offset).y);
        let layout =
            Layout { turn, flanks: sides.fold([0.0; 2], |[left, right], side| [side.min(left), side.max(right)]) };

        let (mut lag, mut worst, mut led, mut fighting) = (0.0, 0.0_f32, 0.0_f32, 0.0);
        let is_new = std::mem::take(&mut column.is_new);
        for member in &mut march.members {
            let looks = is_new || (self.tick + Tick::from(member.slot)).is_multiple_of(period);
            if self.store.body(member.slot).is_engaged() {
                fighting += 1.0;
            } else if let Some(own) = self.steer_member(member, &column, &layout, looks) {
                lag += own.min(MOST_LAG * extent.radius);
                worst = worst.max(own);
                led += 1.0;
            }
        }
        let [lag, worst] = [lag / led.max(1.0), worst].map(|metres| metres / column.build.extent.radius);
        // A gap mixes the ranks. One that cannot get back through them takes the place where it is.
        let is_mixed = lag < LAG[0] && worst > OUT_OF_PLACE && led == march.members.len() as f32;
        if is_mixed
            && (self.tick + Tick::from(order_id)).is_multiple_of(LOOKS_IN_A_DEAL * period)
            && column.is_straight()
            && !column.is_stale
        {
            self.deal_places(march, column.front, column.pivot);
            column.is_new = true;
        }
        let haste = (LAG[1] - lag) / (LAG[1] - LAG[0]);
        let halts = fighting > FIGHTING * march.members.len() as f32;
        let stride = if halts { 0.0 } else { speed * clamp(haste, SLOWEST, 1.0) / self.settings.tick_rate as f32 };
        let goes_on = column.advance(stride, extent.reach, march.rank) || column.is_stale;
        march.column = Some(column);
        goes_on
    }

    /// Points a member at its station, or as near to that as it can see. Returns how far it lags, if the march leads it.
    fn steer_member(&mut self, member: &mut Member, column: &Column, layout: &Layout, looks: bool) -> Option<f32> {
        let slot = member.slot;
        let (body, steering) = self.store.get(slot);
        let (position, goal) = (body.position, steering.goal);
        let is_led = self.orders.moves[slot].guidance == Guidance::March;
        let is_able = !body.flags.has(Flags::HELD | Flags::ASLEEP | Flags::CARRIED) && steering.gait != Gait::Fall;
        // The next column may be waiting for this member's route.
        let is_awaited = || self.orders.moves[slot].ticket.is_some() && self.is_outdated(column);
        if !is_able || !(is_led || (looks && member.falls < MOST_FALLS && !is_awaited())) {
            return None;
        }
        let offset = layout.turn.rotate(member.offset) + Vec2::X * column.progress;
        let station = column.path.station(offset, layout.flanks);
        if looks {
            let is_clear = !self.has_standers_ahead(member, column, offset, layout);
            let Some(limit) = self.sight(member, column, offset, layout).filter(|_| is_clear) else {
                if is_led {
                    self.set_out(slot);
                }
                return None;
            };
            member.limit = limit;
        }
        let order = &mut self.orders.moves[slot];
        let rank = order.waypoint.rank;
        if !is_led {
            order.guidance = Guidance::March;
            order.route.corners = Vec::new();
            order.ticket = None;
        }
        if !is_led || goal != GoalId::OWN {
            self.steer(slot);
        }
        let spot = if offset.x <= member.limit {
            station
        } else {
            column.path.station(offset.with_x(member.limit), layout.flanks)
        };
        let distance = station.xz().distance(position.xz());
        let facing_range = if rank.keeps_facing { ALL_THE_WAY } else { 0.0 };
        let aim = Aim::at_stop(spot.with_y(position.y), position.y, 0.0, crowd(1));
        self.orders.moves.steering_targets[slot as usize] =
            SteeringTarget { aim, facing: rank.facing, facing_range, ..SteeringTarget::default() };
        if distance > 0.25 * column.build.extent.radius {
            self.store.wake(slot);
        }
        Some((distance - trail(self.settings_of(slot), column.build.speed)).max(0.0))
    }

    /// Whether others stand just ahead of a member's station at `offset`, or between it and there. On a route of its own
    /// it goes round them.
    fn has_standers_ahead(&self, member: &Member, column: &Column, offset: Vec2, layout: &Layout) -> bool {
        if self.store.resting.awake() == 0 {
            return false;
        }
        let (body, radius) = (self.store.body(member.slot), self.settings_of(member.slot).radius);
        let order_id = self.orders.moves[member.slot].waypoint.order_id;
        let beyond = offset + Vec2::X * (FORESIGHT * radius).min(column.path.length - column.progress);
        let from = body.position.xz();
        let to = from.move_towards(column.path.station(beyond, layout.flanks).xz(), 2.0 * FORESIGHT * radius);
        let is_in_the_way = |(other, steering): (&Body, &SteeringState), largest: f32| {
            let theirs = &self.groups[other.group].settings;
            let share =
                ((other.position.xz() - from).dot(to - from) / from.distance_squared(to).max(1e-6)).clamp(0.0, 1.0);
            // One that has grown since it came to rest may lie outside the box, where it is not sure to be found.
            let is_near = from.lerp(to, share).distance(other.position.xz()) < radius + theirs.radius.min(largest);
            let is_comrade =
                || self.orders.moves.get(steering.slot).is_some_and(|order| order.waypoint.order_id == order_id);
            is_near && (other.position.y - body.position.y).abs() < theirs.height && !theirs.pickup && !is_comrade()
        };
        let mut is_any = false;
        self.store.resting.in_box(
            [from.min(to), from.max(to)],
            |largest| radius + largest,
            |bucket, largest| {
                is_any = is_any || bucket.bodies.iter().zip(&bucket.steerings).any(|row| is_in_the_way(row, largest));
            },
        );
        is_any
    }

    /// How far along the path a member can head, in the file of its station at `offset`.
    fn sight(&self, member: &Member, column: &Column, offset: Vec2, layout: &Layout) -> Option<f32> {
        let Some(ground) = self.ground_of(member.slot) else { return Some(UNLIMITED) };
        let position = self.store.body(member.slot).position;
        let sees = |&distance: &f32| {
            let station = column.path.station(offset.with_x(distance), layout.flanks);
            ground.leads(position, station, (SIDE_SLOPE * (layout.flanks[1] - layout.flanks[0])).min(MOST_RISE))
        };
        if sees(&offset.x) {
            return Some(UNLIMITED);
        }
        let step = 2.0 * column.path.step;
        let farthest = offset.x.min(member.limit + 0.25 * LOOK_BACK as f32 * step);
        (1..=LOOK_BACK).map(|back| farthest - back as f32 * step).find(sees)
    }
}

impl Column {
    fn is_straight(&self) -> bool {
        let reach = self.build.extent.reach;
        self.path.ahead(self.progress - reach).dot(self.path.ahead(self.progress + reach)) > 0.995
    }

    /// Goes `stride` along the path, and at its end wheels the outer file, which is `reach` away, that far. Returns
    /// whether there was anything left to do.
    fn advance(&mut self, stride: f32, reach: f32, rank: Rank) -> bool {
        if self.progress < self.path.length {
            self.progress = (self.progress + stride).min(self.path.length);
            if !rank.keeps_facing {
                self.front = self.path.ahead(self.progress);
            }
            return true;
        }
        let side = if self.front.perp_dot(rank.facing) < 0.0 { -1.0 } else { 1.0 };
        self.front =
            (self.front + self.front.perp() * (side * stride / reach).clamp(-0.3, 0.3)).normalize_or(rank.facing);
        self.front.dot(rank.facing) < ALIKE
    }
}
