//! The bake: a list of passes, each in a file of its own.
//!
//! [`rasterize`] and [`fill`] turn triangles into spans. The other passes derive the rest from the spans of a chunk
//! and its neighbours, so the same list serves a bake, a load and the few chunks that an edit touches.

mod clearance;
mod climbable;
mod coarse;
mod correction;
mod dangling;
mod estimate;
mod fill;
pub(super) mod flat;
mod floors;
mod ledges;
mod merge;
mod props;
mod rasterize;
mod rooms;
mod share;
mod smoothing;
mod strata;
mod sweep;
mod vicinity;
mod walls;
mod window;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use glam::IVec2;
pub(super) use props::{Overlay, Prop, Solids};
use sweep::{Reads, Sweeper};

use super::chunk::{Chunk, Floor};
use super::frame::{Area, Frame, SIDE};
use super::geometry::{Geometry, Mesh, Role};
use super::{BakeSettings, Door, Layout, Level};
use crate::error::Error;
use crate::math::Bounds;
use crate::workers::Workers;

/// The most cells from the bottom of a level to its top.
pub(super) const MAX_HEIGHT: u32 = 65_000;
/// The most chunks within its bounds, empty or not.
pub(super) const MAX_CHUNKS: usize = 1 << 23;
/// Sweeps over the chunks in a whole bake, for reporting progress: one to rasterize, and those of `Level::derive_all`.
const SWEEPS: u32 = 9;
/// Threads take a few neighbouring chunks at a time, since those read the same cells.
const MOST_IN_A_PIECE: usize = 16;
const PIECES_PER_THREAD: usize = 48;
/// How many columns away a change of spans can add or remove a cell.
const CELL_REACH: i32 = 5;

/// Lets another thread watch a bake, and stop it.
#[derive(Debug, Default)]
pub struct BakeProgress {
    done: AtomicU32,
    total: AtomicU32,
    cancelled: AtomicBool,
}

impl BakeProgress {
    /// The share that is done, from 0 to 1.
    pub fn share(&self) -> f32 {
        (self.done.load(Relaxed) as f32 / self.total.load(Relaxed).max(1) as f32).min(1.0)
    }

    /// Makes the bake end soon, with [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Whether [`Self::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// Runs `pass` on each of `chunks`.
    fn sweep<C: Sync, R: Send>(
        &self,
        workers: &Workers,
        chunks: &[C],
        pass: impl Fn(&C) -> R + Sync,
    ) -> Result<Vec<R>, Error> {
        let mut results = Vec::from_iter(chunks.iter().map(|_| None));
        let count = (chunks.len() / (workers.count() * PIECES_PER_THREAD)).clamp(1, MOST_IN_A_PIECE);
        workers.for_each_from_both_ends(chunks.chunks(count).zip(results.chunks_mut(count)), |(chunks, results)| {
            self.done.fetch_add(chunks.len() as u32, Relaxed);
            for (chunk, result) in chunks.iter().zip(results) {
                *result = (!self.is_cancelled()).then(|| pass(chunk));
            }
        });
        results.into_iter().collect::<Option<_>>().ok_or(Error::Cancelled)
    }
}

impl Level {
    /// Bakes `geometry` on one thread per big core. Blocks.
    pub fn bake(geometry: &Geometry, settings: &BakeSettings) -> Result<Self, Error> {
        Self::bake_with(geometry, settings, 0, &BakeProgress::default())
    }

    /// Refuses at once what [`Level::bake`] would refuse before starting, and otherwise estimates the bytes it needs.
    pub fn estimate(geometry: &Geometry, settings: &BakeSettings) -> Result<u64, Error> {
        Ok(Self::measure(geometry, settings)?.1)
    }

    /// The box that a bake covers, and the bytes that it needs.
    fn measure(geometry: &Geometry, settings: &BakeSettings) -> Result<(Bounds, u64), Error> {
        settings.validate()?;
        let bounds = geometry.extent(settings.cell_size)?;
        Ok((bounds, estimate::run(geometry.meshes.iter().chain([&geometry.planes_in(bounds)]), bounds, settings)?))
    }

    /// Bakes `geometry` on `threads` threads (0 is one per big core) and reports to `progress`. Blocks.
    pub fn bake_with(
        geometry: &Geometry,
        settings: &BakeSettings,
        threads: u32,
        progress: &BakeProgress,
    ) -> Result<Self, Error> {
        let (bounds, _) = Self::measure(geometry, settings)?;
        let frame = Frame::around(bounds, settings.cell_size);
        let workers = Workers::new(threads)?;
        progress.total.store(SWEEPS * frame.chunk_count() as u32, Relaxed);
        let (solids, fingerprint) = workers
            .join(|| parts(geometry, &frame, bounds, settings, &workers, progress), || geometry.fingerprint(settings));
        let (fixed, doors) = solids?;
        let mut level = Self::assemble(frame, None, settings.clone(), fingerprint, fixed, doors)?;
        level.derive_all(&workers, progress)?;
        if level.chunks.iter().all(|chunk| chunk.floor_count() == 0) {
            return Err(Error::NoGeometry);
        }
        if settings.passes.floors && !level.chunks.iter().any(|chunk| chunk.has_floor(Floor::usable)) {
            return Err(Error::NoFloor);
        }
        progress.done.store(u32::MAX, Relaxed);
        Ok(level)
    }

    /// A level with its spans in place and nothing derived from them yet. With a `grid_size` it is flat.
    pub(super) fn assemble(
        frame: Frame,
        grid_size: Option<IVec2>,
        settings: BakeSettings,
        fingerprint: u64,
        spans: Solids,
        doors: Vec<Door>,
    ) -> Result<Self, Error> {
        let flat = |size| Layout::Flat { size, walls: vec![Default::default(); frame.chunk_count()] };
        let mut level = Self::bare(frame, grid_size.map_or(Layout::Baked, flat), settings, fingerprint);
        let mut recent = share::Recent::new();
        for (chunk, spans) in spans {
            level.chunks[chunk as usize].spans = recent.share(spans);
        }
        for (index, door) in doors.iter().enumerate().filter(|(_, door)| !door.open) {
            level.swap_prop(Prop::Door(index), &Solids::new(), &door.spans)?;
        }
        Ok(Self { doors, replaced: Solids::new(), ..level })
    }

    pub(super) fn derive_all(&mut self, workers: &Workers, progress: &BakeProgress) -> Result<(), Error> {
        flat::note_walls(self, &[self.frame.whole()]);
        workers.enter(|| {
            self.derive(&mut [self.frame.whole()], workers, progress)?;
            let hashes = progress.sweep(workers, &self.chunks, share::hash_of_floors)?;
            share::run(&mut self.chunks, hashes);
            Ok(())
        })
    }

    /// Derives again all that depends on the spans of `changed`. Those areas grow to the columns whose cells may differ
    /// in more than their clearance.
    pub(super) fn derive(
        &mut self,
        changed: &mut [Area],
        workers: &Workers,
        progress: &BakeProgress,
    ) -> Result<(), Error> {
        if self.is_flat() {
            changed.iter().for_each(|&area| flat::derive(self, area));
            return Ok(());
        }
        let (passes, cell) = (self.settings.passes, self.frame.cell);
        // The passes read the chunks next to those that they write.
        let opened =
            self.frame.chunks_in_any(changed.iter().map(|area| area.grown(clearance::REACH).whole_chunks().grown(1)));
        opened.iter().for_each(|&chunk| self.chunks[chunk as usize].open());
        // Every pass that writes floors covers the same chunks, since each starts from what the one before it left.
        let reach = &self.frame.chunks_in_any(changed.iter().map(|area| area.grown(clearance::REACH)));
        let own = &self.frame.chunks_in_any(changed.iter().copied());
        let mut run = Sweeper { level: self, workers, progress };
        let floors = |chunk: &mut Chunk, floors| chunk.floors = floors;
        run.sweep(reach, Reads::OwnAndZones, floors::find, floors)?;
        run.sweep(reach, Reads::Vicinity, floors::link, floors)?;
        if passes.dangling {
            run.sweep(reach, Reads::Vicinity, floors::relink, floors)?;
        }
        run.sweep(reach, Reads::Vicinity, clearance::runs, floors)?;
        run.sweep(reach, Reads::Vicinity, clearance::nearest_walls, floors)?;
        let climbable = climbable::Climbable::new(&opened);
        let walls = move |level: &Level, chunk| climbable.run(level, chunk);
        run.sweep(reach, Reads::Vicinity, walls, |chunk, walls| chunk.walls = walls)?;
        run.sweep(own, Reads::Own, coarse::run, |chunk, grids| [chunk.sight, chunk.flight] = grids)?;
        opened.iter().for_each(|&chunk| self.chunks[chunk as usize].pack(cell));
        changed.iter_mut().for_each(|area| *area = area.grown(CELL_REACH));
        Ok(())
    }
}

/// The spans of `geometry` within `bounds`: the fixed ones, and its doors.
pub(super) fn parts(
    geometry: &Geometry,
    frame: &Frame,
    bounds: Bounds,
    settings: &BakeSettings,
    workers: &Workers,
    progress: &BakeProgress,
) -> Result<(Solids, Vec<Door>), Error> {
    let planes = geometry.planes_in(bounds);
    let mut parts: Vec<Vec<&Mesh>> = vec![vec![&planes]];
    for mesh in &geometry.meshes {
        let part = match mesh.role {
            Role::Door(door) if settings.passes.dynamic => usize::from(door) + 1,
            _ => 0,
        };
        parts.resize(parts.len().max(part + 1), Vec::new());
        parts[part].push(mesh);
    }
    let spans = |meshes: &[&Mesh]| solidify(meshes, frame, bounds, settings, workers, progress);
    let (mut fixed, all) = (spans(&parts[0])?, frame.bounds());
    fixed.values_mut().for_each(|spans| super::packed::round(spans, [all.min.y, all.max.y]));
    let doors = parts[1..].iter().map(|meshes| Ok(Door { open: false, spans: spans(meshes)?, access: 0 }));
    Ok((fixed, doors.collect::<Result<_, Error>>()?))
}

/// The spans of `meshes` within `bounds`, for each chunk that has any.
fn solidify(
    meshes: &[&Mesh],
    frame: &Frame,
    bounds: Bounds,
    settings: &BakeSettings,
    workers: &Workers,
    progress: &BakeProgress,
) -> Result<Solids, Error> {
    let (closed, bins) = workers.join(
        || workers.map(meshes, |mesh| fill::closed_triangles(mesh, settings)),
        || bin_by_chunk(meshes, frame, bounds),
    );
    let chunks = progress.sweep(workers, &bins, |(chunk, bin)| {
        let canvas = rasterize::Canvas::new(frame, *chunk, bounds, settings);
        let mut pieces = Vec::with_capacity(8 * super::COLUMNS);
        for of_mesh in bin.chunk_by(|a, b| a.0 == b.0) {
            let mesh = of_mesh[0].0 as usize;
            let indices = of_mesh.iter().map(|&(_, index)| index as usize);
            let triangle = |index: usize| &meshes[mesh].triangles[index];
            if settings.passes.rasterize {
                indices.clone().for_each(|index| rasterize::run(&canvas, triangle(index), &mut pieces));
            }
            fill::run(&canvas, indices.filter(|&index| closed[mesh][index]).map(triangle), &mut pieces);
        }
        Ok((*chunk, merge::run(&pieces, frame, *chunk, settings)?))
    })?;
    chunks.into_iter().collect()
}

/// For each chunk that any triangle reaches within `bounds`, the numbers of those triangles' meshes and their own.
fn bin_by_chunk(meshes: &[&Mesh], frame: &Frame, bounds: Bounds) -> Vec<(u32, Vec<(u32, u32)>)> {
    let mut bins: BTreeMap<u32, Vec<(u32, u32)>> = BTreeMap::new();
    for (mesh, source) in (0..).zip(meshes) {
        for (index, triangle) in (0..).zip(&source.triangles) {
            let area = rasterize::columns_of(Bounds::of(*triangle).intersection(bounds), frame);
            let is_large = area.max.cmpgt(area.min + SIDE).all();
            for chunk in frame.chunks_in(area) {
                if !is_large || rasterize::may_reach(triangle, frame, chunk) {
                    bins.entry(chunk).or_default().push((mesh, index));
                }
            }
        }
    }
    bins.into_iter().collect()
}
