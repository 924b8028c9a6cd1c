//! The Klotski features.

use std::{hint::black_box, sync::LazyLock};

use puzzled::{
    Divisible,
    api::{self, Notation, count_cases_request, list_cases_request, solve_request::Target},
    klotski::{
        CaseInfo, CommonCode, Difficulty, Exploration, Extent, Goal, Group, Metric, Scope, Selection, Tables, TypeId,
    },
};

use crate::{
    common::{
        client::LIST_CASES,
        inputs::{api_case, random_cases},
        questions::Question,
    },
    feature::{ALL_FORMATS, BOTH_ENCODINGS, Call, Feature, READABLE, TEXT_FORMATS, list_job, made},
    line::Line,
};

/// Empty in a new process, and otherwise as warm as the worker's.
static TABLES: LazyLock<Tables> = LazyLock::new(Tables::default);

fn metric(line: Line) -> (Metric, i32) {
    match line.get::<String>("--metric").as_deref() {
        Some("slides") => (Metric::Slides, api::Metric::Slides.into()),
        Some("steps") => (Metric::Steps, api::Metric::Steps.into()),
        _ => (Metric::Moves, api::Metric::Moves.into()),
    }
}

pub fn cases(line: Line) -> Feature {
    let (type_id, group) = (line.get::<u32>("--type"), line.get::<String>("--group"));
    let (solvable, min_length) = (line.has("--unsolvable").then_some(false), line.get("--min-length"));
    let (with_info, with_length, (ours, metric)) = (line.has("--with-info"), line.has("--with-length"), metric(line));
    let scope = match (type_id, &group) {
        (Some(id), _) => Scope::Type(TypeId::new(id).unwrap()),
        (_, Some(id)) => Scope::Group(id.parse().unwrap()),
        _ => Scope::All,
    };
    let difficulty = Difficulty::new(solvable, min_length, None).unwrap();
    let is_filtered = difficulty.is_some();
    let selection = Selection { scope, difficulty, metric: ours, with_info, with_length };
    let job = move || TABLES.list(selection.clone()).unwrap();

    let difficulty = Some(api::Difficulty { solvable, min_length, max_length: None });
    if line.has("--count") {
        let scope = type_id.map(count_cases_request::Scope::TypeId).or(group.map(count_cases_request::Scope::Group));
        let call = Call::question(Question::CountCases(api::CountCasesRequest { scope, difficulty, metric }));
        return match is_filtered {
            true => Feature::new(call, ALL_FORMATS, list_job(line, job)),
            false => Feature::new(call, ALL_FORMATS, move || job().end() as u64),
        };
    }
    let scope = type_id.map(list_cases_request::Scope::TypeId).or(group.map(list_cases_request::Scope::Group));
    let request = api::ListCasesRequest { scope, difficulty, metric, with_info, with_length, options: None };
    let request = move |options| api::ListCasesRequest { options: Some(options), ..request.clone() };
    let call = Call::list::<api::ListCasesResponse, _>(LIST_CASES, BOTH_ENCODINGS, request);
    Feature::new(call, ALL_FORMATS, list_job(line, job))
}

/// A group's record is mostly text.
fn names(group: &Group) -> (String, String, [String; 3]) {
    (group.id.to_string(), group.seed.to_string(), group.mirrors.map(|id| id.to_string()))
}

fn all_groups() -> u64 {
    made(TypeId::all().flat_map(|type_id| TABLES.groups_of_type(type_id)).map(names))
}

pub fn types() -> Feature {
    Feature::new(Call::question(Question::ListTypes(api::ListTypesRequest {})), TEXT_FORMATS, || {
        TypeId::all().map(|type_id| made(TABLES.groups_of_type(type_id).iter())).sum()
    })
}

pub fn groups(line: Line) -> Feature {
    if let Some(id) = line.operands().next() {
        let call = Call::question(Question::DescribeGroup(api::DescribeGroupRequest { group: id.into() }));
        return Feature::new(call, TEXT_FORMATS, || TABLES.group(id.parse().unwrap()).unwrap().size.into());
    }
    let (type_id, pattern_id) = (line.get("--type"), line.get("--pattern"));
    let request = move |_| api::ListGroupsRequest { type_id, pattern_id, limit: None };
    let call = Call::list::<api::ListGroupsResponse, _>("KlotskiService/ListGroups", READABLE, request);
    Feature::new(call, TEXT_FORMATS, move || match (type_id.map(|id| TypeId::new(id).unwrap()), pattern_id) {
        (Some(type_id), Some(pattern)) => made(TABLES.groups_of_pattern(type_id, pattern).unwrap().iter().map(names)),
        (Some(type_id), None) => made(TABLES.groups_of_type(type_id).iter().map(names)),
        (None, _) => all_groups(),
    })
}

pub fn describe(line: Line) -> Feature {
    let random: Vec<_> = random_cases(line.get("random").unwrap_or(0)).iter().map(CommonCode::to_string).collect();
    let input = (!random.is_empty()).then(|| random.join("\n"));
    let cases: Vec<_> = line.operands().map(String::from).chain(random).collect();
    let question = Question::DescribeCases(api::DescribeCasesRequest { cases: cases.iter().map(api_case).collect() });
    let describe = |text: &String| {
        let code: CommonCode = text.parse().unwrap();
        (TABLES.info(code), code.grid(), code.short(), code.raw(), code.mirrors())
    };
    Feature { input, ..Feature::new(Call::question(question), TEXT_FORMATS, move || made(cases.iter().map(describe))) }
}

/// Only the API has this feature.
pub fn convert(line: Line) -> Feature {
    let notation = |name| Notation::from_str_name(&format!("NOTATION_{}", line.need::<String>(name))).unwrap();
    let (source, target) = (notation("from"), notation("to"));
    let packed = pack(&Tables::default(), &random_cases(line.need("random")), source);
    let request =
        api::ConvertCasesRequest { source: source.into(), target: target.into(), packed_cases: packed.clone().into() };
    let convert = move |some: &[u8]| black_box(pack(&TABLES, &unpack(some, source), target)).len() as u64;
    Feature::new(Call::question(Question::ConvertCases(request)), &[], move || {
        packed.chunks(1 << 14).map(convert).sum()
    })
}

fn pack(tables: &Tables, codes: &[CommonCode], notation: Notation) -> Vec<u8> {
    match notation {
        Notation::ShortCode => codes.iter().flat_map(|code| code.rank().to_le_bytes()).collect(),
        Notation::RawCode => codes.iter().flat_map(|code| code.raw().to_le_bytes()).collect(),
        Notation::Info => tables.infos(codes).into_iter().flat_map(CaseInfo::to_le_bytes).collect(),
        _ => codes.iter().flat_map(|code| code.value().to_le_bytes()).collect(),
    }
}

fn unpack(bytes: &[u8], notation: Notation) -> Vec<CommonCode> {
    let (narrow, wide) = (bytes.as_chunks::<4>().0.iter().copied(), bytes.as_chunks::<8>().0.iter().copied());
    match notation {
        Notation::ShortCode => narrow.map(|rank| CommonCode::from_rank(u32::from_le_bytes(rank)).unwrap()).collect(),
        Notation::RawCode => wide.map(|raw| CommonCode::from_raw(u64::from_le_bytes(raw)).unwrap()).collect(),
        Notation::Info => {
            TABLES.codes(&wide.map(|info| CaseInfo::from_le_bytes(info).unwrap()).collect::<Vec<_>>()).unwrap()
        }
        _ => wide.map(|code| CommonCode::new(u64::from_le_bytes(code)).unwrap()).collect(),
    }
}

pub fn solve(line: Line) -> Feature {
    let (start, (ours, metric)) = (line.operands().next().unwrap(), metric(line));
    let (goal, target) = match (line.get("--goal-cell"), line.get("--goal")) {
        (Some(cell), _) => (Goal::cell(cell).unwrap(), Some(Target::GoalCell(cell))),
        (_, Some(code)) => (Goal::case(code), Some(Target::GoalCase(api_case(code)))),
        _ => (Goal::STANDARD, None),
    };
    let with_nearest_goals = line.has("--nearest-goals");
    let request = api::SolveRequest { start: Some(api_case(start)), metric, target, with_nearest_goals };
    Feature::new(Call::question(Question::Solve(request)), ALL_FORMATS, move || {
        let solution = TABLES.solve(start.parse().unwrap(), ours, goal, with_nearest_goals);
        solution.map_or(0, |solution| made(solution.moves().zip(solution.cases())))
    })
}

pub fn explore(line: Line) -> Feature {
    let (start, (ours, metric)) = (line.operands().next().unwrap(), metric(line));
    let (max_depth, furthest_only, with_edges) = (line.get("--depth"), line.has("--furthest"), line.has("--edges"));
    let request = move |api::ListOptions { limit, encoding, .. }| api::ExploreRequest {
        start: Some(api_case(start)),
        metric,
        max_depth,
        furthest_only,
        with_edges,
        limit,
        encoding,
    };
    let call = Call::list::<api::ExploreResponse, _>("KlotskiService/Explore", BOTH_ENCODINGS, request);
    let extent = Extent { max_depth, enough_cases: line.get("--limit"), furthest_only, with_edges };
    let formats = if with_edges { TEXT_FORMATS } else { ALL_FORMATS };
    Feature::new(call, formats, list_job(line, move || Exploration::new(start.parse().unwrap(), ours, extent)))
}
