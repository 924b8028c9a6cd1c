//! `puzzled klotski describe`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use clap::Args;
use serde::Serialize;
use tonic::Code;

use super::{notation::CaseReader, picture, without_prefix};
use crate::{
    api::{self, CaseDescription, described_case::Outcome},
    cli::{
        Session,
        error::{CommandError, Result, garbled, refused, tell},
        input::{self, Line, Lines},
        print::{Column, Format, Picture, Record, Table},
    },
    client::{self, Client},
    klotski::{CommonCode, Layout},
};

/// Write cases in every notation, with their types, groups and mirror images
///
/// Every case is answered. If any was bad, the exit status is 2.
#[derive(Args)]
#[command(after_help = "\
Examples:
  puzzled klotski describe 1A9BF0C00 short:AXCZN 58-0x-100
  puzzled klotski describe --input cases.txt --format csv")]
pub struct Describe {
    /// Grids like BAAC/BAAC/DEEF/DGHF/I..J, codes like 1A9BF0C00, or any other notation of `puzzled klotski --help`
    #[arg(value_name = "CASE", required_unless_present = "input", conflicts_with = "input")]
    cases: Vec<String>,
    /// Read one case a line; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: Option<PathBuf>,
    #[command(flatten)]
    reader: CaseReader,
}

/// This is well below the API's limit, so that one answer after another fits the same memory.
const CASES_PER_CALL: usize = 1000;

impl Describe {
    pub async fn run(self, session: &Session) -> Result {
        let mut printer = session.printer(Described::FORMATS)?;
        let mut lines = self.input.as_deref().map(Lines::open).transpose()?;
        let mut arguments = (1..).zip(self.cases.iter().cloned().map(Ok));
        let client = session.client().await?;
        let mut bad = 0;
        loop {
            let entries = match &mut lines {
                Some(lines) => lines.ready(CASES_PER_CALL)?,
                None => arguments.by_ref().take(CASES_PER_CALL).collect(),
            };
            if entries.is_empty() {
                break;
            }
            let answers = self.describe(&client, entries).await?;
            bad += answers.iter().filter(|answer| matches!(answer, Described::Error { .. })).count();
            printer.print(answers)?;
        }
        printer.finish()?;
        let advice = if lines.is_some() { " (each line is one case, so a grid needs / between its rows)" } else { "" };
        if bad == 0 { Ok(()) } else { Err(refused(format_args!("bad cases: {bad}{advice}"))) }
    }

    /// Answers numbered entries. Those that cannot be read are not sent.
    async fn describe(&self, client: &Client, entries: Vec<(usize, Line)>) -> Result<Vec<Described>> {
        let mut cases = Vec::new();
        let mut read = |line: Line| self.reader.parse(&line.map_err(refused)?).map(|written| cases.push(written.case));
        let entries: Vec<_> = entries.into_iter().map(|(number, line)| (number, read(line))).collect();
        let answers =
            if cases.is_empty() { Vec::new() } else { client.call(api::DescribeCasesRequest { cases }).await?.cases };
        let mut answers = answers.into_iter();
        let answer = |(number, read): (usize, Result)| {
            let location = || match &self.input {
                Some(path) => format!("{}, line {number}", input::name(path)),
                None => format!("case {number}"),
            };
            match read.and_then(|()| description(answers.next())).map_err(|error| error.at(location())) {
                Ok(description) => Ok(Described::Case(description)),
                Err(CommandError::Refused(message)) => {
                    tell(&message);
                    Ok(Described::Error { code: Code::InvalidArgument.into(), message })
                }
                Err(error) => Err(error),
            }
        };
        entries.into_iter().map(answer).collect()
    }
}

pub(super) fn layout(case: &CaseDescription) -> Result<Layout> {
    Ok(case.common_code.parse::<CommonCode>().map_err(garbled)?.into())
}

pub(super) fn description(answer: Option<api::DescribedCase>) -> Result<Box<CaseDescription>> {
    match answer.and_then(|answer| answer.outcome).ok_or_else(|| garbled("a case is left unanswered"))? {
        Outcome::Description(description) => Ok(description.into()),
        Outcome::Error(error) => Err(match client::Error::from(&error) {
            // The field is like `cases[3].info`, with an index that means nothing to the user.
            client::Error::Invalid { field, reason } => refused(reason).at(field.rsplit('.').next().unwrap_or(&field)),
            error => error.into(),
        }),
    }
}

/// A bad case has a record too, which keeps the answers in line with the input.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Described {
    Error {
        code: i32,
        message: String,
    },
    #[serde(untagged)]
    Case(Box<CaseDescription>),
}

impl Record for Described {
    const FORMATS: &[Format] = &[Format::Text, Format::Jsonl, Format::Csv, Format::Draw, Format::Svg];
    type Row = CaseDescription;
    const COLUMNS: &[Column<CaseDescription>] = &[
        ("common_code", |case| case.common_code.as_str().into()),
        ("short_code", |case| case.short_code.as_str().into()),
        ("raw_code", |case| case.raw_code.as_str().into()),
        ("info", |case| case.info.as_str().into()),
        ("grid", |case| case.grid.as_str().into()),
        ("type_id", |case| case.type_id.into()),
        ("pattern_id", |case| case.pattern_id.into()),
        ("toward", |case| without_prefix(case.toward().as_str_name()).into()),
        ("case_id", |case| case.case_id.into()),
        ("group", |case| case.group.as_str().into()),
        ("group_size", |case| case.group_size.into()),
        ("horizontal", |case| case.blocks.unwrap_or_default().horizontal.into()),
        ("vertical", |case| case.blocks.unwrap_or_default().vertical.into()),
        ("single", |case| case.blocks.unwrap_or_default().single.into()),
        ("horizontal_mirror", |case| case.mirrors.as_ref().map(|images| &*images.horizontal).into()),
        ("vertical_mirror", |case| case.mirrors.as_ref().map(|images| &*images.vertical).into()),
        ("half_turn", |case| case.mirrors.as_ref().map(|images| &*images.half_turn).into()),
    ];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        let Self::Case(case) = self else { return writeln!(text, "error") };
        let CaseDescription { common_code, info, short_code, raw_code, grid, group_size, .. } = &**case;
        write!(text, "{common_code} {info} short:{short_code} raw:{raw_code} {grid} ")?;
        let api::BlockCounts { horizontal, vertical, single } = case.blocks.unwrap_or_default();
        write!(text, "horizontal={horizontal} vertical={vertical} single={single} ")?;
        write!(text, "toward={} group_size={group_size}", without_prefix(case.toward().as_str_name()))?;
        if let Some(api::MirrorImages { horizontal, vertical, half_turn }) = &case.mirrors {
            write!(text, " mirrors={horizontal},{vertical},{half_turn}")?;
        }
        writeln!(text)
    }

    fn write_rows(&self, table: &mut Table<CaseDescription>) {
        match self {
            Self::Case(case) => table.push(case),
            Self::Error { .. } => table.push_nulls(),
        }
    }

    fn pictures(&self) -> Result<Vec<Picture>> {
        let Self::Case(case) = self else { return Ok(Vec::new()) };
        Ok(vec![picture(&layout(case)?, format!("{} {}", case.common_code, case.info))])
    }
}
