//! An agent's hot columns as bytes, for the part of a save that resumes it exactly.

use bytemuck::Contiguous;
use glam::Vec3;

use super::{Body, Flags, Gait, Kinematics, NavCache, SteeringState};
use crate::id::{GoalId, GroupId};
use crate::intent::{Intent, Status};
use crate::math::{Direction, heading_of, heading_to_vector};

/// Sixteen floats and two other words, six numbers of 16 bits, and 28 bytes.
pub(crate) const ROW_BYTES: usize = 4 * 18 + 2 * 6 + 28;

/// Velocity is mostly close to drive, and wish to facing, so their difference in bits is what is stored. Doing this
/// twice undoes it.
fn differ(words: &mut [u32; 18]) {
    [(3, 8), (4, 9), (5, 10), (6, 13), (7, 15)].into_iter().for_each(|(own, other)| words[own] ^= words[other]);
}

/// What the durable part and the level tell of a living agent, and its row leaves out.
#[derive(Clone, Copy)]
pub(crate) struct Known {
    pub position: Vec3,
    pub slot: u32,
    pub heading: u8,
    /// The lowest floor of its column.
    pub cell: u32,
}

/// Facing is close to the heading, and most agents are on the lowest floor. Doing this twice undoes it.
fn differ_from_known(words: &mut [u32; 18], known: Known) {
    let facing = heading_to_vector(known.heading);
    words[13] ^= facing.x.to_bits();
    words[15] ^= facing.z.to_bits();
    words[17] ^= known.cell;
}

/// `cell` is that of [`Known`].
pub(crate) fn row_to_bytes(body: &Body, steering: &SteeringState, cell: u32) -> [u8; ROW_BYTES] {
    let (position, slot) = if body.flags.has(Flags::GONE) { (body.position, steering.slot) } else { (Vec3::ZERO, 0) };
    let mut words = [0; 18];
    words[..8].copy_from_slice(bytemuck::cast_slice(Body { position, ..*body }.floats()));
    words[8..16].copy_from_slice(&bytemuck::cast::<_, [u32; 8]>(steering.kinematics));
    (words[16], words[17]) = (slot, steering.cell);
    differ(&mut words);
    if !body.flags.has(Flags::GONE) {
        let heading = heading_of(steering.kinematics.facing);
        differ_from_known(&mut words, Known { position: body.position, slot: steering.slot, heading, cell });
    }
    let halves = [body.group.0, body.order.0, body.flags.0, steering.goal.0, steering.think, steering.stall];
    let NavCache { shape, runs, direction, bits } = steering.nav_cache;
    let small = [body.quiet, body.marks, bits, steering.gait as u8, steering.intent as u8, steering.status as u8];
    let facing = Direction::new(steering.kinematics.facing).0;
    let turned: [i8; 3] = std::array::from_fn(|axis| steering.last_facing.0[axis].wrapping_sub(facing[axis]));
    let ways = [direction.0, turned, steering.up.0].map(|way| way.map(|part| part as u8));
    let all = words.into_iter().flat_map(u32::to_le_bytes).chain(halves.into_iter().flat_map(u16::to_le_bytes));
    let all = all.chain(bytemuck::cast::<_, [u8; 4]>(steering.manner));
    let (mut bytes, all) = (
        [0; ROW_BYTES],
        all.chain(small).chain(shape).chain(runs).chain(steering.mark).chain(ways.into_iter().flatten()),
    );
    bytes.iter_mut().zip(all).for_each(|(byte, own)| *byte = own);
    bytes
}

/// `known` is called if the row is a living agent's.
pub(crate) fn row_from_bytes(
    bytes: &[u8; ROW_BYTES],
    known: impl FnOnce() -> Option<Known>,
) -> Option<(Body, SteeringState)> {
    fn take<const COUNT: usize>(rest: &mut &[u8]) -> [u8; COUNT] {
        std::array::from_fn(|_| rest.split_off_first().copied().unwrap_or(0))
    }
    let rest = &mut &bytes[..];
    let mut words: [u32; 18] = std::array::from_fn(|_| u32::from_le_bytes(take(rest)));
    let [group, order, flags, goal, think, stall] = std::array::from_fn(|_| u16::from_le_bytes(take(rest)));
    if !Flags(flags).has(Flags::GONE) {
        let known = known()?;
        differ_from_known(&mut words, known);
        words[..3].copy_from_slice(&known.position.to_array().map(f32::to_bits));
        words[16] = known.slot;
    }
    differ(&mut words);
    let manner = bytemuck::cast(take::<4>(rest));
    let ([quiet, marks, bits, gait, intent, status], shape, runs, mark) =
        (take(rest), take(rest), take(rest), take(rest));
    let [direction, turned, up] = std::array::from_fn(|_| Direction(take(rest).map(|part| part as i8)));
    let mut body =
        Body { group: GroupId(group), order: GoalId(order), flags: Flags(flags), quiet, marks, ..Body::NOBODY };
    body.floats_mut().copy_from_slice(bytemuck::cast_slice(&words[..8]));
    let kinematics: Kinematics = *bytemuck::from_bytes(bytemuck::cast_slice(&words[8..16]));
    let facing = Direction::new(kinematics.facing).0;
    let steering = SteeringState {
        slot: words[16],
        manner,
        cell: words[17],
        kinematics,
        nav_cache: NavCache { shape, runs, direction, bits },
        goal: GoalId(goal),
        think,
        stall,
        mark,
        gait: Gait::from_integer(gait)?,
        intent: Intent::from_integer(intent)?,
        status: Status::from_integer(status)?,
        last_facing: Direction(std::array::from_fn(|axis| turned.0[axis].wrapping_add(facing[axis]))),
        up,
    };
    Some((body, steering))
}
