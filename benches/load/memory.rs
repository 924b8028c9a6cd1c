//! The worker's resident memory.

use futures_util::TryStreamExt;
use puzzled::api::{
    self,
    Encoding::{Arrow, Packed, Readable},
    klotski_service_client::KlotskiServiceClient,
};

use crate::{
    common::{Process, TABLES},
    report::{Report, mib},
    support::{calls, overload, small_call, wire::Wire},
};

pub async fn stalled_reader(report: &mut Report) {
    for (name, encoding) in [("packed", Packed), ("readable", Readable), ("Arrow", Arrow)] {
        for call in calls::big_lists(encoding) {
            let worker = Process::start(&[]);
            small_call(worker.channel()).await.unwrap();
            let wire = Wire::connect(worker.address).await;
            let before = worker.memory("VmRSS");
            let _stalled = wire.begin(&call).await.unwrap();
            worker.until_at_rest().await;
            let held = worker.memory("VmRSS").saturating_sub(before);
            report.at_most(&format!("{}, {name}", call.method), mib(held), 16.0, "MiB");
        }
    }
}

pub async fn under_limits(report: &mut Report) {
    for limit_mib in [1024, 256] {
        let overload::Outcome { had_cgroup, peak_bytes, right, refused, closed } = overload::run(limit_mib, 24).await;
        let limit = if had_cgroup { "a cgroup" } else { "budgets set by hand, since no cgroup could be made" };
        report.note(
            &format!("{limit_mib} MiB, by {limit}"),
            format_args!("{right} right, {refused} refused, {closed} of those by a closed connection"),
        );
        report.at_most("peak", mib(peak_bytes), limit_mib as f64, "MiB");
    }
}

pub async fn every_table(report: &mut Report) {
    let worker = Process::start(&[]);
    use_every_table(&worker).await;
    report.note(
        "the tables by the worker's own count",
        format_args!("{:>8.2} MiB", mib(worker.metric("puzzled_table_bytes") as usize)),
    );
    report.at_most("peak, built on demand", mib(worker.memory("VmHWM")), 400.0, "MiB");

    let worker = Process::start(&[("klotski.preload", "true")]);
    worker.wait_for_tables();
    report.at_most("peak, preloaded", mib(worker.memory("VmHWM")), 400.0, "MiB");
}

pub async fn use_every_table(worker: &Process) {
    let mut client = KlotskiServiceClient::new(worker.channel());
    for metric in [api::Metric::Moves, api::Metric::Slides, api::Metric::Steps] {
        let difficulty = Some(api::Difficulty { solvable: Some(true), ..Default::default() });
        let count = client.count_cases(api::CountCasesRequest { scope: None, difficulty, metric: metric.into() }).await;
        assert_eq!(count.unwrap().into_inner().count, 28_913_089);
    }
    let groups = client.list_groups(api::ListGroupsRequest::default()).await.unwrap().into_inner();
    let mut groups: Vec<_> = groups.map_ok(|page| page.groups).try_concat().await.unwrap();
    groups.dedup_by_key(|group| group.type_id);
    let first_case = |group: api::Group| api::Case { notation: Some(api::case::Notation::Info(group.id + "-0")) };
    client
        .describe_cases(api::DescribeCasesRequest { cases: groups.into_iter().map(first_case).collect() })
        .await
        .unwrap();
    assert_eq!(worker.metric("puzzled_table_builds_total"), TABLES);
}
