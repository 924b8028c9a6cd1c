//! The features that give a list. Every run must give as many records as the library. Once, untimed, the records
//! themselves are compared too, except in the command's text formats, Arrow and Parquet, where rows are counted.

use std::{cell::OnceCell, hint::black_box, ops::ControlFlow, rc::Rc};

use arrow_buffer::Buffer;
use arrow_ipc::reader::StreamDecoder;
use bytes::Bytes;
use parquet::file::metadata::ParquetMetaDataReader;
use prost::Message;
use puzzled::{
    Job,
    api::{self, BulkPage, Encoding, list_cases_request},
    blokus,
    klotski::{CommonCode, Exploration, Extent, Metric, Scope, Selection, TypeId},
    moves, queens, sliding,
};
use sha2::{Digest, Sha256};

use crate::{
    Build, LIBRARY, Row, Run,
    answers::{TABLES, sliding_puzzle},
    common::{
        client::{LIST_CASES, LIST_COMBINATIONS, LIST_SOLUTIONS, decode, encode},
        inputs::{CLASSIC, ChessBoard, EULER, EULER_EXAMPLE, api_case, blokus_game, blokus_rows, exploration, pieces},
    },
};

/// About what a worker puts in a message.
const PIECE: u64 = 1 << 15;

/// The records that one run has given.
struct Received {
    records: u64,
    /// Of their packed form, if they are being compared.
    digest: Option<Sha256>,
}

impl Received {
    fn add<B: AsRef<[u8]>>(&mut self, records: usize, packed: impl FnOnce() -> B) {
        self.records += records as u64;
        if let Some(digest) = &mut self.digest {
            digest.update(packed());
        }
    }

    fn add_packed(&mut self, bytes: &[u8], record_len: usize) {
        self.add(black_box(bytes).len() / record_len, || bytes);
    }
}

/// Gives a list's records through one interface.
type Source = Rc<dyn Fn(&Build, &mut Received)>;

struct Feature {
    name: String,
    /// The library is first.
    sources: Vec<(&'static str, Source)>,
}

pub fn rows() -> Vec<Row> {
    let features = [
        moves_list("Qg4 Bd6"),
        moves_list("Qb2 Qc4 Qe3 Qg5 Rb6"),
        moves_list("Qb2 Qc4 Qe3 Qg5 Qb6 Qd7").binary_only(),
        queens_list(8),
        queens_list(14),
        queens_list(15).binary_only(),
        klotski_cases(Some(196)),
        klotski_cases(Some(58)),
        klotski_cases(None).binary_only(),
        klotski_sample(10),
        klotski_sample(1_000_000),
        klotski_groups(196),
        klotski_groups(164),
        klotski_explore(CLASSIC, 3),
        klotski_explore("4FEA13400", 999),
        sliding_explore(EULER_EXAMPLE),
        sliding_explore(EULER),
        blokus_placements(14, 0),
        blokus_placements(20, 6),
        blokus_games(10),
        blokus_games(20_000),
        safe_squares_marked(8, 6),
        safe_squares_marked(1000, 30_000),
    ];
    features.into_iter().flat_map(Feature::rows).collect()
}

impl Feature {
    fn new(name: String, library: impl Fn(&mut Received) + 'static) -> Self {
        Self { name, sources: Vec::new() }.with(LIBRARY, move |_, received| library(received))
    }

    fn with(mut self, interface: &'static str, source: impl Fn(&Build, &mut Received) + 'static) -> Self {
        self.sources.push((interface, Rc::new(source)));
        self
    }

    /// A call in each of `encodings`, whose responses `read` takes in.
    fn with_calls<Q: Message, R: Message + Default>(
        self,
        method: &'static str,
        encodings: &[Encoding],
        request: impl Fn(i32) -> Q,
        read: impl Fn(R, &mut Received) + Copy + 'static,
    ) -> Self {
        encodings.iter().fold(self, |feature, &encoding| {
            let request = encode(&request(encoding.into()));
            let interface = if encoding == Encoding::Packed { "gRPC, packed" } else { "gRPC, readable" };
            feature.with(interface, move |build, received| {
                build.client.call(method, [request.clone()], |response| read(decode(response), received));
            })
        })
    }

    /// The command in each of `formats`, which have a line for each record after so many lines of header.
    fn with_text(self, arguments: &str, input: &str, formats: &[(&'static str, u64)]) -> Self {
        formats.iter().fold(self, |feature, &(interface, header)| {
            let arguments = format!("{arguments} --format {}", interface.trim_start_matches("command, "));
            let input = input.to_owned();
            feature.with(interface, move |build, received| {
                let mut lines = 0;
                build.command(&arguments, &input, |text| lines += memchr::memchr_iter(b'\n', text).count() as u64);
                *received = Received { records: lines - header, digest: None };
            })
        })
    }

    /// The command that the feature is named after, in every format for lists.
    fn with_all_formats(self, record_len: usize) -> Self {
        let arguments = self.name.clone();
        self.with_text(&arguments, "", &TEXT_FORMATS).with("command, packed", move |build, received| {
            build.command(&format!("{arguments} --format packed"), "", |bytes| received.add_packed(bytes, 1));
            received.records /= record_len as u64;
        })
    }

    /// A call in the Arrow encoding, and the command that the feature is named after as Arrow and as Parquet.
    fn with_arrow<R: BulkPage>(self, method: &'static str, request: impl Message) -> Self {
        let arguments = self.name.clone();
        self.with_arrow_of::<R>(method, request, &arguments, "")
    }

    /// The same for any command, with its input.
    fn with_arrow_of<R: BulkPage>(
        self,
        method: &'static str,
        request: impl Message,
        arguments: &str,
        input: &'static str,
    ) -> Self {
        let request = encode(&request);
        let [arrow, parquet] = ["arrow", "parquet"].map(|format| format!("{arguments} --format {format}"));
        self.with("gRPC, Arrow", move |build, received| {
            received.digest = None;
            build.client.call(method, [request.clone()], |response| {
                let api::ArrowBatch { schema, record_batch } = decode::<R>(response).arrow_mut().take().unwrap();
                let mut decoder = StreamDecoder::new();
                received.records += arrow_rows(&mut decoder, schema) + arrow_rows(&mut decoder, record_batch);
            });
        })
        .with("command, Arrow", move |build, received| {
            received.digest = None;
            let mut decoder = StreamDecoder::new();
            build.command(&arrow, input, |bytes| received.records += arrow_rows(&mut decoder, bytes));
        })
        .with("command, Parquet", move |build, received| {
            let mut file = Vec::new();
            build.command(&parquet, input, |bytes| file.extend(bytes));
            let footer = ParquetMetaDataReader::new().parse_and_finish(&Bytes::from(file)).unwrap();
            *received = Received { records: footer.file_metadata().num_rows() as u64, digest: None };
        })
    }

    /// For a list that would take too long as text.
    fn binary_only(mut self) -> Self {
        let is_binary = |interface: &str| ["packed", "Arrow", "Parquet"].iter().any(|form| interface.ends_with(form));
        self.sources.retain(|&(interface, _)| interface == LIBRARY || is_binary(interface));
        self
    }

    fn rows(self) -> Vec<Row> {
        let receive = |source: &Source, build: &Build, thorough: bool| {
            let mut received = Received { records: 0, digest: thorough.then(Sha256::new) };
            source(build, &mut received);
            (received.records, received.digest.map(Sha256::finalize))
        };
        let library = self.sources[0].1.clone();
        let expected = Rc::new(OnceCell::new());
        let row = |(interface, source): (&'static str, Source)| {
            let library = library.clone();
            let expected = expected.clone();
            let name = self.name.clone();
            let run: Run = Box::new(move |build, thorough| {
                let expected = expected.get_or_init(|| receive(&library, build, true));
                let (records, digest) = receive(&source, build, thorough);
                assert_eq!(records, expected.0, "{name}: {interface} and the library differ in length");
                assert!(digest.is_none() || digest == expected.1, "{name}: {interface} and the library differ");
                records
            });
            Row { feature: self.name.clone(), interface, run }
        };
        self.sources.iter().cloned().map(row).collect()
    }
}

const TEXT_FORMATS: [(&str, u64); 3] = [("command, text", 0), ("command, jsonl", 0), ("command, csv", 1)];
const BOTH_ENCODINGS: &[Encoding] = &[Encoding::Packed, Encoding::Readable];

const ARROW: i32 = Encoding::Arrow as i32;

/// The rows of the batches that these next bytes of an Arrow stream complete.
fn arrow_rows(decoder: &mut StreamDecoder, bytes: impl Into<Buffer>) -> u64 {
    let mut bytes = bytes.into();
    std::iter::from_fn(|| decoder.decode(&mut bytes).unwrap()).map(|batch| batch.num_rows() as u64).sum()
}

fn options(encoding: i32) -> Option<api::ListOptions> {
    Some(api::ListOptions { encoding, ..Default::default() })
}

fn pack_codes(codes: impl Iterator<Item = CommonCode>) -> Vec<u8> {
    codes.flat_map(|code| code.value().to_le_bytes()).collect()
}

fn moves_list(position: &str) -> Feature {
    let (ours, pieces) = pieces(8, position.split(' '));
    let len = ours.len();
    let library = move |received: &mut Received| {
        let list = moves::Position::new(8, ours.clone()).unwrap().list();
        list.pieces(PIECE).for_each(|piece| received.add_packed(&piece, len));
    };
    let request =
        |encoding| api::ListCombinationsRequest { pieces: pieces.clone(), side: None, options: options(encoding) };
    let read = move |page: api::ListCombinationsResponse, received: &mut Received| {
        received.add_packed(&page.packed_combinations, len);
        let squares = page.combinations.iter().flat_map(|combination| &combination.destinations);
        received.add(page.combinations.len(), || Vec::from_iter(squares.map(|at| (8 * at.row + at.column) as u8)));
    };
    Feature::new(format!("moves list {position}"), library)
        .with_calls(LIST_COMBINATIONS, BOTH_ENCODINGS, request, read)
        .with_arrow::<api::ListCombinationsResponse>(LIST_COMBINATIONS, request(ARROW))
        .with_all_formats(len)
}

fn queens_list(n: u32) -> Feature {
    let len = n as usize;
    let library = move |received: &mut Received| {
        queens::Board::free(n).unwrap().list().pieces(PIECE).for_each(|piece| received.add_packed(&piece, len));
    };
    let request = |encoding| api::ListSolutionsRequest { n, options: options(encoding), ..Default::default() };
    let read = move |page: api::ListSolutionsResponse, received: &mut Received| {
        received.add_packed(&page.packed_solutions, len);
        let columns = page.solutions.iter().flat_map(|solution| &solution.columns);
        received.add(page.solutions.len(), || Vec::from_iter(columns.map(|&column| column as u8)));
    };
    Feature::new(format!("queens list {n}"), library)
        .with_calls(LIST_SOLUTIONS, BOTH_ENCODINGS, request, read)
        .with_arrow::<api::ListSolutionsResponse>(LIST_SOLUTIONS, request(ARROW))
        .with_all_formats(len)
}

fn klotski_cases(type_id: Option<u32>) -> Feature {
    let scope = type_id.map_or(Scope::All, |id| Scope::Type(TypeId::new(id).unwrap()));
    let library = move |received: &mut Received| {
        for cases in TABLES.list(Selection { scope, ..Selection::default() }).unwrap().pieces(PIECE) {
            received.add(black_box(&cases.codes).len(), || pack_codes(cases.codes.iter().copied()));
        }
    };
    let scope = || type_id.map(list_cases_request::Scope::TypeId);
    let request = |encoding| api::ListCasesRequest { scope: scope(), options: options(encoding), ..Default::default() };
    let option = type_id.map(|id| format!(" --type {id}")).unwrap_or_default();
    Feature::new(format!("klotski cases{option}"), library)
        .with_calls(LIST_CASES, BOTH_ENCODINGS, request, read_cases)
        .with_arrow::<api::ListCasesResponse>(LIST_CASES, request(ARROW))
        .with_all_formats(8)
}

fn read_cases(page: api::ListCasesResponse, received: &mut Received) {
    received.add_packed(&page.packed_codes, 8);
    received.add(page.cases.len(), || pack_codes(page.cases.iter().map(|case| case.common_code.parse().unwrap())));
}

fn klotski_sample(size: u64) -> Feature {
    let library = move |received: &mut Received| {
        let cases = TABLES.sample(Selection::default(), size, 0).unwrap();
        received.add_packed(&pack_codes(cases.map(|case| case.code)), 8);
    };
    let options = |encoding| Some(api::ListOptions { encoding, sample: Some(size), ..Default::default() });
    let request = |encoding| api::ListCasesRequest { options: options(encoding), ..Default::default() };
    Feature::new(format!("klotski cases --sample {size}"), library)
        .with_calls(LIST_CASES, BOTH_ENCODINGS, request, read_cases)
        .with_arrow::<api::ListCasesResponse>(LIST_CASES, request(ARROW))
        .with_all_formats(8)
}

fn klotski_groups(type_id: u32) -> Feature {
    let library = move |received: &mut Received| {
        let groups = TABLES.groups_of_type(TypeId::new(type_id).unwrap());
        let seeds = black_box(pack_codes(groups.iter().map(|group| group.seed)));
        received.add_packed(&seeds, 8);
    };
    let request = |_| api::ListGroupsRequest { type_id: Some(type_id), ..Default::default() };
    let read = |page: api::ListGroupsResponse, received: &mut Received| {
        received.add(page.groups.len(), || pack_codes(page.groups.iter().map(|group| group.seed.parse().unwrap())));
    };
    let arguments = format!("klotski groups --type {type_id}");
    Feature::new(arguments.clone(), library)
        .with_calls("KlotskiService/ListGroups", &[Encoding::Readable], request, read)
        .with_text(&arguments, "", &TEXT_FORMATS)
}

fn klotski_explore(start: &'static str, depth: u32) -> Feature {
    let max_depth = Some(depth);
    let library = move |received: &mut Received| {
        let found = Exploration::new(start.parse().unwrap(), Metric::Moves, Extent { max_depth, ..Extent::default() });
        received.add_packed(&pack_codes(found.cases().map(|(code, _)| code)), 8);
    };
    let request =
        |encoding| api::ExploreRequest { start: Some(api_case(start)), max_depth, encoding, ..Default::default() };
    let read = |page: api::ExploreResponse, received: &mut Received| {
        received.add_packed(&page.packed_codes, 8);
        received.add(page.cases.len(), || pack_codes(page.cases.iter().map(|case| case.common_code.parse().unwrap())));
    };
    let arguments = format!("klotski explore {start} --depth {depth}");
    Feature::new(arguments.clone(), library)
        .with_calls("KlotskiService/Explore", BOTH_ENCODINGS, request, read)
        .with_arrow::<api::ExploreResponse>("KlotskiService/Explore", request(ARROW))
        .with_text(&arguments, "", &TEXT_FORMATS)
}

fn sliding_explore(text: &'static str) -> Feature {
    const METHOD: &str = "SlidingService/ListPositions";
    const ARGUMENTS: &str = "sliding explore --input -";
    let record_len = 2 * sliding_puzzle(text).setup().blocks.len();
    let library = move |received: &mut Received| {
        let visit = |position: sliding::Position| {
            received.add(1, || {
                Vec::from_iter(black_box(position).blocks.iter().flat_map(|at| [at.row as u8, at.column as u8]))
            });
            ControlFlow::Continue(())
        };
        sliding_puzzle(text).explore(Metric::Moves, Default::default(), Default::default(), visit).unwrap();
    };
    let request = |encoding| api::ListPositionsRequest { exploration: exploration(text), limit: None, encoding };
    let read = move |page: api::ListPositionsResponse, received: &mut Received| {
        received.add_packed(&page.packed_positions, record_len);
        let firsts = page.positions.iter().flat_map(|position| &position.blocks);
        received.add(page.positions.len(), || Vec::from_iter(firsts.flat_map(|at| [at.row as u8, at.column as u8])));
    };
    Feature::new(format!("sliding explore, {text}"), library)
        .with_calls(METHOD, BOTH_ENCODINGS, request, read)
        .with_arrow_of::<api::ListPositionsResponse>(METHOD, request(ARROW), ARGUMENTS, text)
        .with_text(ARGUMENTS, text, &TEXT_FORMATS)
}

fn blokus_placements(side: i32, turns: usize) -> Feature {
    let rows = blokus_rows(side, turns);
    let ours = rows.clone();
    let library = move |received: &mut Received| {
        for placement in blokus::Board::new(&ours, &[]).unwrap().placements().unwrap().map(black_box) {
            received.add(1, || Vec::from_iter(placement.cells().flat_map(|at| [at.row as u8, at.column as u8])));
        }
    };
    let request = |_| api::ListPlacementsRequest { rows: rows.clone(), ..Default::default() };
    let read = |page: api::ListPlacementsResponse, received: &mut Received| {
        let cells = page.placements.iter().flat_map(|placement| &placement.cells);
        received.add(page.placements.len(), || Vec::from_iter(cells.flat_map(|at| [at.row as u8, at.column as u8])));
    };
    Feature::new(format!("blokus placements, side {side}, {turns} pieces laid"), library)
        .with_calls("BlokusService/ListPlacements", &[Encoding::Readable], request, read)
        .with_text("blokus placements --input -", &rows.join("\n"), &TEXT_FORMATS)
}

fn blokus_games(count: u64) -> Feature {
    const METHOD: &str = "BlokusService/ListGames";
    const RECORD_LEN: usize = 348;
    let library = move |received: &mut Received| {
        let games = blokus::game::Position::new(blokus::game::Variant::CLASSIC).random_games(0, count);
        games.pieces(256).flatten().for_each(|game| received.add(1, || black_box(&game).scores().to_vec()));
    };
    let request = |encoding| api::ListGamesRequest {
        game: blokus_game(api::blokus_game::Start::Variant(api::BlokusVariant::Classic.into())),
        seed: 0,
        count,
        options: Some(api::ListOptions { encoding, ..Default::default() }),
    };
    // The games are compared by their scores.
    let read = |page: api::ListGamesResponse, received: &mut Received| {
        page.packed_games.chunks(RECORD_LEN).for_each(|game| received.add(1, || &game[8..12]));
        page.games
            .iter()
            .for_each(|game| received.add(1, || Vec::from_iter(game.scores.iter().map(|&score| score as u8))));
    };
    let arguments = format!("blokus games --limit {count}");
    Feature::new(arguments.clone(), library)
        .with_calls(METHOD, BOTH_ENCODINGS, request, read)
        .with_arrow::<api::ListGamesResponse>(METHOD, request(ARROW))
        .with_text(&arguments, "", &TEXT_FORMATS)
}

fn safe_squares_marked(side: u32, pieces: usize) -> Feature {
    let board = ChessBoard::random(side, side, pieces);
    let ours = board.clone();
    let library =
        move |received: &mut Received| ours.check().draw(true).map(black_box).for_each(|row| received.add(1, || row));
    let request = |_| api::MarkBoardRequest { board: board.message(), ..Default::default() };
    let read =
        |page: api::MarkBoardResponse, received: &mut Received| received.add(page.rows.len(), || page.rows.concat());
    Feature::new(format!("safe-squares --marked, side {side}, {pieces} pieces"), library)
        .with_calls("SafeSquaresService/MarkBoard", &[Encoding::Readable], request, read)
        .with_text("safe-squares --marked --input -", &board.drawing(), &TEXT_FORMATS[..1])
}
