//! `puzzled klotski types` and `groups`.

use std::io;

use clap::Args;

use super::without_prefix;
use crate::{
    api::{self, Group, TypeSummary},
    cli::{
        Session,
        error::Result,
        list::each_page,
        print::{Column, Format, Record, Table, write_named},
    },
};

/// Describe groups, each of which is the cases that reach each other by sliding
#[derive(Args)]
#[command(
    after_help = "Examples:\n  puzzled klotski groups 169-0u\n  puzzled klotski groups --type 169 --pattern 0 --format csv"
)]
pub struct Groups {
    /// One group, like 169-0u
    #[arg(conflicts_with_all = ["type_id", "limit"])]
    group: Option<String>,
    /// Only this type (mix of blocks), 0 to 202
    #[arg(long = "type", value_name = "ID")]
    type_id: Option<u32>,
    /// Only this pattern (a group and its mirror images) of the type
    #[arg(long, value_name = "ID", requires = "type_id")]
    pattern: Option<u32>,
    /// Stop after this many
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
}

impl Groups {
    pub async fn run(self, session: &Session) -> Result {
        let mut printer = session.printer(Group::FORMATS)?;
        let client = session.client().await?;
        if let Some(group) = self.group {
            printer.print(client.call(api::DescribeGroupRequest { group }).await?.group)?;
        } else {
            let request = api::ListGroupsRequest { type_id: self.type_id, pattern_id: self.pattern, limit: self.limit };
            each_page(client.stream(request), printer.out.is_terminal(), |page| printer.print(page.groups)).await?;
        }
        printer.finish()
    }
}

pub(super) async fn types(session: &Session) -> Result {
    let mut printer = session.printer(TypeSummary::FORMATS)?;
    printer.print(session.client().await?.call(api::ListTypesRequest {}).await?.types)?;
    printer.finish()
}

impl Record for Group {
    const FORMATS: &[Format] = &[Format::Text, Format::Jsonl, Format::Csv];
    type Row = Self;
    const COLUMNS: &[Column<Self>] = &[
        ("group", |group| group.id.as_str().into()),
        ("type_id", |group| group.type_id.into()),
        ("pattern_id", |group| group.pattern_id.into()),
        ("toward", |group| without_prefix(group.toward().as_str_name()).into()),
        ("mirror_type", |group| without_prefix(group.mirror_type().as_str_name()).to_lowercase().into()),
        ("size", |group| group.size.into()),
        ("seed", |group| group.seed.as_str().into()),
        ("horizontal_mirror", |group| group.mirrors.as_ref().map(|images| &*images.horizontal).into()),
        ("vertical_mirror", |group| group.mirrors.as_ref().map(|images| &*images.vertical).into()),
        ("half_turn", |group| group.mirrors.as_ref().map(|images| &*images.half_turn).into()),
    ];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        write_named(self, text)
    }

    fn write_rows(&self, table: &mut Table<Self>) {
        table.push(self);
    }
}

impl Record for TypeSummary {
    const FORMATS: &[Format] = Group::FORMATS;
    type Row = Self;
    const COLUMNS: &[Column<Self>] = &[
        ("type_id", |summary| summary.type_id.into()),
        ("horizontal", |summary| summary.blocks.unwrap_or_default().horizontal.into()),
        ("vertical", |summary| summary.blocks.unwrap_or_default().vertical.into()),
        ("single", |summary| summary.blocks.unwrap_or_default().single.into()),
        ("cases", |summary| summary.cases.into()),
        ("groups", |summary| summary.groups.into()),
        ("patterns", |summary| summary.patterns.into()),
        ("largest_group_size", |summary| summary.largest_group_size.into()),
    ];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        write_named(self, text)
    }

    fn write_rows(&self, table: &mut Table<Self>) {
        table.push(self);
    }
}
