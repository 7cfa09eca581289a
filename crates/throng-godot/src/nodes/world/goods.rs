//! The goods that agents carry.

use throng::Command;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// The good in each agent's hands, or an empty string.
    #[func]
    fn get_carried_goods(&mut self, ids: PackedInt64Array) -> PackedStringArray {
        self.driver.get_carried_goods(ids)
    }

    /// How much each agent carries of [param good]; or with none, of the good in its hands.
    #[func]
    fn get_carried_amounts(&mut self, ids: PackedInt64Array, #[opt(default = "")] good: GString) -> PackedFloat64Array {
        self.driver.get_carried_amounts(ids, &good.to_string())
    }

    /// Replaces all that agents carry.
    #[func]
    fn set_carried(&mut self, ids: PackedInt64Array, good: GString, amount: f64) {
        self.driver.send("set_carried", Command::SetCargo { ids: to_ids(&ids), good: good.to_string(), amount });
    }

    /// Adds to what agents have of [param good], or takes from it. They keep their other goods, up to 64.
    #[func]
    fn add_carried(&mut self, ids: PackedInt64Array, good: GString, amount: f64) {
        self.driver.send("add_carried", Command::AddCargo { ids: to_ids(&ids), good: good.to_string(), amount });
    }

    /// Has agents put [param good] on the ground, or with none all that they carry. See [signal heaps_appeared].
    #[func]
    fn drop_goods(&mut self, ids: PackedInt64Array, #[opt(default = "")] good: GString) {
        self.driver.send("drop_goods", Command::DropGoods { ids: to_ids(&ids), good: good.to_string() });
    }
}
