//! Numbers in few bits. An Exp-Golomb code of order `k` takes `k + 1` bits up to 2^k, and two more for each doubling.

#[derive(Default)]
pub(super) struct Writer {
    pub bytes: Vec<u8>,
    length: usize,
}

impl Writer {
    pub fn bits(&mut self, value: u64, count: u32) {
        for bit in (0..count).rev() {
            self.bytes.resize(self.length / 8 + 1, 0);
            self.bytes[self.length / 8] |= ((value >> bit & 1) as u8) << (self.length % 8);
            self.length += 1;
        }
    }

    pub fn unsigned(&mut self, value: u32, order: u32) {
        let code = u64::from(value) + (1 << order);
        self.bits(0, code.ilog2() - order);
        self.bits(code, code.ilog2() + 1);
    }

    pub fn signed(&mut self, value: i32, order: u32) {
        self.unsigned((value << 1 ^ value >> 31) as u32, order);
    }
}

pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    place: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, place: 0 }
    }

    /// Whether at most the padding of the last byte is left.
    pub fn is_done(&self) -> bool {
        self.place + 8 > self.bytes.len() * 8
    }

    pub fn bits(&mut self, count: u32) -> Option<u64> {
        (0..count).try_fold(0, |value, _| {
            let bit = self.bytes.get(self.place / 8)? >> (self.place % 8) & 1;
            self.place += 1;
            Some(value << 1 | u64::from(bit))
        })
    }

    pub fn unsigned(&mut self, order: u32) -> Option<u32> {
        let length = order + (0..=32).find(|_| self.bits(1) == Some(1))?;
        u32::try_from((1 << length | self.bits(length)?) - (1 << order)).ok()
    }

    pub fn signed(&mut self, order: u32) -> Option<i32> {
        self.unsigned(order).map(|code| (code >> 1) as i32 ^ -((code & 1) as i32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_come_back_and_take_the_stated_bits() {
        let (numbers, mut writer) = ([0, -1, 1, 127, -128, 128, i32::MAX, i32::MIN], Writer::default());
        numbers.iter().for_each(|&number| [0, 8].into_iter().for_each(|order| writer.signed(number, order)));
        let mut reader = Reader::new(&writer.bytes);
        assert_eq!(numbers.map(|_| [0, 8].map(|order| reader.signed(order))), numbers.map(|number| [Some(number); 2]));
        assert!(reader.is_done() && reader.unsigned(8).is_none());
        let length = |number| {
            let mut writer = Writer::default();
            writer.unsigned(number, 8);
            writer.length
        };
        assert_eq!([255, 256, 767, 768].map(length), [9, 11, 11, 13]);
    }
}
