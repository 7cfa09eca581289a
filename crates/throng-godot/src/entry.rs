//! Where Godot enters the library.
//!
//! As it loads, godot-rust looks up every method of every class of the engine, and gives up if one is missing. An export
//! template that was built without a module lacks that module's classes, so those lookups are answered here.

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

use godot::prelude::*;
use godot::sys;

struct Throng;

// SAFETY: this library is the only one that registers these classes, and only `throng_init` calls this entry point.
#[gdextension]
unsafe impl ExtensionLibrary for Throng {}

type FindFunction = unsafe extern "C" fn(*const c_char) -> sys::GDExtensionInterfaceFunctionPtr;
type FindMethod = unsafe extern "C" fn(Name, Name, i64) -> sys::GDExtensionMethodBindPtr;
type Name = sys::GDExtensionConstStringNamePtr;

/// The engine's own way to find the functions of its interface.
static FIND_FUNCTION: OnceLock<FindFunction> = OnceLock::new();
/// And to find the methods of its classes.
static FIND_METHOD: OnceLock<FindMethod> = OnceLock::new();

/// The `entry_symbol` of throng.gdextension.
#[unsafe(no_mangle)]
unsafe extern "C" fn throng_init(
    engines: FindFunction,
    library: sys::GDExtensionClassLibraryPtr,
    initialization: *mut sys::GDExtensionInitialization,
) -> sys::GDExtensionBool {
    FIND_FUNCTION.get_or_init(|| engines);
    // SAFETY: the pointers are the engine's, and `find_function` answers as the engine does.
    unsafe { gdext_rust_init(Some(find_function), library, initialization) }
}

unsafe extern "C" fn find_function(name: *const c_char) -> sys::GDExtensionInterfaceFunctionPtr {
    // SAFETY: `name` is a C string. The caller casts the result to the type of the function that it named.
    unsafe {
        let engines = FIND_FUNCTION.get()?(name)?;
        if CStr::from_ptr(name) != c"classdb_get_method_bind" {
            return Some(engines);
        }
        FIND_METHOD.get_or_init(|| std::mem::transmute::<unsafe extern "C" fn(), FindMethod>(engines));
        Some(std::mem::transmute::<FindMethod, unsafe extern "C" fn()>(find_method))
    }
}

/// A class that the engine lacks has no objects, so the pointers that stand for its methods are never used.
unsafe extern "C" fn find_method(class: Name, method: Name, hash: i64) -> sys::GDExtensionMethodBindPtr {
    let engines = FIND_METHOD.get().expect("it was set before this function was handed out");
    // SAFETY: methods are looked up only once the interface is loaded, with valid names.
    unsafe {
        if sys::interface_fn!(classdb_get_class_tag)(class).is_null() {
            return std::ptr::dangling();
        }
        engines(class, method, hash)
    }
}
