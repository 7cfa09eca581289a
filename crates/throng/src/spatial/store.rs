//! All the agents of a world, and their passage between moving and resting.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::bulk::Bulk;
use super::{Features, Movers, Resting};
use crate::agents::{Body, Flags, Groups, Place, Slots, SteeringState};
use crate::id::AgentId;
use crate::intent::Status;
use crate::math::{Direction, prefetch_at};
use crate::workers::Workers;

/// Rows lie in grid order, so each id of a list misses the cache. It is fetched this many ids before it is needed.
pub(crate) const AHEAD: usize = 16;

/// A sort may be put off if it would move this many rows, and this many more for each agent that waits for it.
const WORTH_PUTTING_OFF: usize = 2048;
const ROWS_PER_WOKEN: usize = 64;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Store {
    pub slots: Slots,
    pub movers: Movers,
    pub resting: Resting,
    pub features: Features,
    /// Resting agents that are to move again. They wait in their buckets, where queries find them without a sort.
    pub(super) waking: Vec<u32>,
    /// Resting agents that a change of goals or of the level may concern. Some may since have woken or died.
    pub(super) watchers: Vec<u32>,
    #[serde(skip)]
    pub(super) bulk: Option<Bulk>,
}

impl Store {
    /// The bytes that one agent takes in the columns.
    pub const BYTES_PER_AGENT: usize = size_of::<Body>() + size_of::<SteeringState>() + Slots::BYTES;

    #[inline(always)]
    pub fn get(&self, slot: u32) -> (&Body, &SteeringState) {
        match self.slots.place(slot) {
            Place::Moving { row } => (&self.movers.bodies[row], &self.movers.steerings[row]),
            Place::Resting { bucket, row } => {
                let bucket = &self.resting.buckets[bucket];
                (&bucket.bodies[row], &bucket.steerings[row])
            }
        }
    }

    #[inline]
    pub fn body(&self, slot: u32) -> &Body {
        self.get(slot).0
    }

    /// Starts to fetch an agent's rows from memory.
    #[inline(always)]
    pub fn prefetch(&self, slot: u32) {
        let (body, steering) = self.get(slot);
        prefetch_at(body);
        prefetch_at(&body.marks);
        prefetch_at(steering);
        prefetch_at(&steering.status);
    }

    /// The same for the agent that comes [`AHEAD`] places after `place` in `ids`. Returns its slot.
    #[inline(always)]
    pub fn prefetch_after(&self, ids: &[AgentId], place: usize) -> Option<u32> {
        let slot = self.slots.find(*ids.get(place + AHEAD)?)?;
        self.prefetch(slot);
        Some(slot)
    }

    /// Wakes an agent and lends it out to be changed, in all but its place on the ground plane.
    pub fn wake(&mut self, slot: u32) -> (&mut Body, &mut SteeringState) {
        let (body, steering) = self.wake_quietly(slot);
        body.quiet = 0;
        (body, steering)
    }

    /// Like [`Self::wake`], for an agent that is not itself the cause, and so starts no new stir.
    pub fn wake_quietly(&mut self, slot: u32) -> (&mut Body, &mut SteeringState) {
        if let Place::Resting { bucket, row } = self.slots.place(slot)
            && self.resting.mark_waking(bucket, row)
        {
            self.waking.push(slot);
        }
        self.get_mut(slot)
    }

    /// Like [`Self::wake`], for a change that is no reason to wake.
    pub fn get_mut(&mut self, slot: u32) -> (&mut Body, &mut SteeringState) {
        match self.slots.place(slot) {
            Place::Moving { row } => (&mut self.movers.bodies[row], &mut self.movers.steerings[row]),
            Place::Resting { bucket, row } => {
                let bucket = &mut self.resting.buckets[bucket];
                (&mut bucket.bodies[row], &mut bucket.steerings[row])
            }
        }
    }

    /// Puts an agent that has no place into the index. It moves once it is activated.
    pub fn insert(&mut self, mut body: Body, steering: SteeringState, groups: &Groups) {
        body.flags.set(Flags::WAKING, false);
        if self.is_in_bulk() {
            return self.put_among_movers(None, body, steering);
        }
        self.resting.insert(body, steering, groups[body.group].settings.radius, &mut self.slots);
        self.wake(steering.slot);
    }

    /// Like [`Self::insert`], for an agent that has a place.
    pub fn replace(&mut self, body: Body, steering: SteeringState, groups: &Groups) {
        match self.slots.place(steering.slot) {
            Place::Moving { row } if self.is_in_bulk() => self.put_among_movers(Some(row), body, steering),
            _ => {
                self.take(steering.slot);
                self.insert(body, steering, groups);
            }
        }
    }

    /// Takes an agent out of the index. Its slot stays allocated.
    pub fn take(&mut self, slot: u32) -> (Body, SteeringState) {
        match self.slots.place(slot) {
            Place::Resting { bucket, row } => self.resting.remove(bucket, row, &self.slots),
            Place::Moving { row } => {
                let taken = (self.movers.bodies[row], self.movers.steerings[row]);
                self.movers.bodies[row].flags.set(Flags::GONE, true);
                taken
            }
        }
    }

    /// Brings a moving agent to rest. If it `watches`, [`Self::wake_watchers`] wakes it again.
    pub fn deactivate(&mut self, slot: u32, watches: bool, groups: &Groups) {
        let (mut body, mut steering) = self.take(slot);
        (body.velocity, steering.kinematics.drive, steering.last_facing) =
            (Vec3::ZERO, Vec3::ZERO, Direction::new(steering.kinematics.facing));
        // In a packed crowd its drift and its push balance, and without them it would lurch when it wakes.
        if steering.status != Status::Blocked {
            steering.kinematics.jostle = [0; 2];
        }
        body.flags.set(Flags::PUSHED | Flags::KNOCKED, false);
        self.resting.insert(body, steering, groups[body.group].settings.radius, &mut self.slots);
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
                self.wake(slot).1.think = 0;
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
            let rows = bucket.bodies.iter().zip(&bucket.steerings);
            let woken = rows.filter(|(body, _)| !body.flags.has(Flags::WAKING) && concerns(body));
            waking.extend(woken.map(|(_, steering)| steering.slot));
        });
        self.waking = waking;
        let found = self.waking.len();
        for at in known..found {
            self.wake(self.waking[at]).1.think = 0;
        }
        self.waking.truncate(found);
    }

    /// Moves the woken agents that are `chosen` to the end of the moving rows.
    pub fn activate(&mut self, chosen: impl Fn(&Body) -> bool) {
        self.movers.reserve(self.waking.len());
        self.waking.retain(|&slot| {
            let place = self.slots.is_used(slot).then(|| self.slots.place(slot));
            let Some(Place::Resting { bucket, row }) = place else { return false };
            if !chosen(&self.resting.buckets[bucket].bodies[row]) {
                return true;
            }
            let (mut body, steering) = self.resting.remove(bucket, row, &self.slots);
            body.flags.set(Flags::WAKING, false);
            body.flags.set(Flags::NEAR_RESTING, true);
            self.slots.set_place(slot, Place::Moving { row: self.movers.bodies.len() });
            self.movers.bodies.push(body);
            self.movers.steerings.push(steering);
            false
        });
    }

    /// Whether a sort would move very many rows for the sake of very few woken agents.
    pub fn can_put_off_sort(&self) -> bool {
        let (rows, grid) = (self.movers.bodies.len(), &self.movers.grid);
        rows == grid.sorted() && rows > WORTH_PUTTING_OFF + ROWS_PER_WOKEN * self.waking.len() && grid.has_room()
    }

    /// Brings a snapshot's store up to date.
    pub fn update_snapshot(&mut self, copy: &mut Self, workers: &Workers) {
        copy.waking.clear();
        copy.features.clone_from(&self.features);
        let mut slots = || self.slots.update_snapshot(&mut copy.slots);
        let mut resting = || self.resting.update_snapshot(&mut copy.resting);
        let mut movers = || self.movers.update_snapshot(&mut copy.movers, workers);
        let parts: [&mut (dyn FnMut() + Send); 3] = [&mut slots, &mut resting, &mut movers];
        workers.for_each(parts.into_iter(), |part| part());
    }

    /// How many agents rest and how many sleep, leaving out those that are about to move again.
    pub fn at_rest(&self) -> (usize, usize) {
        (self.resting.awake() - self.resting.waking[0], self.resting.asleep() - self.resting.waking[1])
    }

    /// Every row, in the order of [`Self::runs`].
    pub fn rows(&self) -> impl Iterator<Item = (&Body, &SteeringState)> {
        self.runs(usize::MAX).flat_map(|run| run.0.iter().zip(run.1))
    }

    /// How many rows the movers have, and then each bucket. A save holds the rows apart from the rest.
    pub fn lengths(&self) -> Vec<u32> {
        let buckets = self.resting.buckets.iter().map(|bucket| bucket.bodies.len());
        [self.movers.bodies.len()].into_iter().chain(buckets).map(|length| length as u32).collect()
    }

    /// Puts `rows` back in a store that was read without them.
    pub fn refill(
        &mut self,
        lengths: &[u32],
        mut rows: impl Iterator<Item = Option<(Body, SteeringState)>>,
    ) -> Option<()> {
        self.slots.make_rows().filter(|()| lengths.len() == self.resting.buckets.len() + 1)?;
        let buckets =
            self.resting.buckets.all_mut().iter_mut().map(|bucket| (&mut bucket.bodies, &mut bucket.steerings));
        let runs = [(&mut self.movers.bodies, &mut self.movers.steerings)].into_iter().chain(buckets);
        for ((bodies, steerings), &length) in runs.zip(lengths) {
            for row in 0..length as usize {
                let (body, steering) = rows.next()??;
                if !body.flags.has(Flags::GONE) {
                    ((steering.slot as usize) < self.slots.len()).then(|| self.slots.set_row(steering.slot, row))?;
                }
                bodies.push(body);
                steerings.push(steering);
            }
        }
        Some(())
    }

    /// Every agent's columns as runs of rows, some of which may be [`Flags::GONE`].
    pub fn runs(&self, most: usize) -> impl Iterator<Item = (&[Body], &[SteeringState])> + Clone {
        let moving = self.movers.bodies.chunks(most).zip(self.movers.steerings.chunks(most));
        let filled = self.resting.buckets.iter().filter(|bucket| !bucket.bodies.is_empty());
        moving.chain(filled.map(|bucket| (&bucket.bodies[..], &bucket.steerings[..])))
    }
}
