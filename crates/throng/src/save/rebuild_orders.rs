//! Giving agents the move orders that the durable part of a save lists.

use std::collections::BTreeMap;

use super::durable::{Lists, SavedRank, SavedStretch, SavedWaypoint};
use super::rebuild::id_at;
use crate::error::{Error, check, check_position};
use crate::orders::{Itinerary, Rank, Stop, Stretch, Waypoint};
use crate::world::World;

const MAX_STOPS: f64 = 4096.0;

pub(super) fn restore_move_orders(world: &mut World, lists: &Lists) -> Result<(), Error> {
    let mut ranks = BTreeMap::new();
    for &SavedRank { slot, stop, facing, keeps_facing, marchers } in &lists.ranks {
        ranks.insert((slot, stop), Rank { facing: facing.normalize_or_zero(), keeps_facing, marchers });
    }
    let stretches = restore_rounds(world, lists)?;
    let stretches_after = |slot: u32, stops: u32| stretches.get(&(slot, stops)).into_iter().flatten().copied();
    for &(slot, ref saved, patrol) in &lists.move_orders {
        id_at(world, slot)?;
        let present = stretches_after(slot, 0).find(|stretch| stretch.end - stretch.start == 1);
        let mut later = Itinerary { present, patrol: patrol as usize, ..Itinerary::default() };
        let mut first = None;
        for (stop, saved) in (0..).zip(saved) {
            let rank = ranks.get(&(slot, stop)).copied().unwrap_or_default();
            let waypoint = Waypoint { rank, ..restore_waypoint(world, saved)? };
            match first {
                None => first = Some(waypoint),
                Some(_) => later.push(Stop::Own(waypoint)),
            }
            for stretch in stretches_after(slot, stop + 1) {
                later.push(Stop::Shared(stretch));
            }
        }
        let first = first.ok_or(Error::Unknown { what: "waypoint" })?;
        check("stops", (later.len() + 1) as f64, patrol.into(), MAX_STOPS)?;
        world.state.orders.moves.reserve(world.state.store.slots.len());
        world.behavior().make_way_for_order(slot);
        world.state.orders.moves[slot].later = (!later.stops.is_empty()).then(|| Box::new(later));
        world.orders().send_to(slot, first);
    }
    Ok(())
}

/// Returns the stretches of the rounds by slot, and by how many of that agent's own waypoints come before them.
fn restore_rounds(world: &mut World, lists: &Lists) -> Result<BTreeMap<(u32, u32), Vec<Stretch>>, Error> {
    let mut numbers = BTreeMap::new();
    for (number, saved) in &lists.rounds {
        check("stops", saved.len() as f64, 1.0, MAX_STOPS)?;
        let waypoints = saved.iter().map(|saved| restore_waypoint(world, saved)).collect::<Result<_, _>>()?;
        numbers.insert(*number, world.state.orders.moves.rounds.add(waypoints));
    }
    let mut stretches = BTreeMap::<_, Vec<_>>::new();
    for &SavedStretch { slot, after, round, start, end } in &lists.stretches {
        let stretch = numbers.get(&round).map(|&round| Stretch { round, start, end });
        let known = stretch.filter(|&stretch| world.state.orders.moves.rounds.get(stretch).is_some());
        stretches.entry((slot, after)).or_default().push(known.ok_or(Error::Unknown { what: "patrol" })?);
    }
    Ok(stretches)
}

fn restore_waypoint(world: &mut World, saved: &SavedWaypoint) -> Result<Waypoint, Error> {
    let SavedWaypoint { position, radius, party, order_id, formation, priority, nearby, fights, is_post } = *saved;
    check_position("position", position)?;
    check("radius", radius, 0.0, 1000.0)?;
    check("party", party, 0.0, 16e6)?;
    world.state.orders.next_order_id = world.state.orders.next_order_id.max(order_id.saturating_add(1));
    let rank = Rank::default();
    Ok(Waypoint { position, radius, party, order_id, formation, priority, nearby, fights, is_post, rank })
}
