//! The goods that agents carry.

use throng::Command;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// The name of the good in each agent's hands, or an empty string for none.
    #[func]
    fn get_carried_goods(&mut self, ids: PackedInt64Array) -> PackedStringArray {
        self.driver.get_carried_goods(ids)
    }

    /// How much of [param good] each agent carries. If [param good] is empty, the amount of the good in each agent's
    /// hands.
    #[func]
    fn get_carried_amounts(&mut self, ids: PackedInt64Array, #[opt(default = "")] good: GString) -> PackedFloat64Array {
        self.driver.get_carried_amounts(ids, &good.to_string())
    }

    /// Replaces everything that each agent carries with [param amount] of [param good].
    #[func]
    fn set_carried(&mut self, ids: PackedInt64Array, good: GString, amount: f64) {
        self.driver.send("set_carried", Command::SetCargo { ids: to_ids(&ids), good: good.to_string(), amount });
    }

    /// Adds [param amount] of [param good] to what each agent carries. A negative amount takes some away. An agent
    /// keeps its other goods, and can hold up to 64 different ones.
    #[func]
    fn add_carried(&mut self, ids: PackedInt64Array, good: GString, amount: f64) {
        self.driver.send("add_carried", Command::AddCargo { ids: to_ids(&ids), good: good.to_string(), amount });
    }

    /// Makes agents drop [param good] on the ground. If [param good] is empty, they drop everything that they carry.
    /// [signal heaps_appeared] reports the new heaps.
    #[func]
    fn drop_goods(&mut self, ids: PackedInt64Array, #[opt(default = "")] good: GString) {
        self.driver.send("drop_goods", Command::DropGoods { ids: to_ids(&ids), good: good.to_string() });
    }
}
