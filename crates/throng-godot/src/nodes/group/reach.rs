//! Where a group can go, for the editor's Show Reach button.

use throng::view;

use crate::nodes::prelude::*;
use crate::render::debug::{multimesh_of, reach_areas, reach_marks};

#[twins]
#[godot_api(secondary)]
impl ThrongGroupND {
    /// The level's floors as a coloured [code]multimesh[/code], and the [code]areas[/code] in square metres that the
    /// group can reach from [param from], is cut off from, and is barred from. Otherwise it has an [code]error[/code].
    #[func]
    fn _get_reach(&mut self, from: VectorN) -> VarDictionary {
        let Some((mut world, id)) = self.join() else { return vdict! { "error" => "it has no world" } };
        let space = self.space();
        match space.explained(view::reach(world.dyn_bind_mut().whole_sim(), id, space.point(from))) {
            Ok(strips) => vdict! {
                "multimesh" => &multimesh_of(&reach_marks(&strips), space.erased(), false),
                "areas" => &packed(reach_areas(&strips).into_iter()),
            },
            Err(error) => vdict! { "error" => &*error },
        }
    }
}
