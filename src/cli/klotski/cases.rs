//! `puzzled klotski cases`.

use std::io::Write;

use clap::Args;

use super::{Metric, garbled, picture, unpack};
use crate::{
    api::{self, count_cases_request, list_cases_request},
    cli::{
        Session, count,
        failure::Outcome,
        list::{ListOptions, Records},
        picture::Picture,
        session::Format,
    },
    digits::hex_digits,
    klotski::{CaseInfo, UNSOLVABLE},
    snippet::{Pen, Snippet, word_each},
};

/// List cases in ascending order
#[derive(Args)]
#[command(after_help = "\
Examples:
  puzzled klotski cases --group 169-0u --with-info --limit 5
  puzzled klotski cases --type 169 --min-length 80 --with-length
  puzzled klotski cases --type 169 --format packed --output 169.bin")]
pub(in crate::cli) struct Cases {
    /// Only this type, 0 to 202
    #[arg(long = "type", value_name = "ID", conflicts_with = "group")]
    type_id: Option<u32>,
    /// Only this group, like 169-0u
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
    /// What lengths count
    #[arg(long, value_enum, default_value = "moves")]
    metric: Metric,
    /// Give each case's info
    #[arg(long)]
    with_info: bool,
    /// Give the length of each case's shortest solution
    #[arg(long)]
    with_length: bool,
    /// Print only how many there are
    #[arg(long, conflicts_with_all = ["with_info", "with_length", "shard", "limit"])]
    count: bool,
    #[command(flatten)]
    options: ListOptions,
}

impl Cases {
    pub async fn run(self, session: &Session) -> Outcome {
        let Self { type_id, group, min_length, max_length, with_info, with_length, .. } = self;
        let solvable = (self.solvable || self.unsolvable).then_some(self.solvable);
        let (difficulty, metric) = (Some(api::Difficulty { solvable, min_length, max_length }), self.metric as i32);
        if self.count {
            let (format, mut out) = (session.format_among(&count::FORMATS)?, session.open()?);
            let scope =
                type_id.map(count_cases_request::Scope::TypeId).or(group.map(count_cases_request::Scope::Group));
            let answer = session.workers().await?.call(api::CountCasesRequest { scope, difficulty, metric }).await?;
            out.write_all(&count::word(format, answer.count, false))?;
            return out.finish();
        }
        let scope = type_id.map(list_cases_request::Scope::TypeId).or(group.map(list_cases_request::Scope::Group));
        let request = api::ListCasesRequest { scope, difficulty, metric, with_info, with_length, options: None };
        self.options
            .run(session, request, Words::new(session.format, with_info, with_length.then_some(self.metric)))
            .await
    }
}

struct Words {
    format: Format,
    with_info: bool,
    length_in: Option<Metric>,
    before_code: Snippet,
    before_info: Snippet,
    /// The rest of a record, for each length.
    endings: Box<[Snippet; 256]>,
}

impl Words {
    fn new(format: Format, with_info: bool, length_in: Option<Metric>) -> Self {
        let (before_code, before_info) = match format {
            Format::Jsonl => ("{\"commonCode\":\"", "\",\"info\":\""),
            Format::Csv => ("", ","),
            _ => ("", " "),
        };
        let ending = |length: usize| match (format, length_in.map(|_| length as u8)) {
            (Format::Jsonl, None | Some(UNSOLVABLE)) => "\"}\n".into(),
            (Format::Jsonl, Some(length)) => format!("\",\"length\":{length}}}\n"),
            (_, None) => "\n".into(),
            (Format::Csv, Some(UNSOLVABLE)) => ",\n".into(),
            (_, Some(UNSOLVABLE)) => " unsolvable\n".into(),
            (_, Some(length)) => format!("{before_info}{length}\n"),
        };
        let endings = Box::new(std::array::from_fn(|length| Snippet::new(ending(length))));
        Self {
            format,
            with_info,
            length_in,
            before_code: Snippet::new(before_code),
            before_info: Snippet::new(before_info),
            endings,
        }
    }
}

impl Records<api::ListCasesResponse> for Words {
    fn columns(&self) -> String {
        let length = self.length_in.map(|metric| format!(",{}", metric.name())).unwrap_or_default();
        format!("common_code{}{length}", if self.with_info { ",info" } else { "" })
    }

    fn word(&self, page: &api::ListCasesResponse, mut take: impl FnMut(&[u8]) -> Outcome) -> Outcome {
        if self.format == Format::Packed && !self.with_info && self.length_in.is_none() {
            return take(&page.packed_codes);
        }
        let (codes, infos) = (page.packed_codes.as_chunks::<8>().0, page.packed_infos.as_chunks::<8>().0);
        let word = |(index, code): (usize, &[u8; 8]), pen: &mut Pen| {
            let (info, length) = (infos.get(index), page.packed_lengths.get(index));
            if self.format == Format::Packed {
                pen.put_bytes(code);
                info.inspect(|&info| pen.put_bytes(info));
                length.inspect(|&&length| pen.put_bytes(&[length]));
                return Ok(());
            }
            pen.put(&self.before_code);
            pen.put_bytes(&hex_digits(u64::from_le_bytes(*code)));
            if let Some(&info) = info {
                pen.put(&self.before_info);
                let info = CaseInfo::from_le_bytes(info).map_err(garbled)?;
                pen.put_with(|bytes| info.write(bytes));
            }
            pen.put(&self.endings[usize::from(length.copied().unwrap_or(0))]);
            Ok(())
        };
        word_each(codes.iter().enumerate(), word, take)
    }

    fn pictures(&self, page: &api::ListCasesResponse) -> impl Iterator<Item = Outcome<Picture>> {
        page.packed_codes.as_chunks().0.iter().enumerate().map(|(index, code)| {
            let code = unpack(code)?;
            let mut caption = code.to_string();
            if let Some(&info) = page.packed_infos.as_chunks().0.get(index) {
                caption += &format!(" {}", CaseInfo::from_le_bytes(info).map_err(garbled)?);
            }
            match page.packed_lengths.get(index) {
                Some(&UNSOLVABLE) => caption += " unsolvable",
                Some(length) => caption += &format!(" {length}"),
                None => {}
            }
            Ok(picture(code.blocks(), caption))
        })
    }
}
