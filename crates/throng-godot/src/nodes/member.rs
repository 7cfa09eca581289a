//! What every class that belongs to a world has: its `world`, and defaults that follow that world's scale.

use godot::prelude::*;
use throng_twins::twins;

/// Like `checked_class!`, for a node that belongs to a world. Its setters call `self.check(name)`.
///
/// A default that is followed by `, in metres` follows the world's `pixels_per_unit` until it is set. The class must
/// have `fn join(&mut self)`, which is to find its world by `self.find_world()`.
#[twins]
macro_rules! member_class_nd {
    (
        $(#[$($class_attribute:tt)*])*
        pub struct $class:ident { $($plain:tt)* }
        properties {
            $($(#[$($attribute:tt)*])* $name:ident, $setter:ident: $type:ty = $default:expr $(, in $metres:ident)?;)*
        }
        impl { $($items:tt)* }
    ) => {
        checked_class! {
            $(#[$($class_attribute)*])*
            #[derive(GodotClass)]
            #[class(init, tool, base = NodeND)]
            pub struct $class {
                base: Base<NodeND>,
                #[init(val = Membership::new(&ClassesND))]
                membership: Membership,
                /// The world that this node belongs to. If empty, the node uses the nearest world among its ancestors,
                /// or else the only world in the scene tree.
                #[export]
                #[var(get, set)]
                world: PhantomVar<Option<Gd<ThrongWorldND>>>,
                in_2d! {
                    /// The [member ThrongWorld2D.pixels_per_unit] that this node's default lengths are scaled to.
                    #[var(usage_flags = [STORAGE])]
                }
                #[init(val = SpaceND::USUAL.unit)]
                default_scale: f32,
                /// The properties that were set on purpose, and so do not follow the unit.
                given: Vec<&'static str>,
                /// Whether the unit has changed since its world was last told its lengths.
                rescaled: bool,
                $($plain)*
            }
            properties {
                $($(#[$($attribute)*])* $name, $setter: $type = {
                    let value = $default;
                    $(let value = $crate::nodes::member::Length::$metres(value, SpaceND::USUAL.unit);)?
                    value
                };)*
            }
            impl {
                $($items)*

                #[func]
                pub(crate) fn get_world(&self) -> Option<Gd<ThrongWorldND>> {
                    live(self.membership.chosen)
                }

                #[func]
                fn set_world(&mut self, world: Option<Gd<ThrongWorldND>>) {
                    if self.refuses_thread("world") {
                        return;
                    }
                    self.membership.chosen = world.as_ref().map(Gd::instance_id);
                    self.join();
                }
            }
        }

        impl $class {
            #[inline(never)]
            fn accept(&mut self, name: &'static str) -> bool {
                if self.refuses_thread(name) {
                    return false;
                }
                // A saved scene sets its unit first, and then the defaults that were scaled to it.
                let is_new = self.default_scale == SpaceND::USUAL.unit && !self.given.contains(&name);
                if is_new {
                    self.given.push(name);
                }
                let accepted = self.check(name);
                if is_new && !accepted {
                    self.given.retain(|given| *given != name);
                }
                accepted
            }

            /// The space that its properties are in.
            #[allow(dead_code, reason = "not every class has lengths")]
            pub(crate) fn space(&self) -> SpaceND {
                SpaceND { unit: self.default_scale }
            }

            pub(crate) fn scale_to(&mut self, SpaceND { unit }: SpaceND) {
                if unit != self.default_scale {
                    $($(
                        let [old, new] = [self.default_scale, unit].map(|unit| $crate::nodes::member::Length::$metres($default, unit));
                        if self.$name == old && !self.given.contains(&stringify!($name)) {
                            self.$name = new;
                        }
                    )?)*
                    self.default_scale = unit;
                    self.rescaled = true;
                }
            }

            /// Whether its world is run by another thread. That is reported as a refusal of `call`.
            fn refuses_thread(&self, call: &str) -> bool {
                let node = self.base();
                let is_refused = |world: WorldHandle| $crate::driver::refuses_thread(&world, &node, call);
                !godot::init::is_main_thread() && self.membership.find(&node).is_some_and(is_refused)
            }

            fn find_world(&mut self) -> Option<WorldHandle> {
                if self.refuses_thread("reaching its world") {
                    return None;
                }
                let node = self.base().clone();
                let world = self.membership.find(&node)?;
                self.scale_to(SpaceND::of(world.dyn_bind().space()));
                self.membership.join(node.instance_id(), world)
            }

            fn enlist(&mut self) {
                self.membership.enlist(&mut self.base().clone());
            }

            fn leave(&mut self) {
                let node = self.base().instance_id();
                self.membership.leave(node);
            }
        }

        #[godot_dyn]
        impl Member for $class {
            fn home(&self) -> Option<InstanceId> {
                self.membership.find_id(&self.base())
            }

            fn rejoin(&mut self) {
                self.join();
            }
        }
    };
}

#[twins]
pub(crate) use member_class_nd;

/// What a default in metres can be.
pub trait Length {
    /// Itself in a space with `unit` to the metre.
    fn metres(self, unit: f32) -> Self;
}

impl Length for f64 {
    fn metres(self, unit: f32) -> Self {
        self * f64::from(unit)
    }
}

#[twins]
impl Length for VectorN {
    fn metres(self, unit: f32) -> Self {
        self * unit
    }
}
