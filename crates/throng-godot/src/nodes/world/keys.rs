//! The keys by which saves know nodes, as scripts use them.

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// The key by which saves know a group, target, tower or other member: its name when it joined, with "#2" and so on
    /// after it if that was taken. With no name it is its class and its place in the order of joining. A target that
    /// belongs to a peer has "@" and that peer's number after its name or class. Empty if the node is no member,
    /// or is a site with a [member ThrongSiteND.key] of its own.
    #[func]
    fn get_key(&mut self, node: Option<Gd<Node>>) -> GString {
        self.driver.get_key(node)
    }

    /// Removes what a save held for nodes that are not here. Until then it stays, for a node that joins with its key.
    #[func]
    fn discard_unmatched(&mut self) {
        self.driver.discard_unmatched();
    }
}
