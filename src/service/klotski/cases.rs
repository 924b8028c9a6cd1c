//! `ListCases` and `CountCases`.

use std::ops::Range;

use super::{columns, pack, pack_codes, tables, write_over};
use crate::{
    api::{self, Encoding, count_cases_request, list_cases_request},
    digits::hex_digits,
    engine::MIB,
    klotski::{CaseList, Cases, Difficulty, Scope, Selection, TypeId, UNSOLVABLE, with_slashes},
    service::{Context, Encoded, Error, Source, Streaming, Unary, count, error::InField, list, metric},
    work::{Cursor, Divisible, Slice},
};

/// The list of one type keeps where its cases lie among all.
const TYPE_INDEX_BYTES: usize = MIB / 2;

fn selection(
    scope: Option<&list_cases_request::Scope>,
    difficulty: Option<api::Difficulty>,
    metric_number: i32,
) -> Result<Selection, Error> {
    let scope = match scope {
        None => Scope::All,
        Some(list_cases_request::Scope::TypeId(id)) => Scope::Type(TypeId::new(*id).in_field("type_id")?),
        Some(list_cases_request::Scope::Group(id)) => Scope::Group(id.trim().parse().in_field("group")?),
    };
    let api::Difficulty { solvable, min_length, max_length } = difficulty.unwrap_or_default();
    let difficulty = Difficulty::new(solvable, min_length, max_length).in_field("difficulty")?;
    Ok(Selection { scope, difficulty, metric: metric(metric_number, "metric")?, ..Selection::default() })
}

async fn job(context: &Context, selection: Selection) -> Result<CaseList, Error> {
    let keys: Vec<_> = selection.tables().collect();
    tables(context, keys).await?.list(selection).in_field("group")
}

impl Streaming for api::ListCasesRequest {
    type Response = api::ListCasesResponse;

    fn memory(&self) -> usize {
        if let Some(list_cases_request::Scope::TypeId(_)) = self.scope { TYPE_INDEX_BYTES } else { 0 }
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let Self { scope, difficulty, metric, with_info, with_length, with_grid, options } = self;
        let selection = Selection { with_info, with_length, ..selection(scope.as_ref(), difficulty, metric)? };
        let mut options = list::Options::new(options, "list cases", selection.identity())?;
        let job = job(context, selection).await?;
        let [infos, lengths, grids] = [with_info, with_length, with_grid].map(usize::from);
        match options.encoding {
            Encoding::Packed => {
                let record_bytes = 8 + 8 * infos + lengths + 20 * grids;
                options.list(context, job, record_bytes, move |cases| packed(cases, with_grid)).await
            }
            Encoding::Arrow => {
                let encode = options.arrow(move |cases| columns::of_cases(cases, with_info, with_length, with_grid));
                options.list(context, job, 9 + 20 * infos + lengths + 51 * grids, encode).await
            }
            _ => {
                let record_bytes = 13 + 17 * infos + 3 * lengths + 26 * grids;
                options.list(context, job, record_bytes, move |cases| readable(&cases, with_grid, record_bytes)).await
            }
        }
    }
}

fn packed(cases: Cases, with_grid: bool) -> Encoded<api::ListCasesResponse> {
    Encoded::unencoded(api::ListCasesResponse {
        packed_codes: pack_codes(&cases.codes),
        packed_infos: pack(&cases.infos, |info| info.to_le_bytes()),
        packed_lengths: cases.lengths.into(),
        packed_grids: pack(if with_grid { &cases.codes } else { &[] }, |code| code.cells()),
        ..Default::default()
    })
}

fn readable(cases: &Cases, with_grid: bool, record_bytes: usize) -> Encoded<api::ListCasesResponse> {
    let Cases { codes, infos, lengths } = cases;
    let mut text = [0; 32];
    Encoded::records(codes.iter().enumerate(), record_bytes, |record: &mut api::ListedCase, (index, code)| {
        write_over(&mut record.common_code, &hex_digits(code.value()));
        if let Some(info) = infos.get(index) {
            let len = info.write(&mut text);
            write_over(&mut record.info, &text[..len]);
        }
        record.length = lengths.get(index).filter(|&&length| length != UNSOLVABLE).map(|&length| length.into());
        if with_grid {
            write_over(&mut record.grid, &with_slashes(&code.cells()));
        }
    })
}

/// Counts what a filter keeps, a bounded piece of the list at a time.
struct Kept(CaseList);

impl Kept {
    const PIECE_CASES: usize = 1 << 16;
}

impl Divisible for Kept {
    type Output = u64;

    fn end(&self) -> Cursor {
        self.0.end()
    }

    fn scratch_bytes(&self) -> usize {
        2 * Self::PIECE_CASES * size_of::<u64>()
    }

    async fn run(&self, span: Range<Cursor>, _: u64) -> Slice<u64> {
        let slice = self.0.run(span, Self::PIECE_CASES as u64).await;
        Slice { output: slice.records, records: 0, steps: slice.steps, next: slice.next }
    }
}

impl Unary for api::CountCasesRequest {
    type Response = api::CountCasesResponse;

    fn memory(&self) -> usize {
        if let Some(count_cases_request::Scope::TypeId(_)) = self.scope { TYPE_INDEX_BYTES } else { 0 }
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        let scope = self.scope.map(|scope| match scope {
            count_cases_request::Scope::TypeId(id) => list_cases_request::Scope::TypeId(id),
            count_cases_request::Scope::Group(id) => list_cases_request::Scope::Group(id),
        });
        let selection = selection(scope.as_ref(), self.difficulty, self.metric)?;
        let is_filtered = selection.difficulty.is_some();
        let job = job(context, selection).await?;
        let count = if is_filtered { Box::pin(count::sum(context, Kept(job), 0)).await? } else { job.end() as u64 };
        Ok(api::CountCasesResponse { count })
    }
}
