//! Those who have a claim on one site.

use std::ops::Deref;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::id::AgentId;
use crate::math::Lookup;

/// From this many on, they are found by an index.
const CROWD: usize = 256;

/// The earliest first. In a crowd that holds only after [`Self::sort`], since the last takes the place of one who leaves.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Holders {
    ids: SmallVec<[AgentId; 2]>,
    crowd: Option<Box<Crowd>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Crowd {
    /// For each holder, a number that rises with the time of its claim.
    numbers: Vec<u64>,
    issued: u64,
    /// The place of each holder that is an agent.
    places: Lookup,
    /// The holders in the order of their claims, if that has been asked for since they last changed.
    #[serde(skip)]
    sorted: OnceLock<Vec<AgentId>>,
}

impl Crowd {
    fn add(&mut self, id: AgentId) {
        self.places.insert(id.0, self.numbers.len() as u32);
        self.sorted.take();
        self.numbers.push(self.issued);
        self.issued = self.issued.wrapping_add(1);
    }
}

impl Deref for Holders {
    type Target = [AgentId];

    fn deref(&self) -> &[AgentId] {
        &self.ids
    }
}

impl Holders {
    pub fn push(&mut self, id: AgentId) {
        self.ids.push(id);
        match &mut self.crowd {
            Some(crowd) => crowd.add(id),
            None if self.ids.len() >= CROWD => self.index(),
            None => {}
        }
    }

    fn index(&mut self) {
        let crowd = self.crowd.insert(Box::default());
        for &id in &self.ids {
            crowd.add(id);
        }
    }

    /// Returns whether `id` was among them.
    pub fn remove(&mut self, id: AgentId) -> bool {
        let place = match &self.crowd {
            Some(crowd) if id != AgentId::NONE => crowd.places.get(id.0).map(|place| place as usize),
            _ => self.ids.iter().rposition(|&own| own == id),
        };
        let Some(place) = place else { return false };
        let Some(crowd) = &mut self.crowd else {
            self.ids.remove(place);
            return true;
        };
        self.ids.swap_remove(place);
        crowd.numbers.swap_remove(place);
        crowd.places.remove(id.0);
        crowd.sorted.take();
        if let Some(moved) = self.ids.get(place) {
            crowd.places.insert(moved.0, place as u32);
        } else if self.ids.is_empty() {
            self.crowd = None;
        }
        true
    }

    /// The earliest first, in a crowd too.
    pub fn in_order(&self) -> &[AgentId] {
        let Some(crowd) = &self.crowd else { return &self.ids };
        crowd.sorted.get_or_init(|| {
            let mut claims = Vec::from_iter(crowd.numbers.iter().copied().zip(self.ids.iter().copied()));
            claims.sort_unstable();
            claims.into_iter().map(|(_, id)| id).collect()
        })
    }

    /// Puts them in that order.
    pub fn sort(&mut self) {
        if self.crowd.as_ref().is_some_and(|crowd| !crowd.numbers.is_sorted()) {
            self.ids = self.in_order().into();
            self.index();
        }
    }

    /// For holders that are sorted and are all to leave, the last first. Each is then found at once without an index.
    pub fn drop_index(&mut self) {
        self.crowd = None;
    }

    /// Whether its index is true.
    pub fn is_indexed(&self) -> bool {
        self.crowd.as_ref().is_none_or(|crowd| {
            let is_found = |(place, id): (u32, &AgentId)| *id == AgentId::NONE || crowd.places.get(id.0) == Some(place);
            let is_there = |id, place| id == AgentId::NONE.0 || self.ids.get(place as usize) == Some(&AgentId(id));
            crowd.numbers.len() == self.ids.len() && (0..).zip(&self.ids).all(is_found) && crowd.places.all(is_there)
        })
    }
}

#[cfg(test)]
#[test]
fn they_are_those_of_a_plain_list_and_in_its_order_once_sorted() {
    use crate::math::{Purpose, Random};

    let (mut holders, mut plain) = (Holders::default(), Vec::new());
    for step in 0..6000 {
        let id = AgentId(1 + Random::new(1, Purpose::Part, step, 0).below(900));
        if let Some(place) = plain.iter().position(|&own| own == id) {
            plain.remove(place);
            assert!(holders.remove(id));
        } else if step < 4000 {
            plain.push(id);
            holders.push(id);
        } else {
            assert!(!holders.remove(id));
        }
        if step % 97 == 0 {
            assert!(holders.is_indexed());
            assert_eq!(holders.in_order(), plain);
            holders.sort();
            assert_eq!(holders[..], plain);
        }
    }
}
