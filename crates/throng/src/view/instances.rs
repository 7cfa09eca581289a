//! Instance buffers: one transform for each agent, between its last two ticks.

use glam::{Affine2, Affine3A, Vec2, Vec3, Vec3Swizzles};

use crate::agents::{Body, Pilot};
use crate::id::GroupId;
use crate::math::{Direction, max, unit};
use crate::world::World;

/// A transform as three rows of four, the layout of Godot's `MultiMesh`.
pub const FLOATS_PER_INSTANCE: usize = 12;
/// The same in 2D: two rows of four.
pub const FLOATS_PER_FLAT_INSTANCE: usize = 8;
/// The fewest rows in one piece of parallel work.
const PIECE: usize = 4096;

/// Where one group's transforms go.
pub struct Canvas<'a> {
    /// The group to draw.
    pub group: GroupId,
    /// At least [`FLOATS_PER_INSTANCE`] for each of its agents. What does not fit is left out.
    pub floats: &'a mut [f32],
    /// Applied to the model before the agent's own transform, which stands on the origin and faces -z.
    pub model: Affine3A,
    /// In 2D, whether each agent is turned so that +x is the way it faces.
    pub turns: bool,
}

/// Writes each canvas's group in no fixed order, but for those inside sites.
/// `blend` is how far to draw between the last two ticks.
pub fn write_instances(world: &World, blend: f32, canvases: &mut [Canvas]) {
    let lag = (1.0 - blend) / world.settings().tick_rate as f32;
    write(world, canvases, |body, pilot, model, _| transform(body, pilot, blend, lag, model));
}

/// Like [`write_instances`], seen from above with `unit` pixels to the metre. A model lies along x and z, in pixels.
pub fn write_flat_instances(world: &World, blend: f32, unit: f32, canvases: &mut [Canvas]) {
    let lag = (1.0 - blend) / world.settings().tick_rate as f32;
    write(world, canvases, |body, pilot, model, turns| {
        let facing = pilot.last_facing.get().lerp(pilot.effort.facing, blend).xz();
        let x = if turns { facing.normalize_or(Vec2::X) } else { Vec2::X };
        flat_row(x, (body.position - body.velocity * lag).xz() * unit, model)
    });
}

fn write<const FLOATS: usize>(
    world: &World,
    canvases: &mut [Canvas],
    row: impl Fn(&Body, &Pilot, Option<&Affine3A>, bool) -> [f32; FLOATS] + Sync,
) {
    let mut canvas_of = vec![usize::MAX; world.groups.len()];
    for (index, canvas) in canvases.iter().enumerate() {
        canvas_of.get_mut(canvas.group.index()).into_iter().for_each(|place| *place = index);
    }
    let canvas_of = |body: &Body| {
        if !body.is_drawn() { usize::MAX } else { canvas_of[body.group.index()] }
    };
    let models: Vec<_> = canvases
        .iter()
        .map(|canvas| (Some(canvas.model).filter(|&model| model != Affine3A::IDENTITY), canvas.turns))
        .collect();

    let runs: Vec<_> = world.store.runs(PIECE).collect();
    let mut rows = 0;
    let pieces: Vec<_> = runs.chunk_by(|run, _| fits_in_piece(&mut rows, run.0.len())).collect();
    world.workers.enter(|| {
        // Counting first gives each piece a stretch of each buffer to itself.
        let counts = world.workers.map(&pieces, |piece| {
            let mut counts = vec![0; models.len() + 1];
            piece.iter().flat_map(|run| run.0).for_each(|body| counts[canvas_of(body).min(models.len())] += 1);
            counts
        });
        let mut left: Vec<&mut [[f32; FLOATS]]> =
            canvases.iter_mut().map(|canvas| canvas.floats.as_chunks_mut().0).collect();
        let stretches = counts.iter().map(|counts| {
            let take = left.iter_mut().zip(counts).map(|(left, &count)| left.split_off_mut(..count.min(left.len())));
            take.map(|stretch| stretch.unwrap_or_default().iter_mut()).collect::<Vec<_>>()
        });
        world.workers.for_each(pieces.iter().zip(stretches), |(piece, mut stretches)| {
            for (body, pilot) in piece.iter().flat_map(|run| run.0.iter().zip(run.1)) {
                let canvas = canvas_of(body);
                if let Some(instance) = stretches.get_mut(canvas).and_then(Iterator::next) {
                    *instance = row(body, pilot, models[canvas].0.as_ref(), models[canvas].1);
                }
            }
        });
    });
}

/// Whether a piece that has `rows` so far, and then a run of `more`, should take the next run too.
fn fits_in_piece(rows: &mut usize, more: usize) -> bool {
    *rows = if *rows + more < PIECE { *rows + more } else { 0 };
    *rows > 0
}

#[inline(always)]
fn transform(body: &Body, pilot: &Pilot, blend: f32, lag: f32, model: Option<&Affine3A>) -> [f32; FLOATS_PER_INSTANCE] {
    let position = body.position - body.velocity * lag;
    let back = pilot.last_facing.get() * (blend - 1.0) - pilot.effort.facing * blend;
    let [x, y, z] = if pilot.up == Direction::UP {
        let (back_x, scale) = (back.x + 1e-6, 1.0 / max(Vec2::new(back.x + 1e-6, back.z).length(), 1e-9));
        [Vec3::new(back.z * scale, 0.0, -back_x * scale), Vec3::Y, Vec3::new(back_x * scale, 0.0, back.z * scale)]
    } else {
        let up = unit(pilot.up.get());
        let right = up.cross(back).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
        [right, up, right.cross(up)]
    };
    row([x, y, z, position], model)
}

#[inline(always)]
pub(super) fn flat_row(x: Vec2, position: Vec2, model: Option<&Affine3A>) -> [f32; FLOATS_PER_FLAT_INSTANCE] {
    let placed = Affine2::from_cols(x, x.perp(), position);
    let flat = |model: &Affine3A| Affine2::from_cols(model.x_axis.xz(), model.z_axis.xz(), model.w_axis.xz());
    let [x, y, w] = model.map_or(placed, |model| placed * flat(model)).to_cols_array_2d();
    [x[0], y[0], 0.0, w[0], x[1], y[1], 0.0, w[1]]
}

#[inline(always)]
pub(super) fn row([x, y, z, position]: [Vec3; 4], model: Option<&Affine3A>) -> [f32; FLOATS_PER_INSTANCE] {
    let [x, y, z, w] = match model {
        None => [x, y, z, position],
        Some(model) => {
            let placed = Affine3A::from_cols(x.into(), y.into(), z.into(), position.into()) * *model;
            placed.to_cols_array_2d().map(Vec3::from_array)
        }
    };
    [x.x, y.x, z.x, w.x, x.y, y.y, z.y, w.y, x.z, y.z, z.z, w.z]
}
