//! `puzzled klotski describe`.

use std::{io::Write, path::PathBuf};

use clap::Args;

use super::{garbled, notation, picture};
use crate::{
    api::{self, CaseDescription, described_case},
    cli::{
        Session,
        failure::{Failure, Outcome, complain, refused},
        input::{self, Line, Lines},
        last_word,
        output::Output,
        picture::Gallery,
        session::Format,
    },
    klotski::CommonCode,
};

/// Give cases in every notation, with their ids
///
/// Every case is answered. The exit status is then 2 if any was bad.
#[derive(Args)]
#[command(after_help = "\
Examples:
  puzzled klotski describe 1A9BF0C00 short:AXCZN 58-0x-100
  puzzled klotski describe --input cases.txt --format csv")]
pub(in crate::cli) struct Describe {
    /// In any notation
    #[arg(value_name = "CASE", required_unless_present = "input", conflicts_with = "input")]
    cases: Vec<String>,
    /// Read one case a line; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: Option<PathBuf>,
}

const FORMATS: [Format; 5] = [Format::Text, Format::Jsonl, Format::Csv, Format::Draw, Format::Svg];
const CSV_HEADER: &str = "common_code,short_code,raw_code,info,grid,type_id,pattern_id,toward,case_id,group,group_size,\
                          horizontal,vertical,single,horizontal_mirror,vertical_mirror,half_turn\n";
/// Well below the limit, so that one answer after another fits the same memory.
const CASES_A_CALL: usize = 1000;
/// Several times the longest case, and short enough that a full request is small.
const MAX_CASE_BYTES: usize = 256;

impl Describe {
    pub async fn run(self, session: &Session) -> Outcome {
        let format = session.format_among(&FORMATS)?;
        let mut lines = self.input.as_deref().map(Lines::open).transpose()?;
        let mut arguments = self.cases.iter().cloned().map(Ok).enumerate();
        let mut next_entries = || match &mut lines {
            Some(lines) => ready_lines(lines),
            None => Ok(arguments.by_ref().take(CASES_A_CALL).collect()),
        };
        let place = |number: usize| match &self.input {
            Some(path) => format!("{}, line {number}", input::name(path)),
            None => format!("case {}", number + 1),
        };

        let (workers, mut out, mut gallery, mut bad) =
            (session.workers().await?, session.open()?, Gallery::new(format), 0);
        out.write_all(if format == Format::Csv { CSV_HEADER } else { "" }.as_bytes())?;
        loop {
            let entries = next_entries()?;
            if entries.is_empty() {
                break;
            }
            let parse = |line: &Line| match line {
                Ok(text) if text.len() > MAX_CASE_BYTES => Err(refused("the text is too long to be a case")),
                Ok(text) => notation::parse(text),
                Err(reason) => Err(refused(reason)),
            };
            let parsed: Vec<_> = entries.iter().map(|(_, line)| parse(line)).collect();
            let cases = parsed.iter().map(|case| case.as_ref().ok().cloned().unwrap_or_default()).collect();
            let answers = workers.call(api::DescribeCasesRequest { cases }).await?.cases;
            for ((answer, parsed), (number, _)) in answers.into_iter().zip(parsed).zip(entries) {
                let reason = match (parsed, answer.outcome) {
                    (Ok(_), Some(described_case::Outcome::Description(case))) => {
                        write(&case, format, &mut gallery, &mut out)?;
                        continue;
                    }
                    (Err(Failure::Refused(reason)), _) => reason,
                    // Its field is like `cases[3].grid`, where the index is not the user's.
                    (_, Some(described_case::Outcome::Error(error))) => {
                        error.message.split_once("].").map_or(&*error.message, |(_, rest)| rest).into()
                    }
                    _ => return Err(Failure::Failed("the worker left a case unanswered".into())),
                };
                bad += 1;
                let message = format!("{}: {reason}", place(number));
                complain(&message);
                // A place in the output keeps the answers in line with the input.
                match format {
                    Format::Jsonl => {
                        out.json_line(&serde_json::json!({ "error": { "code": 3, "message": message } }))?
                    }
                    Format::Csv => writeln!(out, "{}", ",".repeat(CSV_HEADER.matches(',').count()))?,
                    Format::Text => writeln!(out, "error")?,
                    _ => {}
                }
            }
            out.flush()?;
        }
        gallery.finish(&mut out)?;
        out.finish()?;
        if bad == 0 { Ok(()) } else { Err(refused(format_args!("bad cases: {bad}"))) }
    }
}

/// Waits for one line only, so that a caller who sends a case and waits gets its answer.
fn ready_lines(lines: &mut Lines) -> Outcome<Vec<(usize, Line)>> {
    let mut ready = Vec::new();
    while ready.is_empty() || ready.len() < CASES_A_CALL && lines.has_line_ready() {
        let Some(line) = lines.next_item()? else { break };
        ready.push((lines.number(), line));
    }
    Ok(ready)
}

fn write(case: &CaseDescription, format: Format, gallery: &mut Gallery, out: &mut Output) -> Outcome {
    let CaseDescription {
        grid,
        common_code,
        short_code,
        raw_code,
        info,
        type_id,
        pattern_id,
        case_id,
        group,
        group_size,
        ..
    } = case;
    let api::BlockCounts { horizontal, vertical, single } = case.blocks.unwrap_or_default();
    let none = api::MirrorImages::default();
    let api::MirrorImages { horizontal: left_right, vertical: top_bottom, half_turn } =
        case.mirrors.as_ref().unwrap_or(&none);
    let toward = last_word(case.toward().as_str_name());
    match format {
        Format::Jsonl => out.json_line(case)?,
        Format::Csv => out.csv_line(&[
            common_code,
            short_code,
            raw_code,
            info,
            grid,
            type_id,
            pattern_id,
            &toward,
            case_id,
            group,
            group_size,
            &horizontal,
            &vertical,
            &single,
            left_right,
            top_bottom,
            half_turn,
        ])?,
        Format::Text => writeln!(
            out,
            "{common_code} {info} short:{short_code} raw:{raw_code} {grid} horizontal={horizontal} vertical={vertical} single={single} \
             toward={toward} group_size={group_size} mirrors={left_right},{top_bottom},{half_turn}"
        )?,
        _ => gallery.add(
            picture(common_code.parse::<CommonCode>().map_err(garbled)?.blocks(), format!("{common_code} {info}")),
            out,
        )?,
    }
    Ok(())
}
