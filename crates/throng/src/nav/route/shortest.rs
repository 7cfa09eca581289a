//! The cheapest way of all, by a search over every floor. It is many times slower than the search over gates.

use super::gates::{DIAGONALS, rate};
use super::search::{Estimate, pin};
use super::{Ground, Leg, Point};
use crate::level::Cell;
use crate::math::Lookup;
use crate::nav::frontier::Frontier;

struct Visit {
    cell: Cell,
    cost: f32,
    /// The visit before it, and how the way goes on from that.
    before: u32,
    leg: Leg,
    closed: bool,
}

/// Each floor of the way, between its exact ends.
pub(super) fn find(ground: &Ground, from: Point, to: Point) -> Option<Vec<Point>> {
    let (mut estimate, mut frontier, mut places) = (Estimate::default(), Frontier::default(), Lookup::default());
    estimate.aim(ground, to.cell);
    let mut visits = vec![Visit { cell: from.cell, cost: 0.0, before: u32::MAX, leg: Leg::Walk, closed: false }];
    frontier.push(0.0, 0);
    let last = loop {
        let index = frontier.pop()?.1;
        let &Visit { cell, cost, closed, .. } = &visits[index as usize];
        if cell == to.cell {
            break index;
        }
        visits[index as usize].closed = true;
        for (next, step, leg) in neighbors(ground, cell).filter(|&(next, ..)| !closed && next != from.cell) {
            let place = places.get_or_insert_with(u64::from(next.chunk) << 32 | u64::from(next.index), || {
                visits.push(Visit { cell: next, cost: f32::INFINITY, before: index, leg, closed: false });
                visits.len() as u32 - 1
            });
            let visit = &mut visits[place as usize];
            if !visit.closed && cost + step < visit.cost {
                (visit.cost, visit.before, visit.leg) = (cost + step, index, leg);
                frontier.push(visit.cost + estimate.left_from(next), place);
            }
        }
    };
    let (mut way, mut onward) = (Vec::new(), Leg::Walk);
    for visit in std::iter::successors(visits.get(last as usize), |visit| visits.get(visit.before as usize)) {
        way.push(Point { onward: std::mem::replace(&mut onward, visit.leg), ..Point::middle_of(visit.cell) });
    }
    way.reverse();
    pin(&mut way, from, to);
    Some(way)
}

/// Each floor that one step, drop or passage leads to from `cell`, with its cost in cells.
fn neighbors<'a>(ground: &'a Ground, cell: Cell) -> impl Iterator<Item = (Cell, f32, Leg)> + 'a {
    let (level, graph) = (ground.level, ground.graph);
    let (own, sides) = (rate(level, graph, cell), [0, 1, 2, 3].map(|way| ground.step(cell, way)));
    let straight = (0..4).filter_map(move |way| {
        let below = || Some((level.drop_from(cell, way).filter(|&below| graph.has(below.into()))?, Leg::Drop));
        let (next, leg) = sides[way].map(|next| (next, Leg::Walk)).or_else(below)?;
        Some((next, 0.5 * (own + rate(level, graph, next)), leg))
    });
    let diagonal = DIAGONALS.into_iter().filter_map(move |[x, z]| {
        let (across, down) = (sides[x]?, sides[z]?);
        let opposite = ground.step(across, z).filter(|&opposite| level.step(down, x) == Some(opposite))?;
        let dearest = [across, down, opposite].into_iter().fold(own, |most, cell| rate(level, graph, cell).max(most));
        Some((opposite, dearest * std::f32::consts::SQRT_2, Leg::Walk))
    });
    let passages = graph.passages_from(cell.chunk).iter().filter(move |passage| passage.cells[0] == cell);
    straight
        .chain(diagonal)
        .chain(passages.map(|passage| (passage.cells[1], passage.cost * level.frame.scale, Leg::Link)))
}
