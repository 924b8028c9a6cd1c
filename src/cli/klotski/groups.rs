//! `puzzled klotski types` and `groups`.

use std::{io::Write, iter::once};

use clap::Args;

use crate::{
    api,
    cli::{Session, failure::Outcome, last_word, list::each_page, output::Output, session::Format},
    client,
};

/// Describe groups: all of them, one type's, one pattern's or one
#[derive(Args)]
#[command(
    after_help = "Examples:\n  puzzled klotski groups 169-0u\n  puzzled klotski groups --type 169 --pattern 0 --format csv"
)]
pub(in crate::cli) struct Groups {
    /// One group, like 169-0u
    #[arg(conflicts_with_all = ["type_id", "limit"])]
    group: Option<String>,
    /// Only this type, 0 to 202
    #[arg(long = "type", value_name = "ID")]
    type_id: Option<u32>,
    /// Only this pattern of the type
    #[arg(long, value_name = "ID", requires = "type_id")]
    pattern: Option<u32>,
    /// Stop after this many
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
}

const FORMATS: [Format; 3] = [Format::Text, Format::Jsonl, Format::Csv];

/// Rows of named fields. In text, the first field stands alone and the others follow as `name=value`.
struct Table {
    out: Output,
    format: Format,
    names: &'static str,
    /// What comes before each field.
    labels: Vec<String>,
    has_header: bool,
}

impl Table {
    fn open(session: &Session, names: &'static str) -> Outcome<Self> {
        let format = session.format_among(&FORMATS)?;
        let label = |name| if format == Format::Csv { ",".into() } else { format!(" {name}=") };
        let labels = once(String::new()).chain(names.split(',').skip(1).map(label)).collect();
        Ok(Self { format, out: session.open()?, names, labels, has_header: false })
    }

    fn row(&mut self, message: &impl serde::Serialize, fields: &[impl AsRef<str>]) -> Outcome {
        if self.format == Format::Jsonl {
            return Ok(self.out.json_line(message)?);
        }
        self.header()?;
        for (label, field) in self.labels.iter().zip(fields) {
            self.out.write_all(label.as_bytes())?;
            self.out.write_all(field.as_ref().as_bytes())?;
        }
        Ok(self.out.write_all(b"\n")?)
    }

    fn header(&mut self) -> Outcome {
        if self.format == Format::Csv && !std::mem::replace(&mut self.has_header, true) {
            writeln!(self.out, "{}", self.names)?;
        }
        Ok(())
    }

    fn finish(mut self) -> Outcome {
        self.header()?;
        self.out.finish()
    }
}

pub(super) async fn types(session: &Session) -> Outcome {
    let mut table =
        Table::open(session, "type_id,horizontal,vertical,single,cases,groups,patterns,largest_group_size")?;
    for summary in &session.workers().await?.call(api::ListTypesRequest {}).await?.types {
        let api::TypeSummary { type_id, blocks, cases, groups, patterns, largest_group_size } = summary;
        let api::BlockCounts { horizontal, vertical, single } = &blocks.unwrap_or_default();
        let numbers = [type_id, horizontal, vertical, single, cases, groups, patterns, largest_group_size];
        table.row(summary, &numbers.map(u32::to_string))?;
    }
    table.finish()
}

impl Groups {
    pub async fn run(self, session: &Session) -> Outcome {
        let mut table = Table::open(
            session,
            "group,type_id,pattern_id,toward,mirror_type,size,seed,horizontal_mirror,vertical_mirror,half_turn",
        )?;
        let (workers, to_terminal) = (session.workers().await?, table.out.is_terminal());
        let mut write = |group: &api::Group| {
            let api::Group { id, type_id, pattern_id, size, seed, .. } = group;
            let none = api::MirrorImages::default();
            let api::MirrorImages { horizontal, vertical, half_turn } = group.mirrors.as_ref().unwrap_or(&none);
            let (toward, mirror_type) =
                (last_word(group.toward().as_str_name()), last_word(group.mirror_type().as_str_name()).to_lowercase());
            let [type_id, pattern_id, size] = &[type_id, pattern_id, size].map(u32::to_string);
            table.row(
                group,
                &[id, type_id, pattern_id, toward, &mirror_type, size, seed, horizontal, vertical, half_turn],
            )
        };
        if let Some(group) = self.group {
            workers.call(api::DescribeGroupRequest { group }).await?.group.iter().try_for_each(write)?;
        } else {
            let request = api::ListGroupsRequest { type_id: self.type_id, pattern_id: self.pattern, limit: self.limit };
            each_page(client::plain_list(&workers, request), to_terminal, |page| {
                page.groups.iter().try_for_each(&mut write)
            })
            .await?;
        }
        table.finish()
    }
}
