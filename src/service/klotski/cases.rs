//! `ListCases` and `CountCases`.

use std::sync::LazyLock;

use prost::Message;

use super::{metric, pack, pack_codes};
use crate::{
    api::{self, count_cases_request, list_cases_request, wire::Wire},
    digits::hex_digits,
    klotski::{CaseList, Cases, Difficulty, Scope, Selection, TypeId, UNSOLVABLE},
    service::{
        Context, Encoded, Fault, Question, Source, count,
        fault::InField,
        list,
        records::{field, record},
    },
    snippet::{Snippet, word_all},
    work::{Cursor, Divisible, Slice},
};

fn selection(
    scope: Option<&list_cases_request::Scope>,
    difficulty: Option<api::Difficulty>,
    metric_number: i32,
) -> Result<Selection, Fault> {
    let scope = match scope {
        None => Scope::All,
        Some(list_cases_request::Scope::TypeId(id)) => Scope::Type(TypeId::new(*id).in_field("type_id")?),
        Some(list_cases_request::Scope::Group(id)) => Scope::Group(id.trim().parse().in_field("group")?),
    };
    let api::Difficulty { solvable, min_length, max_length } = difficulty.unwrap_or_default();
    let difficulty = Difficulty::new(solvable, min_length, max_length).in_field("difficulty")?;
    Ok(Selection { scope, difficulty, metric: metric(metric_number)?, ..Selection::default() })
}

async fn job(context: &Context, selection: Selection) -> Result<CaseList, Fault> {
    context.need_all(selection.tables().collect::<Vec<_>>()).await?;
    context.tables.list(selection).in_field("group")
}

pub(super) async fn list(
    request: api::ListCasesRequest,
    context: Context,
) -> Result<impl Source<Response = api::ListCasesResponse>, Fault> {
    let api::ListCasesRequest { scope, difficulty, metric, with_info, with_length, options } = request;
    let selection = Selection { with_info, with_length, ..selection(scope.as_ref(), difficulty, metric)? };
    let options = list::Options::new(options, "list cases", selection.identity())?;
    let (word, record_bytes): (fn(_) -> _, _) = match options.packed {
        true => (packed, 8 + 8 * usize::from(with_info) + usize::from(with_length)),
        false => (readable, readable_bytes(with_info, with_length)),
    };
    options.list(list::Worded(job(&context, selection).await?, word), record_bytes)
}

fn packed(cases: Cases) -> Encoded<api::ListCasesResponse> {
    Encoded::as_it_is(api::ListCasesResponse {
        packed_codes: pack_codes(&cases.codes),
        packed_infos: pack(&cases.infos, |info| info.to_le_bytes()),
        packed_lengths: cases.lengths.into(),
        ..Default::default()
    })
}

fn readable_bytes(with_info: bool, with_length: bool) -> usize {
    13 + 17 * usize::from(with_info) + 3 * usize::from(with_length)
}

/// Each as a [`api::ListedCase`].
fn readable(Cases { codes, infos, lengths }: Cases) -> Encoded<api::ListCasesResponse> {
    static LENGTHS: LazyLock<[Snippet; 256]> = LazyLock::new(|| {
        let alone = |length: u8| api::ListedCase {
            length: (length != UNSOLVABLE).then_some(length.into()),
            ..Default::default()
        };
        std::array::from_fn(|length| Snippet::new(alone(length as u8).encode_to_vec()))
    });
    let bytes = codes.len() * readable_bytes(!infos.is_empty(), !lengths.is_empty());
    Encoded::from_wire(Wire(word_all(codes.iter().enumerate(), bytes, |(index, code), pen| {
        record(pen, |pen| {
            field(pen, 1, |pen| pen.put_bytes(&hex_digits(code.value())));
            if let Some(info) = infos.get(index) {
                field(pen, 2, |pen| pen.put_with(|bytes| info.write(bytes)));
            }
            if let Some(&length) = lengths.get(index) {
                pen.put(&LENGTHS[usize::from(length)]);
            }
        });
    })))
}

/// Counts what a filter keeps, a bounded piece of the list at a time.
struct Kept(CaseList);

impl Divisible for Kept {
    type Output = u64;

    fn end(&self) -> Cursor {
        self.0.end()
    }

    async fn run(&self, span: std::ops::Range<Cursor>, _: u64) -> Slice<u64> {
        let slice = self.0.run(span, 1 << 16).await;
        Slice { output: slice.records, records: 0, steps: slice.steps, next: slice.next }
    }
}

impl Question for api::CountCasesRequest {
    type Answer = api::CountCasesResponse;

    async fn answer(&self, context: &Context) -> Result<Self::Answer, Fault> {
        let scope = self.scope.clone().map(|scope| match scope {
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
