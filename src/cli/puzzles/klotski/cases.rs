//! `puzzled klotski cases`.

use clap::Args;

use super::{Metric, draw_packed};
use crate::{
    api::{self, count_cases_request, list_cases_request},
    cli::{
        Session,
        count::Count,
        error::Result,
        list::ListOptions,
        print::{ColumnType, PackedColumn, PackedList, Record},
    },
    klotski::{CaseInfo, UNSOLVABLE},
};

/// List cases, in ascending order of their common codes
#[derive(Args)]
#[command(after_help = "\
Examples:
  puzzled klotski cases --group 169-0u --with-info --limit 5
  puzzled klotski cases --type 169 --min-length 80 --with-length
  puzzled klotski cases --type 169 --format packed --output 169.bin")]
pub struct Cases {
    /// Only this type (mix of blocks), 0 to 202
    #[arg(long = "type", value_name = "ID", conflicts_with = "group")]
    type_id: Option<u32>,
    /// Only this group (cases that reach each other by sliding), like 169-0u
    #[arg(long, value_name = "ID")]
    group: Option<String>,
    /// Only solvable cases
    #[arg(long, conflicts_with = "unsolvable")]
    solvable: bool,
    /// Only unsolvable cases
    #[arg(long)]
    unsolvable: bool,
    /// Only cases whose shortest solution is at least this long
    #[arg(long, value_name = "N")]
    min_length: Option<u32>,
    /// Only cases whose shortest solution is at most this long
    #[arg(long, value_name = "N")]
    max_length: Option<u32>,
    /// The unit of a solution's length
    #[arg(long, value_enum, default_value = "moves")]
    metric: Metric,
    /// Add each case's group and its index there, like 169-0u-7472
    #[arg(long)]
    with_info: bool,
    /// Add the length of each case's shortest solution
    #[arg(long)]
    with_length: bool,
    /// Print only how many there are
    #[arg(long, conflicts_with_all = ["with_info", "with_length", "shard", "limit"])]
    count: bool,
    #[command(flatten)]
    options: ListOptions,
}

impl Cases {
    pub async fn run(self, session: &Session) -> Result {
        let Self { type_id, group, min_length, max_length, with_info, with_length, .. } = self;
        let solvable = (self.solvable || self.unsolvable).then_some(self.solvable);
        let difficulty = Some(api::Difficulty { solvable, min_length, max_length });
        let metric = self.metric as i32;
        if self.count {
            let printer = session.printer(Count::FORMATS)?;
            let scope =
                type_id.map(count_cases_request::Scope::TypeId).or(group.map(count_cases_request::Scope::Group));
            let answer = session.client().await?.call(api::CountCasesRequest { scope, difficulty, metric }).await?;
            return printer.print_last(Count { count: answer.count });
        }
        let scope = type_id.map(list_cases_request::Scope::TypeId).or(group.map(list_cases_request::Scope::Group));
        let request = api::ListCasesRequest { scope, difficulty, metric, with_info, with_length, options: None };
        self.options.run(session, request, cases(with_info, with_length.then_some(self.metric))).await
    }
}

fn cases(with_info: bool, length_in: Option<Metric>) -> PackedList<api::ListCasesResponse> {
    let mut columns: Vec<PackedColumn<api::ListCasesResponse>> =
        vec![PackedColumn { name: "common_code", kind: ColumnType::Code, values: |page| &page.packed_codes }];
    if with_info {
        let kind = ColumnType::Id(|info, text| Some(CaseInfo::from_le_bytes(info).ok()?.write(text)));
        columns.push(PackedColumn { name: "info", kind, values: |page| &page.packed_infos });
    }
    if let Some(metric) = length_in {
        let kind = ColumnType::OptionalU8 { csv_name: metric.name(), null: UNSOLVABLE, null_text: "unsolvable" };
        columns.push(PackedColumn { name: "length", kind, values: |page| &page.packed_lengths });
    }
    PackedList { columns, draw: Box::new(draw_packed) }
}
