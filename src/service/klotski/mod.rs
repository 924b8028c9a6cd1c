//! `KlotskiService`.

mod cases;
mod describe;
mod groups;
mod solve;

use tonic::Request;

use super::{
    Answer, Answers, Context, Fault, Opened, Worker, fault::InField, servers::klotski_service_server::KlotskiService,
};
use crate::{
    api::{self, case::Notation},
    digits::hex_digits,
    klotski::{BlockCounts, CaseInfo, CommonCode, Metric, TableKey},
};

#[tonic::async_trait]
impl KlotskiService for Worker {
    type ListCasesStream = Answers<api::ListCasesResponse>;
    type ListGroupsStream = Answers<api::ListGroupsResponse>;
    type ExploreStream = Answers<api::ExploreResponse>;

    async fn list_cases(&self, request: Request<api::ListCasesRequest>) -> Opened<Self::ListCasesStream> {
        self.open(request, cases::list).await
    }

    async fn count_cases(&self, request: Request<api::CountCasesRequest>) -> Answer<api::CountCasesResponse> {
        self.ask(request).await
    }

    async fn list_types(&self, request: Request<api::ListTypesRequest>) -> Answer<api::ListTypesResponse> {
        self.ask(request).await
    }

    async fn list_groups(&self, request: Request<api::ListGroupsRequest>) -> Opened<Self::ListGroupsStream> {
        self.open(request, groups::list).await
    }

    async fn describe_group(&self, request: Request<api::DescribeGroupRequest>) -> Answer<api::DescribeGroupResponse> {
        self.ask(request).await
    }

    async fn describe_cases(&self, request: Request<api::DescribeCasesRequest>) -> Answer<api::DescribeCasesResponse> {
        self.ask(request).await
    }

    async fn convert_cases(&self, request: Request<api::ConvertCasesRequest>) -> Answer<api::ConvertCasesResponse> {
        self.ask(request).await
    }

    async fn solve(&self, request: Request<api::SolveRequest>) -> Answer<api::SolveResponse> {
        self.ask(request).await
    }

    async fn explore(&self, request: Request<api::ExploreRequest>) -> Opened<Self::ExploreStream> {
        self.open(request, solve::explore).await
    }
}

/// Reads a case in any notation.
async fn case(context: &Context, case: Option<&api::Case>, field: impl std::fmt::Display) -> Result<CommonCode, Fault> {
    let missing = || Fault::invalid(&field, "give the case as a grid, common_code, short_code, raw_code or info");
    let (code, notation) = match case.and_then(|case| case.notation.as_ref()).ok_or_else(missing)? {
        Notation::Grid(text) => (CommonCode::from_grid(text), "grid"),
        Notation::CommonCode(text) => (text.trim().parse(), "common_code"),
        Notation::ShortCode(text) => (CommonCode::from_short(text.trim()), "short_code"),
        Notation::RawCode(text) => (CommonCode::from_raw_hex(text.trim()), "raw_code"),
        Notation::Info(text) => {
            let info = text.trim().parse::<CaseInfo>();
            if let Ok(info) = info {
                context.need(TableKey::Members(info.group.type_id().family())).await?;
            }
            (info.and_then(|info| context.tables.code(info)), "info")
        }
    };
    code.in_field(format_args!("{field}.{notation}"))
}

fn metric(metric: i32) -> Result<Metric, Fault> {
    Ok(match api::Metric::try_from(metric).in_field("metric")? {
        api::Metric::Unspecified | api::Metric::Moves => Metric::Moves,
        api::Metric::Slides => Metric::Slides,
        api::Metric::Steps => Metric::Steps,
    })
}

fn blocks(BlockCounts { horizontal, vertical, single }: BlockCounts) -> Option<api::BlockCounts> {
    Some(api::BlockCounts { horizontal: horizontal.into(), vertical: vertical.into(), single: single.into() })
}

fn mirrors([horizontal, vertical, half_turn]: [String; 3]) -> Option<api::MirrorImages> {
    Some(api::MirrorImages { horizontal, vertical, half_turn })
}

/// The same as `to_string`, at a fraction of the cost.
fn text(code: CommonCode) -> String {
    String::from_utf8(hex_digits(code.value()).into()).expect("hex digits are ASCII")
}

fn pack<T, const LEN: usize>(values: &[T], bytes: impl Fn(&T) -> [u8; LEN]) -> bytes::Bytes {
    values.iter().map(bytes).collect::<Vec<_>>().into_flattened().into()
}

fn pack_codes(codes: &[CommonCode]) -> bytes::Bytes {
    pack(codes, |code| code.value().to_le_bytes())
}
