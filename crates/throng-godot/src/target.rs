//! `ThrongTarget3D`.

use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Node3D};
use godot::prelude::*;
use throng::Target;

use crate::convert::{describe, global_transform, report, to_vec3};
use crate::member::{self, Membership};
use crate::properties::checked_class;
use crate::world::ThrongWorld3D;

checked_class! {
    /// Something that agents chase. Add it as a child of the player, or of anything else; it follows its parent.
    ///
    /// With no other orders, a group chases whichever target is nearest by route. A target may be at the feet of its
    /// parent or anywhere above them. A world holds up to 1,024.
    #[derive(GodotClass)]
    #[class(init, tool, base = Node3D)]
    pub struct ThrongTarget3D {
        base: Base<Node3D>,
        pub(crate) membership: Membership,
        /// The world that it is a target in. If empty: the world above it, or else the tree's only one.
        #[export]
        #[var(get, set)]
        world: PhantomVar<Option<Gd<ThrongWorld3D>>>,
    }
    properties {
        /// The size of what is chased. Agents stop short of it, and their attack range counts from its edge.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
        radius, set_radius: f64 = 0.5;
        /// Agents ignore a target that is not enabled.
        #[export]
        enabled, set_enabled: bool = true;
    }
    impl {
        #[func]
        fn get_world(&self) -> Option<Gd<ThrongWorld3D>> {
            member::live(self.membership.chosen)
        }

        #[func]
        fn set_world(&mut self, world: Option<Gd<ThrongWorld3D>>) {
            self.membership.chosen = world.as_ref().map(Gd::instance_id);
            self.join();
        }
    }
}

impl ThrongTarget3D {
    fn accept(&mut self, name: &str) -> bool {
        let radius = Target { radius: self.radius as f32, ..Target::at(Default::default()) };
        report(&self.base(), name, radius.validate()).is_some()
    }

    /// Its state now. Outside the tree it counts only for a world that is outside too.
    pub(crate) fn sample(&self, world_in_tree: bool) -> Target {
        let enabled = self.enabled && (self.base().is_inside_tree() || !world_in_tree);
        Target { position: to_vec3(global_transform(&self.base()).origin), radius: self.radius as f32, enabled }
    }

    pub(crate) fn join(&mut self) -> Option<Gd<ThrongWorld3D>> {
        let node = self.base().clone();
        let mut world = self.membership.join(&node)?;
        let target = self.sample(world.is_inside_tree());
        let added = world.bind_mut().admit_target(node.instance_id(), target);
        report(&node, "joining its world", added).map(|()| world)
    }
}

#[godot_api]
impl INode3D for ThrongTarget3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                member::enlist(&mut self.base_mut());
                let several = self.base().get_tree().get_node_count_in_group(member::WORLDS) > 1;
                if self.membership.find(&self.base()).is_none()
                    && several
                    && !godot::classes::Engine::singleton().is_editor_hint()
                {
                    godot_warn!(
                        "{}: the tree has several worlds; set its `world` to one of them.",
                        describe(&self.base())
                    );
                }
                self.join();
            }
            Node3DNotification::PARENTED => drop(self.join()),
            Node3DNotification::PREDELETE => {
                let id = self.base().instance_id();
                self.membership.leave(id);
            }
            _ => {}
        }
    }
}
