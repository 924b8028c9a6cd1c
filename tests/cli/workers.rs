//! `--server`: one worker, several, and workers that fail.

use std::{
    io::{BufRead, BufReader, Read},
    net::SocketAddr,
    thread,
    time::Duration,
};

use crate::{
    batch, blokus,
    command::{Folder, run, sha256},
    common::{Process, wait_for},
    safe_squares,
};

const ALL_CASES: &str = "57b57577e5e8088ab3070e12c193d4e54bb8339e40894f5671e3449074aab6c3";

/// Workers that end their streams as soon as they are told to stop, and the option that names them.
fn cluster<const SIZE: usize>() -> ([Process; SIZE], String) {
    let workers = [(); SIZE].map(|()| Process::start(&[("server.threads", "1"), ("drain.finish", "0s")]));
    let option = format!("--server {}", workers.each_ref().map(|worker| worker.address.to_string()).join(","));
    (workers, option)
}

/// An address that refuses connections, and that nothing else can take while the socket lives.
fn dead_address() -> (tokio::net::TcpSocket, SocketAddr) {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

fn wait_for_call(worker: &Process, method: &str) {
    while !worker.next_line().contains(method) {}
}

#[test]
fn one_worker_or_several_write_what_the_embedded_one_does() {
    let (workers, several) = cluster::<3>();
    let folder = Folder::new();
    folder.write("blokus", blokus::VALID);
    folder.write("contest", safe_squares::CONTEST);
    folder.write("items", batch::many_items() + "nonsense\n");
    for (command, status) in [
        ("queens count 13", 0),
        ("queens count 12 --unique", 0),
        ("queens count 12 --unique --shard 1/3", 0),
        ("queens count 29", 2),
        ("queens list 12 --format csv", 0),
        ("queens list 3 --format csv", 0),
        ("queens list 12 --shard 2/7 --unique", 0),
        ("queens list 12 --shard 4000000000/4000000001", 0),
        ("queens list 12 --limit 1000", 0),
        ("queens list 8 --format svg", 0),
        ("moves count Qa1 Qc4 Qf5 Qh2 Qe8 --shard 1/2", 0),
        ("moves list Qa1 Qc4 Qf5 Rh2 --format jsonl", 0),
        ("klotski cases --type 169 --with-info --min-length 80 --with-length", 0),
        ("klotski describe 4WVE1 1A9BF", 2),
        ("klotski solve 4WVE1 --goal 4FEA134", 1),
        ("klotski explore 4WVE1 --edges", 0),
        ("blokus placements --input blokus", 0),
        ("safe-squares --input contest --contest --marked", 0),
        ("batch --input items", 2),
    ] {
        let embedded = folder.run(command);
        assert_eq!(embedded.status, Some(status), "{command}: {}", embedded.errors);
        for option in [&format!("--server http://{}", workers[0].address), &several] {
            assert!(folder.run(&format!("{command} {option}")) == embedded, "{command} {option}");
        }
    }
    for method in ["TrackSolutionCount", "ListSolutions", "RunBatch"] {
        workers.iter().for_each(|worker| wait_for_call(worker, method));
    }
}

#[test]
fn a_shard_from_several_workers_has_the_manifest_of_one() {
    let (_workers, several) = cluster::<2>();
    let folder = Folder::new();
    for job in ["queens list 11 --format csv", "queens count 11 --unique"] {
        folder.run(&format!("{job} --shard 1/3 --output one")).text();
        folder.run(&format!("{job} --shard 1/3 --output several {several}")).text();
        assert_eq!(folder.read("several.manifest.json"), folder.read("one.manifest.json"));
    }
}

/// The digest of a list whose first worker gets a signal while the unread pipe holds the list back.
fn list_with_a_loss(arguments: &str, signal: &str) -> String {
    let (workers, several) = cluster::<2>();
    let folder = Folder::new();
    let mut command = folder.start(&format!("{arguments} {several}"));
    let mut start = vec![0; 1 << 20];
    command.child().stdout.as_mut().unwrap().read_exact(&mut start).unwrap();
    workers[0].signal(signal);
    let ended = command.wait();
    assert_eq!(ended.status, Some(0), "{}", ended.errors);
    sha256([start, ended.output].concat())
}

#[test]
fn a_list_outlives_a_worker() {
    // With a limit, the list is a single stream, which must itself resume.
    let limited = "klotski cases --format packed --limit 10000000";
    for signal in ["KILL", "TERM"] {
        assert_eq!(list_with_a_loss("klotski cases --format packed", signal), ALL_CASES);
        assert_eq!(list_with_a_loss(limited, signal), sha256(run(limited).bytes()));
    }
}

#[test]
fn the_part_that_is_needed_next_goes_before_later_ones() {
    const BYTES: usize = 64 << 20;
    // Each part is far longer than this, so a later one that has a worker's only job never ends by itself.
    let list = "moves list Qa1 Qc4 Qf5 Qh2 Qe8 Qb6 Qg7 Qd3 --format packed";
    let expected = run(&format!("{list} --limit {}", BYTES / 8)).bytes();
    for victim in 0..2 {
        let settings = [("server.threads", "1"), ("limits.jobs", "1"), ("limits.stall", "1h")];
        let workers = [(); 2].map(|()| Process::start(&settings));
        let folder = Folder::new();
        let mut command = folder.start(&format!("{list} --server {},{}", workers[0].address, workers[1].address));
        let mut output = command.child().stdout.take().unwrap();
        let mut bytes = vec![0; BYTES];
        output.read_exact(&mut bytes[..1 << 20]).unwrap();
        workers[victim].signal("KILL");
        output.read_exact(&mut bytes[1 << 20..]).unwrap();
        assert!(bytes == expected);
    }
}

#[test]
fn a_count_outlives_a_worker_and_says_so_in_one_line() {
    for signal in ["KILL", "TERM"] {
        let (workers, several) = cluster::<2>();
        let folder = Folder::new();
        let mut command = folder.start(&format!("moves count Qa1 Qc4 Qf5 Qh2 Qe8 Qb6 Qg7 Qd3 Be1 {several}"));
        // It has ended one of its many parts, and is at the next.
        wait_for_call(&workers[1], "TrackCombinationCount");
        // Held still, it cannot end before the worker does.
        command.signal("STOP");
        assert!(command.child().try_wait().unwrap().is_none());
        workers[1].signal(signal);
        command.signal("CONT");
        let ended = command.wait();
        assert_eq!(ended.text_with(0), "159420278215\n");
        let line = format!("puzzled: lost the worker at {}: ", workers[1].address);
        assert!(ended.errors.starts_with(&line) && ended.errors.lines().count() == 1, "{}", ended.errors);
    }
}

#[test]
fn a_batch_outlives_a_worker() {
    let (workers, several) = cluster::<2>();
    let folder = Folder::new();
    let mut command = folder.start(&format!("batch --input - {several}"));
    let mut ask = command.converse();
    for turn in 0..6 {
        assert!(ask(r#"{"countSolutions": {"n": 8}}"#).contains(r#""count":"92""#));
        if turn == 2 {
            workers[0].signal("KILL");
        }
    }
}

#[test]
fn a_worker_that_is_down_is_passed_over() {
    let (_socket, dead) = dead_address();
    let worker = Process::start(&[]);
    assert_eq!(run(&format!("queens count 10 --server {dead} --server {}", worker.address)).text_with(0), "724\n");
    assert_eq!(
        run(&format!("queens list 4 --server localhost:{}", worker.address.port())).text_with(0),
        "1 3 0 2\n2 0 3 1\n"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stream_that_a_proxy_ends_early_is_tried_again() {
    let worker = Process::start(&[]);
    let folder = Folder::new();
    // Before any message, and within one.
    for sent in [&[][..], &[0, 0, 0, 0, 9, 1]] {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let arguments = format!("queens count 8 --server {},{}", listener.local_addr().unwrap(), worker.address);
        let command = folder.start(&arguments);
        let mut connection = h2::server::handshake(listener.accept().await.unwrap().0).await.unwrap();
        let proxy = tokio::spawn(async move {
            while let Some(Ok((_, mut respond))) = connection.accept().await {
                let headers = http::Response::builder().header("content-type", "application/grpc").body(()).unwrap();
                respond.send_response(headers, false).unwrap().send_data(sent.into(), true).unwrap();
            }
        });
        assert_eq!(tokio::task::block_in_place(|| command.wait()).text_with(0), "92\n");
        proxy.abort();
    }
}

#[test]
fn a_part_is_tried_again_for_as_long_as_another_makes_progress() {
    let (_socket, dead) = dead_address();
    let folder = Folder::new();
    // The one part that is admitted never ends, and the other is always refused.
    let worker = Process::start(&[("limits.jobs", "1"), ("server.threads", "1")]);
    let mut command = folder.start(&format!("queens count 27 --retry-for 5s --server {},{dead}", worker.address));
    wait_for_call(&worker, "RESOURCE_EXHAUSTED");
    thread::sleep(Duration::from_secs(7));
    assert!(command.child().try_wait().unwrap().is_none(), "{}", command.wait().errors);
}

#[test]
fn a_full_worker_is_waited_for_with_one_warning() {
    let worker = Process::start(&[("limits.jobs", "1"), ("server.threads", "1")]);
    let folder = Folder::new();
    let hog = folder.start(&format!("queens count 27 --output hog --server {}", worker.address));
    wait_for(|| folder.path("hog.checkpoint.json").exists().then_some(()));
    let mut waiting = folder.start(&format!("queens count 8 --server {}", worker.address));
    let mut warnings = BufReader::new(waiting.child().stderr.take().unwrap()).lines();
    assert!(
        warnings.next().unwrap().unwrap().ends_with("(ResourceExhausted); trying again for up to 60s (--retry-for)")
    );
    drop(hog);
    assert_eq!(waiting.wait().text(), "92\n");
    assert!(warnings.next().is_none());
}

#[test]
fn losing_every_worker_is_status_3_and_leaves_no_file() {
    let (_socket, dead) = dead_address();
    let folder = Folder::new();
    folder
        .run(&format!("queens count 8 --server {dead} --retry-for 100ms"))
        .fails(3, &format!("{dead}: Connection refused"));

    let ([worker], one) = cluster();
    let command = folder.start(&format!("queens list 24 --shard 0/2 --output out --retry-for 0s {one}"));
    wait_for(|| folder.names().pop().filter(|name| folder.path(name).metadata().unwrap().len() > 0));
    worker.signal("KILL");
    command.wait().fails(3, &worker.address.to_string());
    assert_eq!(folder.names(), [""; 0]);
}

#[test]
fn a_malformed_address_is_refused() {
    for address in ["127.0.0.1:99999", "127.0.0.1:1/path", "ftp://127.0.0.1:1", ":1"] {
        run(&format!("queens count 8 --server={address}")).is_refused("is not HOST:PORT");
    }
}
