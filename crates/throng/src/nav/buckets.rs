//! A priority queue for fast marching, whose keys rise slowly and need only be roughly in order.

/// Buckets for each step between neighbouring nodes. Fewer would make directions visibly rough.
const PER_STEP: f32 = 8.0;
const WORDS: usize = 64;
/// Keys past the last bucket share it, which makes ways there less straight but still sound.
const BUCKETS: usize = WORDS * 64;
const END: u32 = u32::MAX;

pub(super) struct Buckets {
    scale: f32,
    /// Which buckets hold anything, and which words of that are not zero.
    filled: [u64; WORDS],
    words: u64,
    /// Each bucket's latest entry, and for each entry its node and the one before it.
    heads: Box<[u32; BUCKETS]>,
    entries: Vec<(u32, u32)>,
}

impl Default for Buckets {
    fn default() -> Self {
        Self { scale: 1.0, filled: [0; WORDS], words: 0, heads: Box::new([END; BUCKETS]), entries: Vec::new() }
    }
}

impl Buckets {
    /// Readies an empty queue for nodes that are `step` apart.
    pub fn reset(&mut self, step: f32) {
        self.scale = PER_STEP / step;
        self.entries.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, key: f32, node: u32) {
        // A cast to a narrow integer takes fewer instructions.
        let bucket = usize::from((key * self.scale) as u16).min(BUCKETS - 1);
        let before = std::mem::replace(&mut self.heads[bucket], self.entries.len() as u32);
        self.entries.push((node, before));
        self.filled[bucket / 64] |= 1 << (bucket % 64);
        self.words |= 1 << (bucket / 64);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<u32> {
        let word = self.words.trailing_zeros() as usize;
        let filled = self.filled.get_mut(word)?;
        let head = &mut self.heads[(word * 64 + filled.trailing_zeros() as usize) % BUCKETS];
        let (node, before) = self.entries[*head as usize];
        *head = before;
        *filled &= *filled - u64::from(before == END);
        self.words &= self.words - u64::from(*filled == 0);
        Some(node)
    }
}
