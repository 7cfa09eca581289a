//! One agent as a row of Godot's `MultiMesh`: a transform, a colour, and four numbers for the shader.
//!
//! Some renderers keep those four as half floats, so the first three are each 15 bits in a form that survives that:
//! the frame; the frame that fades out, or a bob's phase and height; and 5 bits each of the step to the next frame, the
//! fade, and the flash. A fade of 31 means a bob. The fourth is the game's own.

use glam::{Affine2, Affine3A, Vec2, Vec3, Vec3Swizzles};

use super::looks::{InstanceData, Looks};
use super::pose::{Doing, MOMENTS, Moment, Pose, Shared, fraction};
use super::style::Style;
use crate::agents::{AttackKind, Body, Flags, Gait, SteeringState};
use crate::id::AgentId;
use crate::math::{Direction, max, unit};
use crate::world::World;

/// The floats of a row in 3D, of which the first twelve are the transform's three rows.
pub const FLOATS_PER_INSTANCE: usize = 20;
/// The same in 2D, where the transform is two rows. Their unused third numbers hold the agent's y and its slot.
pub const FLOATS_PER_FLAT_INSTANCE: usize = 16;

const BOBS: u32 = 31;

/// What all of a frame's rows share.
pub(super) struct Moments<'a> {
    world: &'a World,
    looks: &'a Looks,
    now: Moment,
    blend: f32,
    /// The seconds by which the frame is behind the last tick.
    lag: f32,
    /// For each style, the clips of each of its group's states, and its model's transform.
    states: Vec<Vec<[Option<u16>; 2]>>,
    models: Vec<Rows>,
}

/// An agent at the moment that is drawn.
pub(super) struct Figure<'a> {
    id: AgentId,
    position: Vec3,
    facing: Vec3,
    up: Direction,
    instance: InstanceData,
    pose: Option<&'a Shared>,
    living: Option<(&'a Body, &'a SteeringState)>,
    frozen: bool,
}

impl<'a> Figure<'a> {
    pub fn lying(id: AgentId, position: Vec3, facing: Vec3, instance: InstanceData, pose: &'a Shared) -> Self {
        Self { id, position, facing, up: Direction::UP, instance, pose: Some(pose), living: None, frozen: false }
    }

    /// A number from 0 to 1 of its own, for each `purpose`.
    #[inline(always)]
    fn luck(&self, purpose: u32) -> f32 {
        let mixed = (self.id.slot() ^ purpose << 24).wrapping_mul(0x9e37_79b9);
        ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 8) as f32 / (1 << 24) as f32
    }

    #[inline(always)]
    fn scale(&self, style: &Style) -> f32 {
        self.instance.dress.scale * (1.0 + style.scale_variation * (2.0 * self.luck(1) - 1.0))
    }

    /// Its colour, and the numbers for the shader, from the first two and the step and fade of the third.
    #[inline(always)]
    fn rest(&self, style: &Style, now: Moment, [frame, second, step, fade]: [u32; 4]) -> [f32; 8] {
        let (left, whole) = (self.instance.flash.wrapping_sub(now) as i32 as f32, max(style.flash_time * MOMENTS, 1.0));
        // After days the moments wrap round, and an old flash seems to lie far ahead.
        let flash = if left > 0.0 && left < 2.0 * whole { ((left / whole).min(1.0) * 31.0) as u32 } else { 0 };
        let [r, g, b, a] = std::array::from_fn(|channel| self.instance.dress.tint[channel] * style.tint[channel]);
        [r, g, b, a, encode(frame), encode(second), encode(step | fade << 5 | flash << 10), self.instance.dress.value]
    }
}

impl<'a> Moments<'a> {
    pub fn new(world: &'a World, looks: &'a Looks, blend: f32) -> Self {
        let clips = |style: &Style| {
            let behavior = world.state.behaviors.group(style.group).filter(|_| !style.states.is_empty());
            let own = |name: &str| style.states.iter().find(|state| state.0 == name).map_or([None; 2], |state| state.1);
            behavior.map_or(Vec::new(), |behavior| {
                behavior.program.states.iter().map(|state| own(&state.source.name)).collect()
            })
        };
        let (lag, states) =
            ((1.0 - blend) / world.settings().tick_rate as f32, looks.styles.iter().map(clips).collect());
        let models = looks.styles.iter().map(|style| rows_of(&style.model)).collect();
        Self { world, looks, now: looks.now, blend, lag, states, models }
    }

    #[inline(always)]
    pub fn figure(&self, body: &'a Body, steering: &'a SteeringState, frozen: bool) -> Figure<'a> {
        // An agent's generation is a read from far away in memory, which plain crowds can do without.
        let is_plain = self.looks.poses.is_empty() && self.looks.instance.is_empty();
        let id = if is_plain { AgentId::new(steering.slot, 1) } else { self.world.state.store.slots.id(steering.slot) };
        Figure {
            id,
            position: body.position - body.velocity * self.lag,
            facing: steering.last_facing.get() * (1.0 - self.blend) + steering.kinematics.facing * self.blend,
            up: steering.up,
            instance: self.looks.instance_of(id),
            pose: self.looks.poses.get(steering.slot as usize),
            living: Some((body, steering)),
            frozen,
        }
    }

    /// Brings the pose of `figure` up to date, and lets `read` see it.
    #[inline(always)]
    fn pose<R>(&self, style: &Style, figure: &Figure, read: impl FnOnce(&mut Pose) -> R) -> Option<R> {
        let shared = figure.pose.filter(|_| !style.clips.is_empty())?;
        let (mut pose, group) = (shared.get(figure.id.generation()), &self.world.state.groups[style.group].settings);
        let (body, gait) = figure.living.map_or((&Body::NOBODY, Gait::Walk), |(body, steering)| (body, steering.gait));
        let (speed, states) = (body.velocity.length(), &self.states[self.looks.place_of(style.group)]);
        let agent = (!states.is_empty()).then(|| self.world.state.behaviors.get(figure.id.slot())).flatten();
        let climbs = gait == Gait::Climb || (body.flags.has(Flags::CARRIED) && body.velocity.y.abs() > 0.9 * speed);
        let doing = Doing {
            speed: speed * (1.0 / max(figure.instance.dress.scale, 0.01)),
            top_speed: if climbs { group.climb_speed } else { group.speed },
            climbs,
            flies: gait == Gait::Fly,
            attacks: body.flags.has(Flags::ATTACKING) && group.attack.kind == AttackKind::None,
            state: agent.and_then(|agent| states.get(usize::from(agent.state))).copied().unwrap_or_default(),
            frozen: figure.frozen,
            bobs: pose.moves != 0 || body.marks & Body::BURIED != 0,
            offset: figure.luck(2),
        };
        pose.advance(style, &doing, self.now);
        let result = read(&mut pose);
        shared.set(pose);
        Some(result)
    }

    /// The second number of an agent that bobs to `height`, out of 31.
    #[inline(always)]
    fn bob(&self, style: &Style, figure: &Figure, height: u32) -> u32 {
        let turns = (f64::from(self.now) * f64::from(style.bob_rate / MOMENTS) * 1024.0) as u64 as u32;
        (turns.wrapping_add((fraction(figure.luck(3)) * 1024.0) as u32) & 1023) | height << 10
    }
}

/// A number below 32,768 as a float that is exact in half precision.
#[inline(always)]
fn encode(number: u32) -> f32 {
    f32::from_bits(((number & 0x3fff) + (120 << 10)) << 13 | (number >> 14) << 31)
}

#[inline(always)]
fn joined<const FRONT: usize, const ALL: usize>(transform: [f32; FRONT], rest: [f32; 8]) -> [f32; ALL] {
    std::array::from_fn(|place| if place < FRONT { transform[place] } else { rest[place - FRONT] })
}

#[inline(always)]
pub(super) fn solid(style: &Style, figure: &Figure, moments: &Moments) -> [f32; FLOATS_PER_INSTANCE] {
    let (back, scale, model) =
        (-figure.facing, figure.scale(style), &moments.models[moments.looks.place_of(style.group)]);
    let placed = if figure.up == Direction::UP {
        let flat = Vec2::new(back.x + 1e-6, back.z);
        let [sine, cosine] = (flat * (scale / max(flat.length(), 1e-9))).to_array();
        let Vec3 { x, y, z } = figure.position;
        [
            blend([(cosine, 0), (sine, 2)], x, model),
            blend([(scale, 1)], y, model),
            blend([(-sine, 0), (cosine, 2)], z, model),
        ]
    } else {
        let up = unit(figure.up.get());
        let right = up.cross(back).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
        after([right * scale, up * scale, right.cross(up) * scale, figure.position], model)
    };
    let numbers = moments.pose(style, figure, |pose| {
        let frame = Pose::frame(&style.clips[usize::from(pose.clip)], pose.phase);
        let [clip, phase, share] = pose.fading;
        let (second, fade) = match style.clips.get(usize::from(clip)) {
            _ if pose.bob > 0 => (moments.bob(style, figure, u32::from(pose.bob) >> 11), BOBS),
            Some(clip) if share > 0 => {
                ((Pose::frame(clip, f32::from(phase) / 65_535.0) + 16) / 32, (u32::from(share) * 30 + 32_768) >> 16)
            }
            _ => (0, 0),
        };
        [frame / 32, second, frame % 32, fade]
    });
    let numbers = numbers.unwrap_or_else(|| {
        let (body, top) =
            (figure.living.map_or(&Body::NOBODY, |own| own.0), moments.world.state.groups[style.group].settings.speed);
        let height = (body.velocity.length() * 62.0 / max(top, 0.01)).min(31.0) as u32;
        [0, moments.bob(style, figure, height), 0, BOBS]
    });
    joined(bytemuck::cast::<_, [f32; 12]>(placed), figure.rest(style, moments.now, numbers))
}

#[inline(always)]
pub(super) fn flat(style: &Style, figure: &Figure, moments: &Moments, unit: f32) -> [f32; FLOATS_PER_FLAT_INSTANCE] {
    let facing = figure.facing.xz().normalize_or(Vec2::X);
    let shown = moments.pose(style, figure, |pose| pose.picture(&style.clips[usize::from(pose.clip)], facing));
    let (picture, mirrored) = shown.unwrap_or_default();
    let (x, size) =
        (if style.turns { facing } else { Vec2::X } * figure.scale(style), style.pictures.get(usize::from(picture)));
    let axes = [if mirrored { -x } else { x }, x.perp(), figure.position.xz() * unit];
    let mut row = flat_transform(axes, &style.model, size.copied().unwrap_or(Vec2::ONE));
    (row[2], row[6]) = (axes[2].y, figure.id.slot() as f32);
    joined(row, figure.rest(style, moments.now, [picture.into(), 0, 0, 0]))
}

/// A bar's first number for the shader is the `share` of it that is full.
pub(super) fn solid_bar(style: &Style, figure: &Figure, share: f32) -> [f32; FLOATS_PER_INSTANCE] {
    let ((offset, size), [r, g, b, a]) = (style.bar_place, style.bar_color);
    let axes = [Vec3::X * size.x, Vec3::Y * size.y, Vec3::Z, figure.position + offset * figure.scale(style)];
    joined(transform(axes, &Affine3A::IDENTITY), [r, g, b, a, share, 0.0, 0.0, 0.0])
}

pub(super) fn flat_bar(style: &Style, figure: &Figure, share: f32, unit: f32) -> [f32; FLOATS_PER_FLAT_INSTANCE] {
    let ((offset, size), [r, g, b, a]) = (style.bar_place, style.bar_color);
    let axes = [Vec2::X, Vec2::Y, (figure.position + offset * figure.scale(style)).xz() * unit];
    joined(flat_transform(axes, &Affine3A::IDENTITY, size * unit), [r, g, b, a, share, 0.0, 0.0, 0.0])
}

/// The rows of the transform with these columns, after `model`.
#[inline(always)]
pub(super) fn transform(columns: [Vec3; 4], model: &Affine3A) -> [f32; 12] {
    bytemuck::cast(after(columns, &rows_of(model)))
}

/// The three rows of a transform, which are worked on four numbers at a time.
type Rows = [[f32; 4]; 3];

#[inline(always)]
fn rows_of(model: &Affine3A) -> Rows {
    let columns = model.to_cols_array_2d();
    [0, 1, 2].map(|row| columns.map(|column| column[row]))
}

#[inline(always)]
fn after([x, y, z, origin]: [Vec3; 4], model: &Rows) -> Rows {
    let row = |row: usize| blend([(x[row], 0), (y[row], 1), (z[row], 2)], origin[row], model);
    [row(0), row(1), row(2)]
}

/// The sum of these shares of these rows of `model`, moved by `shift`.
#[inline(always)]
fn blend<const N: usize>(shares: [(f32, usize); N], shift: f32, model: &Rows) -> [f32; 4] {
    let mut sum = [0.0, 0.0, 0.0, shift];
    for (share, row) in shares {
        sum.iter_mut().zip(model[row]).for_each(|(sum, part)| *sum += share * part);
    }
    sum
}

/// The same in 2D, for a model that is first stretched to `size`.
#[inline(always)]
pub(super) fn flat_transform([x, y, origin]: [Vec2; 3], model: &Affine3A, size: Vec2) -> [f32; 8] {
    let model = Affine2::from_cols(model.x_axis.xz() * size.x, model.z_axis.xz() * size.y, model.w_axis.xz());
    let [x, y, w] = (Affine2::from_cols(x, y, origin) * model).to_cols_array_2d();
    [x[0], y[0], 0.0, w[0], x[1], y[1], 0.0, w[1]]
}
