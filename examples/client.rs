//! Spreads a count and a packed list over workers. Its arguments are their addresses, like `127.0.0.1:50051`.

use std::error::Error;

use futures_util::TryStreamExt;
use puzzled::{
    api::{Encoding, ListCasesRequest, ListOptions, TrackSolutionCountRequest, list_cases_request::Scope},
    client::{Client, Options},
};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let client = Client::connect(std::env::args().skip(1), Options::default()).await?;

    let count = client.count(TrackSolutionCountRequest { n: 12, ..Default::default() }).await?;
    println!("12 queens: {} solutions", count.sum);

    let mut pages = client.list(ListCasesRequest {
        scope: Some(Scope::Group("169-0u".into())),
        options: Some(ListOptions { encoding: Encoding::Packed.into(), ..Default::default() }),
        ..Default::default()
    });
    let mut cases = 0;
    let mut solved = 0;
    while let Some(page) = pages.try_next().await? {
        let (codes, _) = page.packed_codes.as_chunks();
        cases += codes.len();
        // The top 4 of a code's 36 bits are the 2×2's cell, and 13 is the goal.
        solved += codes.iter().filter(|&&code| u64::from_le_bytes(code) >> 32 == 13).count();
    }
    println!("group 169-0u: {cases} cases, {solved} solved");
    Ok(())
}
