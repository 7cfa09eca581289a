//! Drawing: first each agent is given a batch or left out, and then the batches' instances are written.

use std::ops::Range;
use std::slice::IterMut;

use fearless_simd::{Simd, dispatch};
use glam::Vec3;

use super::culling::{Culler, Measures, Pick};
use super::eye::Eye;
use super::gather::{Gatherer, health_of};
use super::instance::Instance;
use super::looks::{Corpse, Looks};
use super::occlusion::Occlusion;
use super::padding::Padding;
use super::rows::Expander;
use super::style::Bars;
use crate::agents::{Body, SteeringState};
use crate::id::AgentId;
use crate::math::{prefetch, prefetch_at, vectorized};
use crate::world::World;

/// About this many rows are one piece of parallel work.
const PIECE: usize = 2048;
/// An agent's pose is fetched this many agents before its turn.
const AHEAD: usize = 16;

/// Rows that lie together.
#[derive(Clone, Copy)]
enum Run<'a> {
    Living(&'a [Body], &'a [SteeringState]),
    Dead(&'a [Body], &'a [Corpse]),
}

impl Run<'_> {
    fn bodies(&self) -> &[Body] {
        let (Self::Living(bodies, _) | Self::Dead(bodies, _)) = self;
        bodies
    }
}

/// Who is drawn, of a few runs.
#[derive(Default)]
struct Piece {
    runs: Range<usize>,
    /// Each with its row in its run, and for each run how many there are up to its end.
    picks: Vec<(u32, Pick)>,
    ends: Vec<usize>,
    /// How many it has in each batch.
    counts: Vec<usize>,
    measures: Measures,
}

/// A frame's working memory. Batches are numbered through the styles in order, and the very last holds the health bars.
#[derive(Default)]
pub struct Frame {
    pieces: Vec<Piece>,
    totals: Vec<usize>,
    occlusion: Occlusion,
    padding: Padding,
}

/// Where an agent is drawn, `blend` of the way between the last two ticks.
pub fn drawn_position(world: &World, id: AgentId, blend: f32) -> Option<Vec3> {
    let body = world.state.store.body(world.state.store.slots.find(id)?);
    Some(body.position - body.velocity * ((1.0 - blend) / world.settings().tick_rate as f32))
}

fn runs<'a>(world: &'a World, looks: &'a Looks) -> Vec<Run<'a>> {
    let living = world.state.store.runs(PIECE).map(|(bodies, steerings)| Run::Living(bodies, steerings));
    let dead = looks.corpse_bodies.chunks(PIECE).zip(looks.corpses.chunks(PIECE));
    living.chain(dead.map(|(bodies, corpses)| Run::Dead(bodies, corpses))).collect()
}

impl Frame {
    /// Decides who is drawn, `blend` of the way between the last two ticks, and returns the rows in each batch. With no
    /// `eyes` everybody is, in full detail.
    pub fn sift(&mut self, world: &World, looks: &mut Looks, eyes: &[Eye], blend: f32) -> &[usize] {
        self.cull(world, looks, eyes, &vec![u32::MAX; eyes.len()], blend)
    }

    /// Like [`Self::sift`]. Each camera sees only the styles whose [layers](Looks::set_layers) are in its mask.
    #[doc(hidden)]
    pub fn cull(&mut self, world: &World, looks: &mut Looks, eyes: &[Eye], masks: &[u32], blend: f32) -> &[usize] {
        looks.set_time(world, blend);
        looks.prepare(world);
        if looks.styles.iter().any(|style| style.occludes) {
            self.occlusion.begin_frame(world.state.store.slots.len(), eyes, looks.now);
        }
        let batches = looks.styles.iter().map(|style| style.batches()).sum::<usize>() + 1;
        let runs = runs(world, looks);
        self.divide(&runs);
        let chooser = Chooser {
            world,
            looks,
            culler: Culler::new(looks, eyes, masks, &self.padding),
            occlusion: &self.occlusion,
        };
        world.runtime.workers.for_each(self.pieces.iter_mut(), |piece| chooser.choose(piece, &runs, batches));
        self.totals.clear();
        self.totals
            .extend((0..batches).map(|batch| self.pieces.iter().map(|piece| piece.counts[batch]).sum::<usize>()));
        &self.totals
    }

    /// Makes each view that much wider from now on.
    #[doc(hidden)]
    pub fn set_padding(&mut self, padding: Padding) {
        self.padding = padding;
    }

    fn divide(&mut self, runs: &[Run]) {
        let mut count = 0;
        let mut first = 0;
        let mut rows = 0;
        for (number, run) in runs.iter().enumerate() {
            rows += run.bodies().len();
            if rows >= PIECE || number + 1 == runs.len() {
                if count == self.pieces.len() {
                    self.pieces.push(Piece::default());
                }
                self.pieces[count].runs = first..number + 1;
                count += 1;
                first = number + 1;
                rows = 0;
            }
        }
        self.pieces.truncate(count);
    }

    /// Writes the instances of the last [`Self::cull`], each of [`Looks::instance_bytes`]. They hold until the world or
    /// a camera changes. Those that do not fit are left out.
    #[doc(hidden)]
    pub fn write_instances(&self, world: &World, looks: &Looks, is_flat: bool, batches: &mut [&mut [u8]]) {
        let gatherer = Gatherer::new(world, looks, is_flat);
        if looks.instance_bytes() == 64 {
            self.gather::<64>(&gatherer, batches);
        } else {
            self.gather::<48>(&gatherer, batches);
        }
    }

    fn gather<const BYTES: usize>(&self, gatherer: &Gatherer, batches: &mut [&mut [u8]]) {
        let world = gatherer.world;
        let runs = runs(world, gatherer.looks);
        let mut left = Vec::from_iter(batches.iter_mut().map(|bytes| bytes.as_chunks_mut::<BYTES>().0));
        // The counts give each piece a stretch of each batch to itself.
        let mut stretches = Vec::with_capacity(self.pieces.len() * left.len());
        for piece in &self.pieces {
            for (batch, &count) in piece.counts.iter().enumerate() {
                let stretch = left.get_mut(batch).and_then(|left| left.split_off_mut(..count.min(left.len())));
                stretches.push(stretch.unwrap_or_default().iter_mut());
            }
        }
        let pieces = self.pieces.iter().zip(stretches.chunks_mut(self.totals.len().max(1)));
        world.runtime.workers.for_each(pieces.filter(|(piece, _)| !piece.picks.is_empty()), |(piece, stretches)| {
            dispatch!(world.runtime.simd.level, simd => {
                vectorized!(simd, { piece.gather::<BYTES>(gatherer, &runs, stretches) })
            });
        });
    }

    /// Writes the batches of the last [`Self::sift`], each in no fixed order. The world must not have changed since.
    /// Rows that do not fit are left out.
    pub fn write(&self, world: &World, looks: &Looks, batches: &mut [&mut [f32]]) {
        self.write_rows(world, looks, None, batches);
    }

    /// Like [`Self::write`], seen from above with `unit` pixels to the metre.
    pub fn write_flat(&self, world: &World, looks: &Looks, unit: f32, batches: &mut [&mut [f32]]) {
        self.write_rows(world, looks, Some(unit), batches);
    }

    fn write_rows(&self, world: &World, looks: &Looks, unit: Option<f32>, batches: &mut [&mut [f32]]) {
        let mut instances = Vec::from_iter(self.totals.iter().map(|count| vec![0; count * looks.instance_bytes()]));
        let mut bytes = Vec::from_iter(instances.iter_mut().map(Vec::as_mut_slice));
        self.write_instances(world, looks, unit.is_some(), &mut bytes);
        let expander = Expander { world, looks, unit, instance_bytes: looks.instance_bytes() };
        for (batch, (instances, rows)) in instances.iter().zip(batches).enumerate() {
            expander.expand(batch, instances, rows);
        }
    }
}

/// What choosing a batch reads.
struct Chooser<'a> {
    world: &'a World,
    looks: &'a Looks,
    culler: Culler<'a>,
    occlusion: &'a Occlusion,
}

impl Chooser<'_> {
    fn choose(&self, piece: &mut Piece, runs: &[Run], batches: usize) {
        let Piece { picks, ends, counts, measures, .. } = piece;
        picks.clear();
        ends.clear();
        counts.clear();
        counts.resize(batches, 0);
        for run in &runs[piece.runs.clone()] {
            let first = picks.len();
            dispatch!(self.world.runtime.simd.level, simd => self.culler.cull(simd, run.bodies(), measures, picks));
            self.review(run, picks, first);
            ends.push(picks.len());
        }
        for (_, pick) in &*picks {
            counts[pick.batch()] += 1;
        }
        counts[batches - 1] += picks.iter().filter(|(_, pick)| pick.has(Pick::BAR)).count();
    }

    /// Settles what the lanes cannot, for the picks from `first` on.
    fn review(&self, run: &Run, picks: &mut Vec<(u32, Pick)>, first: usize) {
        let is_open = |&(_, pick): &(u32, Pick)| pick.has(Pick::BAR | Pick::OCCLUDES);
        if matches!(run, Run::Living(..)) && !picks[first..].iter().any(is_open) {
            return;
        }
        let mut kept = first;
        for place in first..picks.len() {
            let (row, pick) = picks[place];
            let pick = match run {
                Run::Living(bodies, steerings) => {
                    if let Some(&(later, _)) = picks.get(place + AHEAD) {
                        let slot = steerings[later as usize].slot;
                        prefetch(steerings, later as usize + 2 * AHEAD);
                        prefetch(self.world.state.store.slots.generations(), slot as usize);
                        self.occlusion.prefetch(slot);
                    }
                    self.review_living(&bodies[row as usize], steerings[row as usize].slot, pick)
                }
                Run::Dead(_, corpses) => {
                    corpses[row as usize].stays(self.looks.now).then_some(Pick(pick.0 & !Pick::BAR))
                }
            };
            if let Some(pick) = pick {
                picks[kept] = (row, pick);
                kept += 1;
            }
        }
        picks.truncate(kept);
    }

    #[inline(always)]
    fn review_living(&self, body: &Body, slot: u32, pick: Pick) -> Option<Pick> {
        let rule = self.culler.rules[body.group.index()].as_ref()?;
        if pick.has(Pick::OCCLUDES) {
            let id = self.world.state.store.slots.id(slot);
            if self.occlusion.hides(&self.world.level, &self.culler, rule, id, body.position) {
                return pick.has(Pick::SHADES).then(|| Pick(rule.shadow_batch()));
            }
        }
        let has_bar =
            pick.has(Pick::BAR) && (rule.style.bars == Bars::All || health_of(self.world, body, slot) < 0.9999);
        Some(if has_bar { pick } else { Pick(pick.0 & !Pick::BAR) })
    }
}

impl Piece {
    #[inline(always)]
    fn gather<const BYTES: usize>(&self, gatherer: &Gatherer, runs: &[Run], stretches: &mut [IterMut<[u8; BYTES]>]) {
        let bars = stretches.len() - 1;
        let mut first = 0;
        for (run, &end) in runs[self.runs.clone()].iter().zip(&self.ends) {
            let picks = &self.picks[first..end];
            first = end;
            match *run {
                Run::Living(bodies, steerings) => {
                    for &(row, _) in picks.iter().take(AHEAD) {
                        gatherer.prefetch(steerings[row as usize].slot);
                    }
                    for (place, &(row, pick)) in picks.iter().enumerate() {
                        if let Some(&(later, _)) = picks.get(place + AHEAD) {
                            gatherer.prefetch(steerings[later as usize].slot);
                            prefetch(bodies, later as usize);
                            prefetch(steerings, later as usize + 2 * AHEAD);
                        }
                        let (body, steering) = (&bodies[row as usize], &steerings[row as usize]);
                        if let Some(place) = stretches[pick.batch()].next() {
                            prefetch_at(std::ptr::from_ref(place).wrapping_add(AHEAD));
                            gatherer.living(body, steering, pick, place.as_chunks_mut().0);
                        }
                        if pick.has(Pick::BAR) {
                            put(&mut stretches[bars], gatherer.bar(body, steering.slot));
                        }
                    }
                }
                Run::Dead(bodies, corpses) => {
                    for &(row, pick) in picks {
                        put(&mut stretches[pick.batch()], gatherer.dead(&bodies[row as usize], &corpses[row as usize]));
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn put<const BYTES: usize>(stretch: &mut IterMut<[u8; BYTES]>, instance: Instance) {
    if let Some(place) = stretch.next() {
        place.copy_from_slice(&bytemuck::bytes_of(&instance)[..BYTES]);
    }
}
