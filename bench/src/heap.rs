//! An allocator that counts, for the memory figures and for checking that a warm tick does not allocate.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[derive(Default)]
pub struct Counting {
    bytes: AtomicUsize,
    calls: AtomicUsize,
}

impl Counting {
    pub const fn new() -> Self {
        Self { bytes: AtomicUsize::new(0), calls: AtomicUsize::new(0) }
    }

    /// The bytes in use.
    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// How many allocations there have been.
    pub fn calls(&self) -> usize {
        self.calls.load(Relaxed)
    }
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.bytes.fetch_add(layout.size(), Relaxed);
        self.calls.fetch_add(1, Relaxed);
        // SAFETY: the caller's promises are the ones that the system's allocator needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        self.bytes.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}
