//! Drawing a frame: first each agent is given a batch or left out, and then the batches' rows are written.

use glam::Vec3;

use super::eye::Eye;
use super::looks::{InstanceData, Looks};
use super::pose::{MOMENTS, Shared};
use super::rows::{self, Figure, Moments};
use super::style::{Bars, Style};
use crate::agents::{Body, SteeringState};
use crate::id::AgentId;
use crate::world::World;

/// The fewest rows in one piece of parallel work.
const PIECE: usize = 4096;
/// An agent that is seen is tried against the walls on one frame in this many, and one that is hidden on one in that.
const LOOKS: [u32; 2] = [16, 3];
/// A camera that moves more than this many metres in a frame has every hidden agent tried again.
const JUMP: f32 = 0.3;
/// Agents farther than this many metres cast no shadow into the view.
const SHADOWS_END: f32 = 120.0;
/// The agents whose poses are fetched together.
const WARMED: usize = 64;
const GRAVITY: f32 = 9.8;

/// What is to be done with one agent.
#[derive(Clone, Copy)]
pub(super) struct Pick {
    batch: u16,
    pub frozen: bool,
    bar: bool,
}

const UNSEEN: Pick = Pick { batch: u16::MAX, frozen: false, bar: false };

type Run<'a> = (&'a [Body], &'a [SteeringState]);

/// A frame's working memory. Batches are numbered through the styles in order, and the very last holds the health bars.
#[derive(Default)]
pub struct Frame {
    picks: Vec<Pick>,
    /// For each piece and then for the dead, how many rows it has in each batch.
    counts: Vec<Vec<usize>>,
    totals: Vec<usize>,
    eyes: Vec<Eye>,
    number: u32,
    blend: f32,
}

/// What choosing a batch reads.
struct Sieve<'a> {
    world: &'a World,
    looks: &'a Looks,
    eyes: &'a [Eye],
    /// Each style's first batch.
    firsts: Vec<u16>,
    number: u32,
    jumped: bool,
}

impl Frame {
    /// Decides who is drawn, `blend` of the way between the last two ticks, and returns the rows in each batch. With no
    /// `eyes` everybody is, in full detail.
    pub fn sift(&mut self, world: &World, looks: &mut Looks, eyes: &[Eye], blend: f32) -> &[usize] {
        looks.set_time(world, blend);
        let is_near = |(now, before): (&Eye, &Eye)| now.position.distance(before.position) < JUMP;
        let jumped = eyes.len() != self.eyes.len() || !eyes.iter().zip(&self.eyes).all(is_near);
        (self.number, self.blend, self.eyes) = (self.number.wrapping_add(1), blend, eyes.to_vec());
        let mut bars = 0;
        let firsts = looks.styles.iter().map(|style| (bars as u16, bars += style.batches()).0).collect();
        let sieve = Sieve { world, looks, eyes, firsts, number: self.number, jumped };

        let runs = Vec::from_iter(world.state.store.runs(PIECE));
        let pieces = pieces(&runs);
        self.picks.resize(runs.iter().map(|run| run.0.len()).sum::<usize>() + looks.corpses.len(), UNSEEN);
        self.counts.resize_with(pieces.len() + 1, Vec::new);
        self.counts.iter_mut().for_each(|counts| (counts.clear(), counts.resize(bars + 1, 0)).1);
        let tally = |counts: &mut [usize], pick: Pick| {
            counts.get_mut(usize::from(pick.batch)).into_iter().for_each(|count| *count += 1);
            counts[bars] += usize::from(pick.bar);
            pick
        };
        let mut picks = &mut self.picks[..];
        let shares =
            Vec::from_iter(pieces.iter().map(|piece| picks.split_off_mut(..rows_in(piece)).unwrap_or_default()));
        world.runtime.workers.for_each(
            pieces.iter().zip(shares).zip(&mut self.counts),
            |((piece, mut picks), counts)| {
                for (bodies, steerings) in *piece {
                    let picks = picks.split_off_mut(..bodies.len()).unwrap_or_default();
                    for ((body, steering), pick) in bodies.iter().zip(*steerings).zip(picks) {
                        *pick = tally(counts, sieve.pick_living(body, steering));
                    }
                }
            },
        );
        for (corpse, pick) in looks.corpses.iter().zip(picks) {
            let own =
                sieve.pick(looks.place_of(corpse.group), corpse.position, corpse.instance.dress.scale, false, None);
            *pick = tally(&mut self.counts[pieces.len()], own);
        }
        self.totals = (0..=bars).map(|batch| self.counts.iter().map(|counts| counts[batch]).sum()).collect();
        &self.totals
    }

    /// Writes the batches of the last [`Self::sift`], each in no fixed order. The world must not have changed since.
    /// Rows that do not fit are left out.
    pub fn write(&self, world: &World, looks: &Looks, batches: &mut [&mut [f32]]) {
        self.fill(world, looks, batches, rows::solid, rows::solid_bar);
    }

    /// Like [`Self::write`], seen from above with `unit` pixels to the metre.
    pub fn write_flat(&self, world: &World, looks: &Looks, unit: f32, batches: &mut [&mut [f32]]) {
        let bar = |style: &Style, figure: &Figure, share| rows::flat_bar(style, figure, share, unit);
        self.fill(world, looks, batches, |style, figure, moments| rows::flat(style, figure, moments, unit), bar);
    }

    fn fill<const FLOATS: usize>(
        &self,
        world: &World,
        looks: &Looks,
        batches: &mut [&mut [f32]],
        row: impl Fn(&Style, &Figure, &Moments) -> [f32; FLOATS] + Sync,
        bar: impl Fn(&Style, &Figure, f32) -> [f32; FLOATS] + Sync,
    ) {
        let (runs, moments) = (Vec::from_iter(world.state.store.runs(PIECE)), Moments::new(world, looks, self.blend));
        let (pieces, mut picks) = (pieces(&runs), &self.picks[..]);
        let mut left: Vec<&mut [[f32; FLOATS]]> = batches.iter_mut().map(|floats| floats.as_chunks_mut().0).collect();
        // The counts give each piece a stretch of each batch to itself.
        let mut stretches = Vec::from_iter(self.counts.iter().map(|counts| {
            let take = left.iter_mut().zip(counts).map(|(left, &count)| left.split_off_mut(..count.min(left.len())));
            Vec::from_iter(take.map(|stretch| stretch.unwrap_or_default().iter_mut()))
        }));
        let shares = Vec::from_iter(pieces.iter().map(|piece| picks.split_off(..rows_in(piece)).unwrap_or_default()));
        let mut dead = stretches.pop().unwrap_or_default();
        world.runtime.workers.for_each(
            pieces.iter().zip(shares).zip(stretches),
            |((piece, mut picks), mut stretches)| {
                for (bodies, steerings) in *piece {
                    let picks = picks.split_off(..bodies.len()).unwrap_or_default();
                    for (number, ((body, steering), pick)) in bodies.iter().zip(*steerings).zip(picks).enumerate() {
                        if number.is_multiple_of(WARMED) {
                            let ahead = steerings[number..].iter().zip(&picks[number..]).take(WARMED);
                            looks.warm(
                                world,
                                ahead.filter(|(_, pick)| pick.batch != UNSEEN.batch).map(|(steering, _)| steering.slot),
                            );
                        }
                        let Some(own) = stretches.get_mut(usize::from(pick.batch)).and_then(Iterator::next) else {
                            continue;
                        };
                        let (place, figure) = (looks.place_of(body.group), moments.figure(body, steering, pick.frozen));
                        *own = row(&looks.styles[place], &figure, &moments);
                        if let Some(own) = stretches.last_mut().filter(|_| pick.bar).and_then(Iterator::next) {
                            *own = bar(&looks.styles[place], &figure, health_of(world, steering.slot));
                        }
                    }
                }
            },
        );
        for (corpse, pick) in looks.corpses.iter().zip(picks) {
            let Some(own) = dead.get_mut(usize::from(pick.batch)).and_then(Iterator::next) else { continue };
            let seconds = (looks.now.wrapping_sub(corpse.died) as i32).max(0) as f32 / MOMENTS;
            let position =
                corpse.position.with_y((corpse.position.y - 0.5 * GRAVITY * seconds * seconds).max(corpse.floor));
            let figure = Figure::lying(corpse.id, position, corpse.facing, corpse.instance, &corpse.pose);
            *own = row(&looks.styles[looks.place_of(corpse.group)], &figure, &moments);
        }
    }
}

fn pieces<'a>(runs: &'a [Run<'a>]) -> Vec<&'a [Run<'a>]> {
    let mut rows = 0;
    let goes_on = |run: &Run, _: &Run| {
        rows = if rows + run.0.len() < PIECE { rows + run.0.len() } else { 0 };
        rows > 0
    };
    runs.chunk_by(goes_on).collect()
}

fn rows_in(piece: &[Run]) -> usize {
    piece.iter().map(|run| run.0.len()).sum()
}

fn health_of(world: &World, slot: u32) -> f32 {
    let state = &world.state;
    let group = &state.groups[state.store.slots.group(slot)].settings;
    state.store.slots.healths[slot as usize] / state.combat.max_health(slot, group)
}

impl Sieve<'_> {
    #[inline(always)]
    fn pick_living(&self, body: &Body, steering: &SteeringState) -> Pick {
        let place = self.looks.place_of(body.group);
        let Some(style) = self.looks.styles.get(place).filter(|_| body.is_drawn()) else { return UNSEEN };
        let id = || self.world.state.store.slots.id(steering.slot);
        let scale = self
            .looks
            .instance
            .get(steering.slot as usize)
            .map_or(1.0, |InstanceData { dress, .. }| dress.scale.max(1.0));
        let pose = style.occludes.then(|| (id(), &self.looks.poses[steering.slot as usize]));
        let mut pick = self.pick(place, body.position, scale, body.marks & Body::BURIED != 0, pose);
        pick.bar = pick.bar && (style.bars == Bars::All || health_of(self.world, steering.slot) < 0.9999);
        pick
    }

    #[inline(always)]
    fn pick(&self, place: usize, feet: Vec3, scale: f32, buried: bool, pose: Option<(AgentId, &Shared)>) -> Pick {
        let (style, first) = (&self.looks.styles[place], self.firsts[place]);
        if !style.is_shown {
            return UNSEEN;
        }
        let scale = scale * (1.0 + style.scale_variation);
        // It is drawn up to a tick's travel from here.
        let reach = style.reach * scale + 0.5;
        let (mut nearest, mut shades) = (if self.eyes.is_empty() { 0.0 } else { f32::INFINITY }, false);
        for eye in self.eyes {
            let (depth, farness) = (if style.culls { eye.depth(feet) + reach } else { 0.0 }, eye.farness(feet));
            if farness > style.draw_distance * style.draw_distance {
                continue;
            }
            shades |= depth > -style.shadow_range && farness < SHADOWS_END * SHADOWS_END;
            let size = [style.reach * scale, style.top * scale];
            if depth >= 0.0 && farness < nearest && !pose.is_some_and(|pose| self.is_hidden(eye, feet, size, pose)) {
                nearest = farness;
            }
        }
        if nearest == f32::INFINITY {
            let batch = first + style.details.len() as u16 + 1;
            return if shades && style.shadow_range > 0.0 { Pick { batch, ..UNSEEN } } else { UNSEEN };
        }
        let is_past = |distance: f32| nearest > distance * distance;
        let [far, crowded] = style.animation_distances.map(is_past);
        let detail = style.details.iter().filter(|&&distance| is_past(distance)).count();
        Pick { batch: first + detail as u16, frozen: far || (crowded && buried), bar: style.bars != Bars::None && !far }
    }

    /// Whether a wall hides an agent from `eye`. With one eye, the last answer mostly stands.
    fn is_hidden(&self, eye: &Eye, feet: Vec3, size: [f32; 2], (id, shared): (AgentId, &Shared)) -> bool {
        let mut pose = shared.get(id.generation());
        let (was_hidden, turn) = (pose.blocker != 0, self.number.wrapping_add(id.slot()));
        let is_unsure = was_hidden && (self.jumped || self.eyes.len() > 1);
        if !is_unsure && !turn.is_multiple_of(LOOKS[usize::from(was_hidden)]) {
            return was_hidden;
        }
        let blocker = eye.blocker(&self.world.level, feet, size, was_hidden.then(|| f32::from(pose.blocker) / 4.0));
        pose.blocker = blocker.map_or(0, |distance| ((distance * 4.0) as u16).max(1));
        shared.set(pose);
        blocker.is_some()
    }
}
