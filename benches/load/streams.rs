//! A thousand streams at once. Each goes on from its token when it is refused or gives way, until it has been served.

use std::{sync::Arc, time::Duration};

use futures_util::future::try_join_all;
use puzzled::api::{
    Encoding::{self, Packed, Readable},
    ListedCase,
    klotski_service_client::KlotskiServiceClient,
};
use tonic::{
    Status,
    transport::{Channel, Endpoint},
};

use crate::{
    common::Process,
    report::{Report, mib},
    support::{calls, overload::is_clean, packed_codes},
};

const STREAMS: usize = 1000;
const CONNECTIONS: usize = 10;
/// In either encoding, more than the client's window and the worker's working ahead hold together.
const PACKED_CASES: usize = 1_200_000;
const READABLE_CASES: usize = 250_000;
const STALL: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq)]
enum Reader {
    Reads,
    Stalls,
    Cancels,
}

pub async fn a_thousand(report: &mut Report) {
    let worker = Process::start(&[]);
    let expected = packed_codes(worker.channel(), calls::cases(Packed, Some(PACKED_CASES as u64))).await.unwrap();
    let expected: Arc<[u8]> = expected.into();
    // Stalled streams must not use up their connection's window.
    let endpoint =
        Endpoint::from_shared(format!("http://{}", worker.address)).unwrap().initial_connection_window_size(1 << 30);
    let channels: Vec<_> = (0..CONNECTIONS).map(|_| endpoint.connect_lazy()).collect();

    let streams = (0..STREAMS).map(|index| {
        let reader = [Reader::Reads, Reader::Stalls, Reader::Cancels][index % 3];
        let encoding = [Packed, Readable][index / 3 % 2];
        tokio::spawn(stream(channels[index % CONNECTIONS].clone(), reader, encoding, expected.clone()))
    });
    let outcomes = try_join_all(streams).await.unwrap();
    worker.until_empty().await;

    report.note("clean refusals", format_args!("{:>8}", outcomes.iter().flatten().sum::<usize>()));
    let faults: Vec<_> = outcomes.into_iter().filter_map(Result::err).collect();
    faults.iter().take(3).for_each(|fault| report.note("fault", fault));
    report.at_most("streams that were wrong or broke", faults.len() as f64, 0.0, "");
    let budget = mib(worker.metric("puzzled_buffer_limit_bytes") as usize);
    report.at_most("peak memory, against limits.buffer_mib", mib(worker.memory("VmHWM")), budget, "MiB");
}

/// Gives the number of refusals that came before the right records.
async fn stream(channel: Channel, reader: Reader, encoding: Encoding, expected: Arc<[u8]>) -> Result<usize, String> {
    let cases = if encoding == Packed { PACKED_CASES } else { READABLE_CASES };
    let mut client = KlotskiServiceClient::new(channel);
    let mut rest = &expected[..8 * cases];
    let mut token = String::new();
    for refusals in 0..2000 {
        let mut request = calls::cases(encoding, Some(rest.len() as u64 / 8));
        request.options.get_or_insert_default().resume_token = token.clone();
        let attempt = async {
            let mut pages = client.list_cases(request).await?.into_inner();
            if reader == Reader::Stalls && token.is_empty() {
                tokio::time::sleep(STALL).await;
            }
            while let Some(page) = pages.message().await? {
                let code = |case: &ListedCase| u64::from_str_radix(&case.common_code, 16).unwrap_or(u64::MAX);
                let readable: Vec<_> = page.cases.iter().map(code).flat_map(u64::to_le_bytes).collect();
                let codes = if encoding == Packed { &page.packed_codes[..] } else { &readable };
                rest = rest.strip_prefix(codes).ok_or_else(|| Status::data_loss("wrong records"))?;
                token = page.progress.unwrap_or_default().resume_token;
                if reader == Reader::Cancels {
                    return Ok(());
                }
            }
            if rest.is_empty() { Ok(()) } else { Err(Status::data_loss("records are missing")) }
        };
        match attempt.await {
            Ok(()) => return Ok(refusals),
            Err(status) if is_clean(&status) => tokio::time::sleep(Duration::from_millis(250)).await,
            Err(status) => return Err(status.to_string()),
        }
    }
    Err("it was never served".into())
}
