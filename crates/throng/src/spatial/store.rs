//! All the agents of a world, and their passage between moving and resting.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{Movers, Resting};
use crate::agents::{Body, Flags, Groups, Pilot, Place, Slots};
use crate::math::Direction;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Store {
    pub slots: Slots,
    pub movers: Movers,
    pub resting: Resting,
    /// Resting agents that are to move again. They wait in their buckets, where queries find them without a sort.
    waking: Vec<u32>,
    /// Resting agents that a change of goals or of the level may concern. Some may since have woken or died.
    watchers: Vec<u32>,
}

impl Store {
    /// The bytes that one agent takes in the columns.
    pub const BYTES_PER_AGENT: usize = size_of::<Body>() + size_of::<Pilot>() + Slots::BYTES;

    #[inline]
    pub fn get(&self, slot: u32) -> (&Body, &Pilot) {
        match self.slots.place(slot) {
            Place::Moving { row } => (&self.movers.bodies[row], &self.movers.pilots[row]),
            Place::Resting { bucket, row } => {
                let bucket = &self.resting.buckets[bucket];
                (&bucket.bodies[row], &bucket.pilots[row])
            }
        }
    }

    #[inline]
    pub fn body(&self, slot: u32) -> &Body {
        self.get(slot).0
    }

    /// Wakes an agent and lends it out to be changed, in all but its place on the ground plane.
    pub fn rouse(&mut self, slot: u32) -> (&mut Body, &mut Pilot) {
        let (body, pilot) = self.disturb(slot);
        body.quiet = 0;
        (body, pilot)
    }

    /// Like [`Self::rouse`], for an agent that is not itself the cause, and so starts no new stir.
    pub fn disturb(&mut self, slot: u32) -> (&mut Body, &mut Pilot) {
        if let Place::Resting { bucket, row } = self.slots.place(slot)
            && self.resting.mark_waking(bucket, row)
        {
            self.waking.push(slot);
        }
        self.peek(slot)
    }

    /// Like [`Self::rouse`], for a change that is no reason to wake.
    pub fn peek(&mut self, slot: u32) -> (&mut Body, &mut Pilot) {
        match self.slots.place(slot) {
            Place::Moving { row } => (&mut self.movers.bodies[row], &mut self.movers.pilots[row]),
            Place::Resting { bucket, row } => {
                let bucket = &mut self.resting.buckets[bucket];
                (&mut bucket.bodies[row], &mut bucket.pilots[row])
            }
        }
    }

    /// Puts an agent that has no place into the index. It moves from the next tick on.
    pub fn insert(&mut self, mut body: Body, pilot: Pilot, groups: &Groups) {
        body.flags.set(Flags::WAKING, false);
        self.resting.insert(body, pilot, groups[body.group].settings.radius, &mut self.slots);
        self.rouse(pilot.slot);
    }

    /// Takes an agent out of the index. Its slot stays allocated.
    pub fn take(&mut self, slot: u32) -> (Body, Pilot) {
        match self.slots.place(slot) {
            Place::Resting { bucket, row } => self.resting.remove(bucket, row, &self.slots),
            Place::Moving { row } => {
                let taken = (self.movers.bodies[row], self.movers.pilots[row]);
                self.movers.bodies[row].flags.set(Flags::GONE, true);
                taken
            }
        }
    }

    /// Brings a moving agent to rest. If it `watches`, [`Self::wake_watchers`] wakes it again.
    pub fn settle(&mut self, slot: u32, watches: bool, groups: &Groups) {
        let (mut body, mut pilot) = self.take(slot);
        (body.velocity, pilot.effort.drive, pilot.last_facing) =
            (Vec3::ZERO, Vec3::ZERO, Direction::new(pilot.effort.facing));
        pilot.effort.drift = glam::Vec2::ZERO;
        body.flags.set(Flags::PUSHED | Flags::KNOCKED, false);
        self.resting.insert(body, pilot, groups[body.group].settings.radius, &mut self.slots);
        if watches && !std::mem::replace(&mut self.slots.watching[slot as usize], true) {
            self.watchers.push(slot);
        }
    }

    /// Wakes the watchers that `concerns` picks, to think again.
    pub fn wake_watchers(&mut self, concerns: impl Fn(&Body) -> bool) {
        let mut watchers = std::mem::take(&mut self.watchers);
        watchers.retain(|&slot| {
            let rests = self.slots.is_used(slot) && matches!(self.slots.place(slot), Place::Resting { .. });
            let stays = rests && !concerns(self.get(slot).0);
            if rests && !stays {
                self.rouse(slot).1.think = 0;
            }
            self.slots.watching[slot as usize] = stays;
            stays
        });
        self.watchers = watchers;
    }

    /// Wakes those that `concerns` picks among the resting agents about `reach` from `center`, to think again.
    pub fn wake_near(&mut self, center: Vec3, reach: f32, concerns: impl Fn(&Body) -> bool) {
        let mut waking = std::mem::take(&mut self.waking);
        let known = waking.len();
        self.resting.near(center.xz(), reach, false, |bucket, _| {
            let rows = bucket.bodies.iter().zip(&bucket.pilots);
            let woken = rows.filter(|(body, _)| !body.flags.has(Flags::WAKING) && concerns(body));
            waking.extend(woken.map(|(_, pilot)| pilot.slot));
        });
        self.waking = waking;
        let found = self.waking.len();
        for at in known..found {
            self.rouse(self.waking[at]).1.think = 0;
        }
        self.waking.truncate(found);
    }

    /// Moves every woken agent to the end of the moving rows.
    pub fn admit(&mut self) {
        self.movers.reserve(self.waking.len());
        for slot in self.waking.drain(..) {
            let place = self.slots.is_used(slot).then(|| self.slots.place(slot));
            let Some(Place::Resting { bucket, row }) = place else { continue };
            let (mut body, pilot) = self.resting.remove(bucket, row, &self.slots);
            body.flags.set(Flags::WAKING, false);
            body.flags.set(Flags::NEAR_RESTING, true);
            self.slots.set_place(slot, Place::Moving { row: self.movers.bodies.len() });
            self.movers.bodies.push(body);
            self.movers.pilots.push(pilot);
        }
    }

    /// How many agents rest and how many sleep, leaving out those that are about to move again.
    pub fn at_rest(&self) -> (usize, usize) {
        (self.resting.awake() - self.resting.waking[0], self.resting.asleep() - self.resting.waking[1])
    }

    /// Every row, in the order of [`Self::runs`].
    pub fn rows(&self) -> impl Iterator<Item = (&Body, &Pilot)> {
        self.runs(usize::MAX).flat_map(|run| run.0.iter().zip(run.1))
    }

    /// How many rows the movers have, and then each bucket. A save holds the rows apart from the rest.
    pub fn lengths(&self) -> Vec<u32> {
        let buckets = self.resting.buckets.iter().map(|bucket| bucket.bodies.len());
        [self.movers.bodies.len()].into_iter().chain(buckets).map(|length| length as u32).collect()
    }

    /// Puts `rows` back in a store that was read without them.
    pub fn refill(&mut self, lengths: &[u32], mut rows: impl Iterator<Item = Option<(Body, Pilot)>>) -> Option<()> {
        self.slots.make_rows().filter(|()| lengths.len() == self.resting.buckets.len() + 1)?;
        let buckets = self.resting.buckets.iter_mut().map(|bucket| (&mut bucket.bodies, &mut bucket.pilots));
        let runs = [(&mut self.movers.bodies, &mut self.movers.pilots)].into_iter().chain(buckets);
        for ((bodies, pilots), &length) in runs.zip(lengths) {
            for row in 0..length as usize {
                let (body, pilot) = rows.next()??;
                if !body.flags.has(Flags::GONE) {
                    ((pilot.slot as usize) < self.slots.len()).then(|| self.slots.set_row(pilot.slot, row))?;
                }
                bodies.push(body);
                pilots.push(pilot);
            }
        }
        Some(())
    }

    /// Every agent's columns as runs of rows, some of which may be [`Flags::GONE`].
    pub fn runs(&self, most: usize) -> impl Iterator<Item = (&[Body], &[Pilot])> + Clone {
        let moving = self.movers.bodies.chunks(most).zip(self.movers.pilots.chunks(most));
        let filled = self.resting.buckets.iter().filter(|bucket| !bucket.bodies.is_empty());
        moving.chain(filled.map(|bucket| (&bucket.bodies[..], &bucket.pilots[..])))
    }
}
