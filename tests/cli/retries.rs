//! What is sent again, and what is not, when a worker turns work away.

use puzzled::api::{self, BatchAnswer, RunBatchRequest, RunBatchResponse, batch_answer::Response};
use tonic::Code;

use crate::{
    command::{Ended, json_lines, run, run_on},
    mock::{Mock, Reply},
};

/// Answers each item with the error that `code` gives for its id, or else with a count.
fn answers(request: &RunBatchRequest, code: impl Fn(&str) -> Option<Code>) -> Vec<RunBatchResponse> {
    let answer = |item: &api::BatchItem| {
        let error = |code: Code| Response::Error(api::EntryError { code: code.into(), ..Default::default() });
        let response = code(&item.id).map_or(Response::CountCases(api::CountCasesResponse { count: 1 }), error);
        RunBatchResponse { answers: vec![BatchAnswer { id: item.id.clone(), response: Some(response) }] }
    };
    request.items.iter().map(answer).collect()
}

/// Runs a batch of the items `a`, `b` and `c`, and a line that is none.
fn batch(worker: &Mock<RunBatchRequest>, options: &str) -> Ended {
    let item = |id| format!("{{\"id\": \"{id}\", \"countCases\": {{}}}}\n");
    run_on(&format!("batch --server {} {options}", worker.address), item("a") + &item("b") + "nonsense\n" + &item("c"))
}

/// Each answer's id, and its error's code or 0.
fn outcomes(text: &str) -> String {
    let outcome = |answer: &serde_json::Value| {
        format!("{}{}", answer["id"].as_str().unwrap(), answer["error"]["code"].as_i64().unwrap_or(0))
    };
    json_lines(text).iter().map(outcome).collect::<Vec<_>>().join(" ")
}

/// The ids of each message that the worker got.
fn sent(worker: &Mock<RunBatchRequest>) -> Vec<String> {
    let ids = |request: RunBatchRequest| request.items.iter().map(|item| format!("<{}>", item.id)).collect();
    worker.requests().into_iter().map(ids).collect()
}

#[test]
fn only_the_items_that_were_turned_away_for_now_are_sent_again() {
    let worker = Mock::start(|earlier, request| {
        let code = |id: &str| match id {
            "a" => Some(Code::FailedPrecondition),
            "b" if earlier == 0 => Some(Code::ResourceExhausted),
            _ => None,
        };
        Reply::Stream(answers(request, code), Code::Ok)
    });
    assert_eq!(outcomes(&batch(&worker, "").text_with(2)), "a9 b0 3 c0");
    assert_eq!(sent(&worker), ["<a><b><c>", "<b>"]);
}

#[test]
fn an_item_that_is_always_turned_away_costs_the_others_nothing() {
    let worker = Mock::start(|_, request| {
        Reply::Stream(answers(request, |id| (id == "b").then_some(Code::ResourceExhausted)), Code::Ok)
    });
    assert_eq!(outcomes(&batch(&worker, "--retry-for 100ms").text_with(3)), "a0 b8 3 c0");
}

#[test]
fn the_answers_before_a_break_are_kept() {
    let worker = Mock::start(|_, request| Reply::Stream(answers(request, |_| None)[..1].into(), Code::Unavailable));
    assert_eq!(outcomes(&batch(&worker, "--retry-for 30s").text_with(2)), "a0 b0 3 c0");
    assert_eq!(sent(&worker), ["<a><b><c>", "<b><c>", "<c>"]);
}

#[test]
fn an_item_that_spoils_its_whole_message_fails_alone() {
    let worker = Mock::start(|_, request: &RunBatchRequest| match request.items.iter().any(|item| item.id == "b") {
        true => Reply::Stream(Vec::new(), Code::FailedPrecondition),
        false => Reply::Stream(answers(request, |_| None), Code::Ok),
    });
    assert_eq!(outcomes(&batch(&worker, "").text_with(2)), "a0 b9 3 c0");
}

#[test]
fn a_request_that_no_worker_began_is_sent_again_even_with_no_time_for_retries() {
    let count = |worker: &Mock<api::CountCasesRequest>| {
        run(&format!("klotski cases --count --retry-for 0s --server {}", worker.address))
    };
    let worker = Mock::start(|earlier, _| match earlier {
        0 => Reply::RefuseStream,
        1 => Reply::GoAway,
        _ => Reply::Stream(vec![api::CountCasesResponse { count: 7 }], Code::Ok),
    });
    assert_eq!(count(&worker).text(), "7\n");

    let stubborn = Mock::start(|_, _| Reply::<api::CountCasesResponse>::RefuseStream);
    count(&stubborn).fails(3, "refused stream");
    let busy = Mock::start(|_, _| Reply::<api::CountCasesResponse>::Stream(Vec::new(), Code::Unavailable));
    count(&busy).fails(3, "Unavailable");
    assert_eq!(busy.requests().len(), 1);
}

#[test]
fn parts_whose_sum_would_wrap_are_refused() {
    let workers = [(); 2].map(|()| {
        Mock::start(|_, _: &api::TrackCombinationCountRequest| {
            let progress = Some(api::CountProgress { done: true, ..Default::default() });
            Reply::Stream(vec![api::TrackCombinationCountResponse { count: 1 << 62, progress }], Code::Ok)
        })
    });
    run(&format!("moves count Ra1 --server {},{}", workers[0].address, workers[1].address))
        .is_refused("do not add up to a count");
}

#[test]
fn a_worker_that_ignores_a_plan_or_an_estimate_is_noticed() {
    let worker = Mock::start(|_, _: &api::TrackCombinationCountRequest| {
        let progress = Some(api::CountProgress { done: true, plan: "its own".into(), ..Default::default() });
        Reply::Stream(vec![api::TrackCombinationCountResponse { count: 1, progress }], Code::Ok)
    });
    let count = |option| run(&format!("moves count Ra1 {option} --server {}", worker.address));
    count("--plan another").is_refused("plans another and its own");
    count("--estimate").is_refused("gives no estimates");
}
