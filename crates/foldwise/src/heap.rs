//! The command's memory. Only the binary has this module; the library uses its host's allocator.
//!
//! Faults on small pages cost a run on a large table up to a third of its time, and mimalloc asks for large
//! pages. Clearing those costs a small table more than it saves, so small blocks stay with the system.

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

const LARGE: usize = 1 << 16;

pub struct Heap;

// SAFETY: a block's size names its allocator, and every call is told that size.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { owner(layout.size()).alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { owner(layout.size()).alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { owner(layout.size()).dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe {
            if (layout.size() < LARGE) == (size < LARGE) {
                return owner(size).realloc(block, layout, size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

#[inline]
fn owner(size: usize) -> &'static dyn GlobalAlloc {
    if size < LARGE { &System } else { &MiMalloc }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_keeps_its_bytes_as_it_grows_and_shrinks_between_the_allocators() {
        let byte = |place: usize| (place % 251) as u8;
        let mut block = Vec::new();
        for size in [100, LARGE - 1, LARGE, 40 * LARGE, LARGE, LARGE - 1, 7, 3 * LARGE] {
            block.extend((block.len()..size).map(byte));
            block.truncate(size);
            block.shrink_to_fit();
            assert!(block.iter().copied().eq((0..size).map(byte)));
        }
    }
}
