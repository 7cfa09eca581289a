//! A reliable stream over packets that may be lost, doubled or overtaken, at a limited rate.
//!
//! A transport's own reliable channel stalls for a round trip at each loss, which is longer than a client's buffer.
//! Here a short piece of the stream goes in two packets in a row, and only the loss of both stalls it.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use super::wire::{Data, Packet, Session};
use super::{MAX_PACKET, PACKET_OVERHEAD, Traffic};
use crate::packing::to_postcard;

/// The bytes of a packet that are left for its chunk and its loose part.
pub(super) const ROOM: usize = MAX_PACKET - 54;
/// A piece of up to this many bytes goes twice.
const REPEATED: u64 = 300;
/// The most bytes that are on their way, and the most pieces that wait behind a gap.
const WINDOW: u64 = 4 << 20;
const MAX_EARLY: usize = 4096;
/// This many packets are answered at once, well before they would fall out of an answer's 32 bits.
const ANSWER_AFTER: u32 = 12;
/// The seconds of its rate that it may send at once, and for which it remembers a packet.
const BURST: f64 = 0.1;
const MEMORY: f64 = 5.0;
/// Losing more than this share of its packets, it slows down, but not below this many bytes a second.
const CONGESTED: f64 = 0.3;
const SLOWEST: f64 = 4000.0;

struct Flight {
    at: f64,
    range: Range<u64>,
    is_answered: bool,
}

#[derive(Default)]
pub(super) struct Channel {
    pub session: Session,
    pub traffic: Traffic,
    /// Packets that are ready to go.
    pub packets: Vec<Vec<u8>>,
    /// The numbers of its own packets that it has given up for lost.
    pub lost: Vec<u64>,
    now: f64,
    heard: f64,

    /// The stream from `delivered` on. It has been sent up to `sent`, and from `repeat` only once.
    outbox: VecDeque<u8>,
    pub delivered: u64,
    sent: u64,
    repeat: u64,
    again: VecDeque<Range<u64>>,
    /// How many packets it has made; the last of those; and how many of them are too old to be waited for.
    pub made: u64,
    flights: VecDeque<Flight>,
    judged: usize,
    deviation: f64,
    /// The bytes a second that it may send, and the bytes that it may send now.
    rate: f64,
    pub credit: f64,
    /// When the rate was last set, and the packets since that were judged and lost.
    tally: (f64, u32, u32),

    /// The highest number that has come, and the highest that it had room for.
    newest: u64,
    latest: u64,
    missing: u32,
    unanswered: u32,
    received: u64,
    early: BTreeMap<u64, Vec<u8>>,
    /// The stream that has come, how much of it has been read, and the most that may be unread.
    inbox: Vec<u8>,
    read: usize,
    limit: usize,
}

impl Channel {
    pub fn new(session: Session, limit: usize) -> Self {
        Self { session, limit, rate: f64::MAX, deviation: 0.1, ..Self::default() }
    }

    pub fn silence(&self) -> f64 {
        self.now - self.heard
    }

    pub fn has_heard(&self) -> bool {
        self.latest > 0
    }

    /// Adds framed messages to its stream.
    pub fn write(&mut self, bytes: &[u8]) {
        self.outbox.extend(bytes);
    }

    /// The length of its stream.
    pub fn written(&self) -> u64 {
        self.delivered + self.outbox.len() as u64
    }

    /// The bytes that are yet to be sent, or to be sent again.
    pub fn backlog(&self) -> usize {
        (self.written() - self.sent + self.again.iter().map(|range| range.end - range.start).sum::<u64>()) as usize
    }

    pub fn traffic(&self) -> Traffic {
        Traffic { backlog: self.backlog(), ..self.traffic }
    }

    /// The next message, if all of it has come.
    pub fn message(&mut self) -> Option<Vec<u8>> {
        let (message, rest) = postcard::take_from_bytes::<&[u8]>(&self.inbox[self.read..]).ok()?;
        let message = message.to_vec();
        self.read = self.inbox.len() - rest.len();
        if self.read > self.inbox.len() / 2 {
            self.inbox = self.inbox[std::mem::take(&mut self.read)..].to_vec();
        }
        Some(message)
    }

    /// Lets `seconds` pass, in which it may send up to `most` bytes a second.
    pub fn advance(&mut self, seconds: f64, most: u32) {
        self.now += seconds;
        let patience = self.traffic.round_trip + 4.0 * self.deviation + 0.02;
        while let Some(flight) = self.flights.get(self.judged).filter(|flight| self.now - flight.at > patience) {
            if !flight.is_answered {
                if !flight.range.is_empty() {
                    self.again.push_back(flight.range.clone());
                }
                self.lost.push(self.made + 1 - (self.flights.len() - self.judged) as u64);
            }
            self.tally = (self.tally.0, self.tally.1 + 1, self.tally.2 + u32::from(!flight.is_answered));
            self.judged += 1;
        }
        while self.judged > 0 && self.now - self.flights[0].at > MEMORY {
            self.flights.pop_front();
            self.judged -= 1;
        }
        self.rate = self.rate.min(most.into());
        if let (since, judged @ 20.., lost) = self.tally
            && self.now - since > patience
        {
            let factor = if f64::from(lost) > CONGESTED * f64::from(judged) { 0.6 } else { 1.3 };
            (self.rate, self.tally) = ((self.rate * factor).max(SLOWEST).min(most.into()), (self.now, 0, 0));
        }
        self.credit = (self.credit + self.rate * seconds).min(self.rate * BURST);
    }

    /// Makes a packet of each of `looses`, and more while it has the stream and the credit for them. Unless a round
    /// `is_due`, it makes only full ones; if one is, it makes at least one.
    pub fn send(&mut self, looses: &[Vec<u8>], is_due: bool) {
        let (mut looses, mut is_first) = (looses.iter(), is_due);
        let mut repeat = is_due.then(|| std::mem::replace(&mut self.repeat, self.sent));
        loop {
            let loose = looses.next().map_or(&[][..], Vec::as_slice);
            // The loose parts that are still to go have their share of the credit.
            let spare = self.credit - looses.clone().map(Vec::len).sum::<usize>() as f64 - loose.len() as f64;
            let (room, is_worth_it) = (ROOM - loose.len(), is_due || self.backlog() >= ROOM);
            let range = if spare > 0.0 && room >= 64 && is_worth_it { self.piece(room, &mut repeat) } else { 0..0 };
            if !std::mem::take(&mut is_first) && loose.is_empty() && range.is_empty() {
                break;
            }
            self.emit(range, loose);
        }
    }

    /// What of the stream is to go next, in at most `room` bytes.
    fn piece(&mut self, room: usize, repeat: &mut Option<u64>) -> Range<u64> {
        while let Some(range) = self.again.pop_front() {
            let start = range.start.max(self.delivered);
            let end = range.end.min(start + room as u64);
            if start < end {
                (end < range.end).then(|| self.again.push_front(end..range.end));
                return start..end;
            }
        }
        let most = REPEATED.min(room as u64);
        let start = repeat.take().map(|from| from.max(self.delivered)).filter(|from| self.sent - from <= most);
        let start = start.unwrap_or(self.sent);
        self.sent = self.written().min(start + room as u64).min(self.delivered + WINDOW);
        start..self.sent
    }

    fn emit(&mut self, range: Range<u64>, loose: &[u8]) {
        let chunk = Vec::from_iter(range.clone().map(|place| self.outbox[(place - self.delivered) as usize]));
        (self.made, self.unanswered) = (self.made + 1, 0);
        let Self { made: number, latest, missing, received, .. } = *self;
        let data = Data { number, latest, missing, received, offset: range.start, chunk: &chunk, loose };
        let packet = to_postcard(&Packet::Data(self.session, data));
        self.credit -= (packet.len() + PACKET_OVERHEAD) as f64;
        self.traffic.sent += (packet.len() + PACKET_OVERHEAD) as u64;
        self.flights.push_back(Flight { at: self.now, range, is_answered: false });
        self.packets.push(packet);
    }

    /// Takes a packet of `length` bytes. Returns whether it is the newest so far.
    pub fn receive(&mut self, data: &Data, length: usize) -> bool {
        self.heard = self.now;
        self.traffic.received += (length + PACKET_OVERHEAD) as u64;
        self.take_answer(data);
        let is_newest = data.number > self.newest;
        self.newest = self.newest.max(data.number);
        // With no room for it, it goes unanswered and so comes again.
        if data.number == 0 || data.number > 1 << 40 || !self.take_chunk(data.offset, data.chunk) {
            return is_newest;
        }
        let is_latest = data.number > self.latest;
        match data.number.abs_diff(self.latest) {
            gap @ 1..=32 if is_latest => {
                self.missing = (u64::from(self.missing) << gap | ((1 << (gap - 1)) - 1)) as u32
            }
            _ if is_latest => self.missing = u32::MAX,
            gap @ 1..=32 => self.missing &= !(1 << (gap - 1)),
            _ => {}
        }
        (self.latest, self.unanswered) = (self.latest.max(data.number), self.unanswered + 1);
        if self.unanswered >= ANSWER_AFTER && self.packets.len() < 1024 {
            self.emit(0..0, &[]);
        }
        is_newest
    }

    fn take_answer(&mut self, data: &Data) {
        let first = self.made + 1 - self.flights.len() as u64;
        for back in (0..=32).filter(|&back| back == 0 || data.missing >> (back - 1) & 1 == 0) {
            let place = data.latest.checked_sub(first + back).and_then(|place| usize::try_from(place).ok());
            let Some(flight) = place.and_then(|place| self.flights.get_mut(place)) else { continue };
            if !std::mem::replace(&mut flight.is_answered, true) {
                let (sample, mean) = (self.now - flight.at, &mut self.traffic.round_trip);
                *mean = if *mean == 0.0 { sample } else { *mean + (sample - *mean) / 16.0 };
                self.deviation += ((sample - *mean).abs() - self.deviation) / 16.0;
            }
        }
        if (self.delivered..=self.sent).contains(&data.received) {
            self.outbox.drain(..(data.received - self.delivered) as usize);
            self.delivered = data.received;
            if self.outbox.is_empty() {
                self.outbox.shrink_to(1 << 16);
            }
        }
    }

    fn take_chunk(&mut self, offset: u64, chunk: &[u8]) -> bool {
        let has_room = match offset > self.received {
            true => offset - self.received <= WINDOW.min(self.limit as u64) && self.early.len() < MAX_EARLY,
            false => self.inbox.len() - self.read < self.limit,
        };
        if has_room && self.early.get(&offset).map_or(0, Vec::len) < chunk.len() {
            self.early.insert(offset, chunk.to_vec());
        }
        while let Some(piece) = self.early.first_entry().filter(|piece| *piece.key() <= self.received) {
            let (offset, chunk) = piece.remove_entry();
            let new = &chunk[(self.received - offset).min(chunk.len() as u64) as usize..];
            self.inbox.extend(new);
            self.received += new.len() as u64;
        }
        has_room || chunk.is_empty()
    }
}
