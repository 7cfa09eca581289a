//! Recording a world and playing it again.
//!
//! A replay's first section is its [`Index`] in CBOR. Each level that it was on follows, and then two sections for each
//! stretch: a save, and a CBOR list of commands with a hash for each tick after that.

use serde::{Deserialize, Serialize};

use super::Loaded;
use super::durable::{first_version, is_first_version};
use crate::error::{Error, check};
use crate::level::Level;
use crate::packing::{Envelope, MAX_STORED_BYTES, add_cbor, pack, take_cbor};
use crate::time::Tick;
use crate::versions::{self, SIMULATION_VERSION};
use crate::world::{BaseLevel, Command, World};

const REPLAY: Envelope = Envelope { what: "replay", magic: b"THRNGRPL", version: versions::REPLAY };
/// A recording stops this many bytes short of the limit, which leaves room for its last stretch.
const MARGIN: usize = 400 << 20;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Index {
    simulation: u32,
    /// The version of its saves' resume parts. The first is not written.
    #[serde(default = "first_version", skip_serializing_if = "is_first_version")]
    resume: u32,
    levels: u32,
    /// Each stretch's first tick, and the number of the level that it begins on.
    stretches: Vec<(Tick, Option<u32>)>,
    last: Tick,
    /// The commands after the last tick, such as the blow that ends a match.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    closing: Vec<Command>,
}

/// The commands before a tick, and the hash after it.
type RecordedTick = (Vec<Command>, u32);

/// Keeps a world's commands, and a save of it now and then.
pub struct Recorder {
    interval: Tick,
    index: Index,
    /// Each level's hash and section.
    levels: Vec<(u64, Vec<u8>)>,
    sections: Vec<Vec<u8>>,
    /// The ticks of the present stretch, and the commands since the last of them.
    ticks: Vec<u8>,
    commands: Vec<Command>,
    is_full: bool,
}

impl Recorder {
    /// Starts with `world` as it is, and saves it again after every `interval` ticks. Each save gets the game's `notes`.
    pub fn new(world: &World, interval: Tick, notes: &[u8]) -> Result<Self, Error> {
        check("the interval between snapshots", interval as f64, 1.0, 1e9)?;
        let (index, (levels, sections, ticks, commands)) = (
            Index { simulation: SIMULATION_VERSION, resume: versions::RESUME, ..Index::default() },
            Default::default(),
        );
        let mut recorder = Self { interval, index, levels, sections, ticks, commands, is_full: false };
        recorder.snap(world, notes);
        Ok(recorder)
    }

    fn snap(&mut self, world: &World, notes: &[u8]) {
        let hash = world.base.hash();
        let number = world.base.level.as_ref().map(|level| {
            let place = self.levels.iter().position(|known| known.0 == hash).unwrap_or(self.levels.len());
            if place == self.levels.len() {
                self.levels.push((hash, pack(&level.to_bytes(), 1)));
            }
            place as u32
        });
        self.index.stretches.push((world.tick(), number));
        self.index.last = world.tick();
        self.index.levels = self.levels.len() as u32;
        self.sections.push(pack(&world.save(notes), 0));
    }

    /// Call this with each command that the world has accepted.
    pub fn note(&mut self, command: Command) {
        if !self.is_full {
            self.commands.push(command);
        }
    }

    /// Call this after each tick. Returns false once the recording has reached its limit, and takes no more.
    pub fn tick(&mut self, world: &World, notes: impl FnOnce() -> Vec<u8>) -> bool {
        if !self.is_full && self.add_tick(world) {
            self.snap(world, &notes());
        }
        !self.is_full
    }

    /// Returns whether that has ended a stretch.
    fn add_tick(&mut self, world: &World) -> bool {
        let tick: RecordedTick = (std::mem::take(&mut self.commands), world.glance() as u32);
        add_cbor(&mut self.ticks, &tick);
        self.index.last = world.tick();
        self.is_full = self.bytes() > MAX_STORED_BYTES - MARGIN;
        let is_due = self.index.stretches.last().is_some_and(|last| world.tick() >= last.0 + self.interval);
        let ends = is_due && !self.is_full;
        if ends {
            self.sections.push(pack(&std::mem::take(&mut self.ticks), 2));
        }
        ends
    }

    /// Whether it is short of its limit.
    pub fn has_room(&self) -> bool {
        !self.is_full
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.levels.iter().map(|level| &level.1).chain(&self.sections).chain([&self.ticks]).map(Vec::len).sum()
    }

    /// All so far, for [`Replay::from_bytes`].
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut index = Vec::new();
        add_cbor(&mut index, &Index { closing: self.commands.clone(), ..self.index.clone() });
        let (index, ticks) = (pack(&index, 2), pack(&self.ticks, 2));
        REPLAY.seal(
            [&index].into_iter().chain(self.levels.iter().map(|level| &level.1)).chain(&self.sections).chain([&ticks]),
        )
    }
}

/// A recording that is being played.
pub struct Replay {
    index: Index,
    /// The levels, and then each stretch's save and ticks.
    sections: Vec<(usize, Vec<u8>)>,
    level: Option<(u32, Level)>,
    /// The present stretch, its ticks, and how many of their bytes have been played.
    stretch: usize,
    ticks: Vec<u8>,
    played: usize,
    /// Whether the world has differed from the recording in this stretch, and the tick at which it first ever did.
    is_astray: bool,
    divergence: Option<Tick>,
    /// Whether the world has had the closing commands.
    is_closed: bool,
    /// What the last save that was loaded held, until the game takes it.
    loaded: Option<Loaded>,
}

impl Replay {
    /// Reads a recording. Play it with [`Self::seek`] and then [`Self::step`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let sections = REPLAY.open(bytes)?.sections;
        let index = sections.first().and_then(|index| take_cbor(&mut &index.unpack()?[..]));
        let index: Index = index.ok_or(REPLAY.damaged())?;
        let ticks = index.stretches.iter().map(|stretch| stretch.0).chain([index.last]);
        let has_levels = index.stretches.iter().all(|stretch| stretch.1.is_none_or(|level| level < index.levels));
        let is_whole = sections.len() == 1 + index.levels as usize + 2 * index.stretches.len();
        (is_whole && has_levels && ticks.is_sorted() && !index.stretches.is_empty())
            .then_some(())
            .ok_or(REPLAY.damaged())?;
        let sections = sections[1..].iter().map(|section| (section.size, section.packed.to_vec())).collect();
        let (level, stretch, ticks, played, is_astray, divergence, is_closed, loaded) = Default::default();
        Ok(Self { index, sections, level, stretch, ticks, played, is_astray, divergence, is_closed, loaded })
    }

    /// Its first tick and its last.
    pub fn ticks(&self) -> [Tick; 2] {
        [self.index.stretches[0].0, self.index.last]
    }

    /// Whether it was recorded by this version of the simulation and of its saves. Otherwise it drifts, and catches up
    /// at each of its saves.
    pub fn is_exact(&self) -> bool {
        self.index.simulation == SIMULATION_VERSION && self.index.resume == versions::RESUME
    }

    /// The first tick after which a world that played it was not as recorded.
    pub fn divergence(&self) -> Option<Tick> {
        self.divergence
    }

    /// What it last loaded into a world, once.
    pub fn take_loaded(&mut self) -> Option<Loaded> {
        self.loaded.take()
    }

    fn unpack(&self, number: usize) -> Result<Vec<u8>, Error> {
        let (size, packed) = &self.sections[number];
        crate::packing::Section { size: *size, packed }.unpack().ok_or(REPLAY.damaged())
    }

    /// Goes on with the ticks of `stretch`, and if it `loads`, from its save.
    fn enter(&mut self, world: &mut World, stretch: usize, loads: bool) -> Result<(), Error> {
        let (first, (tick, number)) = (self.index.levels as usize + 2 * stretch, self.index.stretches[stretch]);
        let ticks = self.unpack(first + 1)?;
        if loads {
            if let Some(number) = number.filter(|&number| self.level.as_ref().is_none_or(|known| known.0 != number)) {
                self.level = Some((number, Level::from_bytes(&self.unpack(number as usize)?, 0)?));
            }
            let level = number.and(self.level.as_ref()).map(|known| known.1.clone());
            self.loaded = Some(world.load_onto(&self.unpack(first)?, BaseLevel::new(level))?);
            self.is_closed = false;
        }
        self.stretch = stretch;
        self.ticks = ticks;
        self.played = 0;
        self.is_astray = false;
        (world.tick() == tick).then_some(()).ok_or(REPLAY.damaged())
    }

    /// Makes `world` the recorded one at `tick`: it loads the save before that, and plays on from there. Blocks.
    pub fn seek(&mut self, world: &mut World, tick: Tick) -> Result<(), Error> {
        check("tick", tick as f64, self.ticks()[0] as f64, self.ticks()[1] as f64)?;
        self.enter(world, self.index.stretches.partition_point(|stretch| stretch.0 <= tick).max(1) - 1, true)?;
        while world.tick() < tick && self.step(world)? {}
        self.close(world);
        Ok(())
    }

    /// Applies one tick's commands and runs it. At the end it applies those that followed the last tick, and returns false.
    pub fn step(&mut self, world: &mut World) -> Result<bool, Error> {
        if self.played == self.ticks.len() && self.stretch + 1 < self.index.stretches.len() {
            self.enter(world, self.stretch + 1, self.is_astray || !self.is_exact())?;
        }
        let mut rest = &self.ticks[self.played..];
        if rest.is_empty() {
            self.close(world);
            return Ok(false);
        }
        let (commands, hash): RecordedTick = take_cbor(&mut rest).ok_or(REPLAY.damaged())?;
        self.played = self.ticks.len() - rest.len();
        apply(world, commands);
        world.step();
        if !self.is_astray && world.glance() as u32 != hash {
            self.is_astray = true;
            self.divergence.get_or_insert(world.tick());
        }
        Ok(true)
    }

    /// Applies the closing commands once, if `world` is at the last tick.
    fn close(&mut self, world: &mut World) {
        if world.tick() == self.index.last && !std::mem::replace(&mut self.is_closed, true) {
            apply(world, self.index.closing.clone());
        }
    }
}

fn apply(world: &mut World, commands: Vec<Command>) {
    // Where the world has drifted, a command may name what is not there.
    for command in commands {
        _ = world.apply(command);
    }
}

#[cfg(test)]
#[test]
fn the_layout_is_that_of_its_version() {
    let mut schema = crate::schema::Schema::default();
    schema.trace::<(Index, RecordedTick)>();
    schema.check("REPLAY", versions::REPLAY);
}
