//! An order of the numbers below some end, in which every stretch is spread evenly over them all.

/// Each step goes about 0.618 of the way round, the golden ratio. Stored shards depend on this order.
#[derive(Clone, Copy)]
pub(crate) struct Shuffle {
    end: u64,
    step: u64,
}

impl Shuffle {
    pub fn new(end: u64) -> Self {
        let golden = ((u128::from(end) * 0x9E37_79B9_7F4A_7C15) >> 64) as u64;
        Self { end, step: coprime_from(golden, end) }
    }

    pub fn get(self, index: u64) -> u64 {
        ((u128::from(index) + 1) * u128::from(self.step) % u128::from(self.end)) as u64
    }
}

/// The first step from `start` on that shares no factor with `end`, and so reaches every number below it.
pub(crate) fn coprime_from(start: u64, end: u64) -> u64 {
    (start..).find(|&step| common_divisor(step, end) == 1).expect("there is always a prime")
}

fn common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_number_comes_once() {
        for end in 1..300 {
            let mut order: Vec<_> = (0..end).map(|index| Shuffle::new(end).get(index)).collect();
            order.sort_unstable();
            assert!(order.into_iter().eq(0..end), "{end}");
        }
    }
}
