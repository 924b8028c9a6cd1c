//! Several workers, and shards to give them.

use fastrand::Rng;
use puzzled::api::Shard;

use crate::client::Client;

/// Workers with different numbers of threads.
pub struct Fleet([Client; 3]);

impl Fleet {
    pub fn start() -> Self {
        Self([1, 2, 7].map(Client::with_threads))
    }

    pub fn all(&self) -> &[Client] {
        &self.0
    }

    pub fn any(&self, rng: &mut Rng) -> &Client {
        rng.choice(&self.0).unwrap()
    }
}

pub fn random_shard(rng: &mut Rng, most: u32) -> Shard {
    let count = rng.u32(1..=most);
    Shard { index: rng.u32(..count), count }
}

/// A shard as this many smaller ones.
pub fn split(Shard { index, count }: Shard, parts: u32) -> impl Iterator<Item = Shard> {
    (0..parts).map(move |part| Shard { index: index * parts + part, count: count * parts })
}
