//! Calls from other threads.
//!
//! The main thread borrows the world and then its nodes, and also a node and then its world. A second thread that held
//! either while it waited for the other would hang both. So it is served only where it needs the world alone.
//!
//! It must also borrow exclusively. While two threads share a borrow, godot-rust takes the first for its owner, and
//! panics if that one then asks for an exclusive borrow. So every method of a world takes `&mut self`.

use godot::init::is_main_thread;

use super::Driver;
use crate::prelude::*;

/// Whether another thread than this one runs `world`. Outside the tree a world is of whichever thread builds it.
pub fn is_foreign(world: &Node) -> bool {
    !is_main_thread() && world.is_inside_tree()
}

/// Whether `caller`'s `call` is refused, with an error, because this thread does not run `world`.
pub fn refuses_thread(world: &Node, caller: &Node, call: &str) -> bool {
    let is_refused = is_foreign(world);
    if is_refused {
        show_error(caller, call, &"only the main thread may do that; use call_deferred or set_deferred");
    }
    is_refused
}

impl Driver {
    /// Whether a `call` that reaches other nodes is refused on this thread.
    pub fn refuses_thread(&self, call: &str) -> bool {
        !is_main_thread() && refuses_thread(&self.node(), &self.node(), call)
    }
}
