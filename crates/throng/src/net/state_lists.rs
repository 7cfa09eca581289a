//! Lists of where agents are and how they move, at about six bytes each. A list holds its tick and an origin, and then
//! its agents by ascending slot.

use glam::IVec3;

use super::bits::{Reader, Writer};
use super::replica::QuantizedState;
use crate::id::{AgentId, GroupId};
use crate::time::Tick;

/// The orders of the codes of a position and of a velocity, along each axis.
const POSITION: [u32; 3] = [8, 0, 8];
const VELOCITY: [u32; 3] = [3, 0, 3];
/// No agent takes more bytes than this.
pub(super) const LONGEST: usize = 64;

pub(super) struct List {
    writer: Writer,
    origin: IVec3,
    pub slots: Vec<u32>,
}

impl List {
    pub fn new(tick: Tick, origin: IVec3) -> Self {
        let mut writer = Writer::default();
        [tick >> 32, tick].into_iter().for_each(|half| writer.unsigned(half as u32, 0));
        origin.to_array().into_iter().for_each(|part| writer.signed(part, 10));
        Self { writer, origin, slots: Vec::new() }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.writer.bytes
    }

    /// In a list of births, each agent has its generation and group too.
    pub fn add(&mut self, slot: u32, state: &QuantizedState, birth: Option<(u32, GroupId)>) {
        let writer = &mut self.writer;
        writer.unsigned(slot - self.slots.last().map_or(0, |last| last + 1), 4);
        self.slots.push(slot);
        if let Some((generation, group)) = birth {
            [generation - 1, group.0.into()].into_iter().for_each(|number| writer.unsigned(number, 0));
        }
        (0..3).for_each(|axis| writer.signed(state.position[axis].wrapping_sub(self.origin[axis]), POSITION[axis]));
        (0..3).for_each(|axis| writer.signed(state.velocity[axis].into(), VELOCITY[axis]));
        // Moving is the commonest status.
        writer.unsigned((state.word ^ 1).into(), 2);
        writer.bits(state.bearing.into(), state.bearing_bits());
    }
}

pub(super) struct Entry {
    /// Outside a list of births, these hold the slot alone.
    pub id: AgentId,
    pub group: GroupId,
    pub state: QuantizedState,
}

pub(super) fn read(bytes: &[u8], are_births: bool) -> Option<(Tick, Vec<Entry>)> {
    let (mut reader, mut entries, mut next) = (Reader::new(bytes), Vec::new(), 0_u32);
    let tick = u64::from(reader.unsigned(0)?) << 32 | u64::from(reader.unsigned(0)?);
    let triple = |reader: &mut Reader, [x, y, z]: [u32; 3]| {
        Some(IVec3::new(reader.signed(x)?, reader.signed(y)?, reader.signed(z)?))
    };
    let origin = triple(&mut reader, [10; 3])?;
    while !reader.is_done() {
        let slot = next.checked_add(reader.unsigned(4)?)?;
        next = slot.checked_add(1)?;
        let [generation, group] = if are_births { [reader.unsigned(0)?, reader.unsigned(0)?] } else { [0; 2] };
        let position = origin.wrapping_add(triple(&mut reader, POSITION)?);
        let velocity = triple(&mut reader, VELOCITY)?.to_array().map(|part| part as i16);
        let mut state = QuantizedState { position, velocity, word: reader.unsigned(2)? as u8 ^ 1, bearing: 0 };
        state.bearing = reader.bits(state.bearing_bits())? as u32;
        let (id, group) = (AgentId::new(slot, generation.checked_add(1)?), GroupId(group.try_into().ok()?));
        entries.push(state.is_possible().then_some(Entry { id, group, state })?);
    }
    (tick < 1 << 50).then_some((tick, entries))
}
