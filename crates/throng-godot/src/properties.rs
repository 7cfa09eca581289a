//! Properties that refuse a bad value.

/// Declares a class whose listed properties each have a setter that calls `self.accept(name)` with the new value in
/// place, and puts the old one back if that returns false.
///
/// The library wants such setters in the class's one primary `impl`, so the signals and constants go through here too.
macro_rules! checked_class {
    (
        $(#[$($class_attribute:tt)*])*
        pub struct $class:ident { $($plain:tt)* }
        properties { $($(#[$($attribute:tt)*])* $name:ident, $setter:ident: $type:ty = $default:expr;)* }
        impl { $($items:tt)* }
    ) => {
        $(#[$($class_attribute)*])*
        pub struct $class {
            $($plain)*
            $(
                $(#[$($attribute)*])*
                #[var(set = $setter)]
                #[init(val = $default)]
                $name: $type,
            )*
        }

        #[godot_api]
        impl $class {
            $($items)*
            $(
                #[func]
                fn $setter(&mut self, value: $type) {
                    let old = std::mem::replace(&mut self.$name, value);
                    if !self.accept(stringify!($name)) {
                        self.$name = old;
                    }
                }
            )*
        }
    };
}

pub(crate) use checked_class;

/// The number that `value` was written as, so that a default of 0.4 does not show as 0.4000000059.
pub fn decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}
