//! Connectivity. An island is a set of sectors that are joined both ways; drops and links lead from one to another.

use std::collections::BTreeSet;

use super::graph::Graph;
use crate::math::Bounds;

#[derive(Clone)]
pub(super) struct Islands {
    /// For each sector, the first sector of its island.
    pub of_sector: Vec<u32>,
    /// What each island covers, at the number of its first sector.
    pub bounds: Vec<Bounds>,
    /// Each way from one island to another, ascending.
    crossings: Vec<(u32, u32)>,
}

impl Islands {
    pub fn new(graph: &Graph) -> Self {
        let (mut of_sector, mut crossings, mut stack) = (vec![u32::MAX; graph.sectors.len()], Vec::new(), Vec::new());
        for first in 0..of_sector.len() as u32 {
            if of_sector[first as usize] == u32::MAX {
                of_sector[first as usize] = first;
                stack.push(first);
            }
            while let Some(sector) = stack.pop() {
                for portal in &graph.sectors[sector as usize].portals {
                    if portal.one_way {
                        crossings.push((portal.from, sector));
                    } else if of_sector[portal.from as usize] == u32::MAX {
                        of_sector[portal.from as usize] = first;
                        stack.push(portal.from);
                    }
                }
            }
        }
        crossings.extend(graph.passages.iter().map(|passage| (passage.sectors[0], passage.sectors[1])));
        crossings.iter_mut().for_each(|way| *way = (of_sector[way.0 as usize], of_sector[way.1 as usize]));
        crossings.retain(|(from, to)| from != to);
        crossings.sort_unstable();
        crossings.dedup();
        let mut bounds = vec![Bounds::EMPTY; of_sector.len()];
        for (sector, &island) in graph.sectors.iter().zip(&of_sector) {
            bounds[island as usize] = bounds[island as usize].union(sector.bounds);
        }
        Self { of_sector, bounds, crossings }
    }

    /// Whether there is a way from the sector `from` to the sector `to`.
    #[inline]
    pub fn joins(&self, from: u32, to: u32) -> bool {
        let (own, wanted) = (self.of_sector[from as usize], self.of_sector[to as usize]);
        own == wanted || (self.next_to(own).next().is_some() && self.beyond(from).contains(&wanted))
    }

    /// The islands that can be reached from the sector `from`, with its own.
    pub fn beyond(&self, from: u32) -> BTreeSet<u32> {
        let mut stack = vec![self.of_sector[from as usize]];
        let mut found = BTreeSet::from([stack[0]]);
        while let Some(island) = stack.pop() {
            stack.extend(self.next_to(island).filter(|&next| found.insert(next)));
        }
        found
    }

    fn next_to(&self, island: u32) -> impl Iterator<Item = u32> {
        let first = self.crossings.partition_point(|way| way.0 < island);
        self.crossings[first..].iter().take_while(move |way| way.0 == island).map(|way| way.1)
    }
}
