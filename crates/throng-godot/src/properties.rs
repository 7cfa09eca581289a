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
                pub(crate) $name: $type,
            )*
        }

        #[godot_api(no_typed_signals)]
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
