//! `puzzled klotski cases`.

use clap::Args;

use super::{Metric, draw_packed};
use crate::{
    api::{self, count_cases_request, list_cases_request},
    cli::{
        Session,
        error::Result,
        list::ListOptions,
        print::{ColumnType, Count, PackedColumn, PackedList, Record},
    },
    klotski::{CaseInfo, UNSOLVABLE, with_slashes},
};

/// List cases, in ascending order of their common codes
#[derive(Args)]
#[command(after_help = "\
Examples:
  puzzled klotski cases --group 169-0u --with-info --limit 5
  puzzled klotski cases --type 169 --min-length 80 --with-length
  puzzled klotski cases --min-length 40 --max-length 50 --sample 1 --seed 20270106 --with-grid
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
    /// Add each case's grid, like BAAC/BAAC/DEEF/DGHF/I..J
    #[arg(long)]
    with_grid: bool,
    /// Print only how many there are
    #[arg(long, conflicts_with_all = ["with_info", "with_length", "with_grid", "shard", "limit", "sample"])]
    count: bool,
    #[command(flatten)]
    options: ListOptions,
}

impl Cases {
    pub async fn run(self, session: &Session) -> Result {
        let Self { type_id, group, min_length, max_length, with_info, with_length, with_grid, .. } = self;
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
        let request =
            api::ListCasesRequest { scope, difficulty, metric, with_info, with_length, with_grid, options: None };
        self.options.run(session, request, cases(with_info, with_length.then_some(self.metric), with_grid)).await
    }
}

fn cases(with_info: bool, length_in: Option<Metric>, with_grid: bool) -> PackedList<api::ListCasesResponse> {
    let mut columns: Vec<PackedColumn<api::ListCasesResponse>> =
        vec![PackedColumn { name: "common_code", kind: ColumnType::Code, values: |page| &page.packed_codes }];
    if with_info {
        let kind = ColumnType::Text { width: 8, write: write_info };
        columns.push(PackedColumn { name: "info", kind, values: |page| &page.packed_infos });
    }
    if let Some(metric) = length_in {
        let kind = ColumnType::OptionalU8 { csv_name: metric.name(), null: UNSOLVABLE, null_text: "unsolvable" };
        columns.push(PackedColumn { name: "length", kind, values: |page| &page.packed_lengths });
    }
    if with_grid {
        let kind = ColumnType::Text { width: 20, write: write_grid };
        columns.push(PackedColumn { name: "grid", kind, values: |page| &page.packed_grids });
    }
    PackedList { columns, draw: Box::new(draw_packed) }
}

fn write_info(info: &[u8], text: &mut [u8; 32]) -> Option<usize> {
    Some(CaseInfo::from_le_bytes(*info.first_chunk()?).ok()?.write(text))
}

fn write_grid(cells: &[u8], text: &mut [u8; 32]) -> Option<usize> {
    let grid = with_slashes(cells.first_chunk()?);
    *text.first_chunk_mut()? = grid;
    Some(grid.len())
}
