//! Drawing: first each agent is given a batch or left out, and then the batches' instances are written.

use std::ops::Range;
use std::slice::IterMut;

use fearless_simd::{Simd, dispatch};
use glam::Vec3;

use super::corpse::Corpse;
use super::culling::{Culler, Measures, Pick, Picks};
use super::eye::Eye;
use super::gather::{Gatherer, health_of};
use super::instance::Instance;
use super::looks::Looks;
use super::occlusion::Occlusion;
use super::padding::Padding;
use super::rows::Expander;
use super::style::Bars;
use crate::agents::{Body, SteeringState};
use crate::id::AgentId;
use crate::math::lanes::{LANES, each, whole_block};
use crate::math::{prefetch, prefetch_at, prefetch_whole, vectorized};
use crate::world::World;

/// About this many rows are one piece of parallel work.
const PIECE: usize = 2048;
/// Poses are fetched this many blocks before their turn, and rows twice as many.
const AHEAD: usize = 3;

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
    /// Those of all its runs, and for each run how many there are up to its end.
    picks: Vec<Picks>,
    ends: Vec<usize>,
    /// How many it has in each batch.
    counts: Vec<usize>,
    /// The same for each lane, so that one count need not wait for the last.
    tallies: Vec<[u32; LANES]>,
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
            conceals: looks.viewer.is_some() || !world.state.store.features.hidden.is_empty(),
        };
        world
            .runtime
            .workers
            .for_each_from_both_ends(self.pieces.iter_mut(), |piece| chooser.choose(piece, &runs, batches));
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
        world.runtime.workers.for_each_from_both_ends(
            pieces.filter(|(piece, _)| !piece.picks.is_empty()),
            |(piece, stretches)| {
                dispatch!(world.runtime.simd.level, simd => {
                    vectorized!(simd, { piece.gather::<BYTES, _>(simd, gatherer, &runs, stretches) })
                });
            },
        );
    }

    /// Writes the batches of the last [`Self::cull`], each in no fixed order. The world must not have changed since.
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
    /// Whether the fog or a script may hide anyone.
    conceals: bool,
}

impl Chooser<'_> {
    fn choose(&self, piece: &mut Piece, runs: &[Run], batches: usize) {
        let Piece { picks, ends, counts, measures, tallies, .. } = piece;
        picks.clear();
        ends.clear();
        let mut bars = 0;
        for run in &runs[piece.runs.clone()] {
            let first = picks.len();
            let level = self.world.runtime.simd.level;
            let any = dispatch!(level, simd => self.culler.cull(simd, run.bodies(), measures, picks));
            if any.has(Pick::BAR | Pick::OCCLUDES) || self.conceals || matches!(run, Run::Dead(..)) {
                bars += self.review(run, &mut picks[first..]);
            }
            ends.push(picks.len());
        }
        tallies.clear();
        tallies.resize(batches, [0; LANES]);
        for block in &*picks {
            for lane in each(block.kept) {
                tallies[Pick(block.picks[lane % LANES]).batch()][lane % LANES] += 1;
            }
        }
        counts.clear();
        counts.extend(tallies.iter().map(|tally| tally.iter().sum::<u32>() as usize));
        counts[batches - 1] += bars;
    }

    /// Settles what the lanes cannot. Returns how many have a health bar.
    fn review(&self, run: &Run, blocks: &mut [Picks]) -> usize {
        let mut bars = 0;
        for place in 0..blocks.len() {
            if let (Run::Living(_, steerings), Some(later)) = (run, blocks.get(place + AHEAD)) {
                prefetch_whole(steerings, later.first + AHEAD * LANES..later.first + (AHEAD + 1) * LANES);
                for lane in each(later.kept) {
                    let slot = steerings[later.first + lane].slot;
                    prefetch(self.world.state.store.slots.generations(), slot as usize);
                    self.occlusion.prefetch(slot);
                }
            }
            let block = &mut blocks[place];
            for lane in each(block.kept) {
                let (row, pick) = (block.first + lane, Pick(block.picks[lane % LANES]));
                let pick = match run {
                    Run::Living(bodies, steerings) => self.review_living(&bodies[row], steerings[row].slot, pick),
                    Run::Dead(bodies, corpses) => {
                        let is_fogged = self.looks.viewer.is_some_and(|team| self.world.is_fogged(team, &bodies[row]));
                        (corpses[row].stays(self.looks.now) && !is_fogged).then_some(Pick(pick.0 & !Pick::BAR))
                    }
                };
                match pick {
                    Some(pick) => {
                        block.picks[lane % LANES] = pick.0;
                        bars += usize::from(pick.has(Pick::BAR));
                    }
                    None => block.kept &= !(1 << lane),
                }
            }
        }
        bars
    }

    #[inline(always)]
    fn review_living(&self, body: &Body, slot: u32, pick: Pick) -> Option<Pick> {
        let rule = self.culler.rules[body.group.index()].as_ref()?;
        if self.conceals && !self.world.shows(body, slot, self.looks.viewer) {
            return None;
        }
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
    fn gather<const BYTES: usize, S: Simd>(
        &self,
        simd: S,
        gatherer: &Gatherer,
        runs: &[Run],
        stretches: &mut [IterMut<[u8; BYTES]>],
    ) {
        let mut first = 0;
        for (run, &end) in runs[self.runs.clone()].iter().zip(&self.ends) {
            let picks = &self.picks[first..end];
            first = end;
            match *run {
                Run::Living(bodies, steerings) => gather_living(simd, gatherer, (bodies, steerings), picks, stretches),
                Run::Dead(bodies, corpses) => {
                    for block in picks {
                        for lane in each(block.kept) {
                            let (row, pick) = (block.first + lane, Pick(block.picks[lane]));
                            put(&mut stretches[pick.batch()], gatherer.dead(&bodies[row], &corpses[row]));
                        }
                    }
                }
            }
        }
    }
}

/// Writes the instances of `picks`, eight at a time.
#[inline(always)]
fn gather_living<const BYTES: usize, S: Simd>(
    simd: S,
    gatherer: &Gatherer,
    (bodies, steerings): (&[Body], &[SteeringState]),
    blocks: &[Picks],
    stretches: &mut [IterMut<[u8; BYTES]>],
) {
    let bars = stretches.len() - 1;
    let prefetch_slots = |block: &Picks| {
        for lane in each(block.kept) {
            gatherer.prefetch(steerings[block.first + lane].slot);
        }
    };
    blocks.iter().take(AHEAD).for_each(prefetch_slots);
    for (place, block) in blocks.iter().enumerate() {
        if let Some(later) = blocks.get(place + 2 * AHEAD).filter(|later| later.kept != 0) {
            prefetch_whole(bodies, later.first..later.first + LANES);
            prefetch_whole(steerings, later.first..later.first + LANES);
        }
        if let Some(later) = blocks.get(place + AHEAD) {
            prefetch_slots(later);
        }
        if block.kept == 0 {
            continue;
        }
        let (mut spare_bodies, mut spare_steerings) = (None, None);
        let bodies = whole_block(&bodies[block.first..], &mut spare_bodies);
        let steerings = whole_block(&steerings[block.first..], &mut spare_steerings);
        let packed = gatherer.pack(simd, bodies.each_ref(), steerings.each_ref(), block);
        for lane in each(block.kept).map(|lane| lane % LANES) {
            let (body, steering, pick) = (&bodies[lane], &steerings[lane], Pick(block.picks[lane]));
            if let Some(place) = stretches[pick.batch()].next() {
                prefetch_at(std::ptr::from_ref(place).wrapping_add(AHEAD * LANES));
                gatherer.living(body, steering, &packed, lane, place.as_chunks_mut().0);
            }
            if pick.has(Pick::BAR) {
                put(&mut stretches[bars], gatherer.bar(body, steering.slot));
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
