//! The keys by which saves know nodes, as scripts use them.

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// The key that matches a group, target, tower or other Throng node to its data in a save.
    ///
    /// The key is the name that the node had when it joined the world, followed by "#2" and so on if that name was
    /// taken. A node with no name uses its class and its place in the order of joining. A target that belongs to a
    /// co-op peer has "@" and the peer's number after its name or class.
    ///
    /// Returns an empty string if the node does not belong to this world, or is a site with its own
    /// [member ThrongSiteND.key].
    #[func]
    fn get_key(&mut self, node: Option<Gd<Node>>) -> GString {
        self.driver.get_key(node)
    }

    /// After a load, removes the saved data that no node has matched. Until this call, that data stays in the
    /// simulation, waiting for a node to join with its key. See [method get_key].
    #[func]
    fn discard_unmatched(&mut self) {
        self.driver.discard_unmatched();
    }
}
