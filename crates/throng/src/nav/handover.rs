//! What becomes of a goal's fields when it goes, or when its agents move on to a point beside it.

use serde::{Deserialize, Serialize};

use super::Nav;
use crate::id::GoalId;
use crate::time::Tick;

/// A point that has no fields of its own yet, and whose agents read those of a point beside it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Loan {
    pub borrower: GoalId,
    pub until: Tick,
}

impl Nav {
    /// Drops the fields of a goal that has been removed.
    pub fn forget(&mut self, order: GoalId) {
        self.end_loan_if(|loan| loan.borrower == order);
        self.networks.iter_mut().for_each(|network| network.retain_fields(|field| field.order != order));
        self.requests.retain(|request| request.order != order);
    }

    /// Gives the fields of the point `old`, which is going, to the point `new` beside it. Until they are searched again
    /// they lead nearly there.
    pub fn bequeath(&mut self, old: GoalId, new: GoalId) {
        self.end_loan_if(|loan| [old, new].contains(&loan.borrower));
        for network in self.networks.iter_mut().filter(|network| network.field(new).is_none()) {
            if network.field(old).is_some() {
                network.places.resize(network.places.len().max(new.index() + 1), u32::MAX);
                network.places.swap(old.index(), new.index());
                network.fields[network.places[new.index()] as usize].redirect(new);
            }
        }
        for request in self.requests.iter_mut().filter(|request| request.order == old) {
            request.order = new;
        }
    }

    /// Lets the point `new` read the fields of `old`, in place of any other borrower.
    pub fn lend(&mut self, old: GoalId, new: GoalId, until: Tick) {
        self.end_loan_if(|_| true);
        self.loan = Some(Loan { borrower: new, until });
        for network in &mut self.networks {
            if network.field(old).is_some() && network.field(new).is_none() {
                network.places.resize(network.places.len().max(new.index() + 1), u32::MAX);
                network.places[new.index()] = network.places[old.index()];
            }
        }
    }

    pub(super) fn end_loan_if(&mut self, is_over: impl FnOnce(&mut Loan) -> bool) {
        let Some(Loan { borrower, .. }) = self.loan.take_if(is_over) else { return };
        for network in &mut self.networks {
            if network.field(borrower).is_some_and(|field| field.order != borrower) {
                network.places[borrower.index()] = u32::MAX;
            }
        }
    }
}
