//! `DescribeCases` and `ConvertCases`.

use super::{Entry, blocks, case, groups::toward, mirrors, pack, pack_codes, packed, tables, text};
use crate::{
    api::{self, Notation, described_case::Outcome},
    digits::hex_digits,
    klotski::{CaseInfo, CommonCode, TableKey, Tables},
    service::{Context, Error, Unary, error::at_most},
    work::pause,
};

/// With these limits an answer stays at about half of the 4 MiB that clients accept.
const MAX_DESCRIBED: usize = 5000;
const MAX_CONVERTED: usize = 1 << 18;
/// Cases converted between pauses.
const STRETCH: usize = 2048;

/// Fifteen hex digits.
fn raw_text(code: CommonCode) -> String {
    let raw = code.raw();
    let digits = [&hex_digits(raw >> 36)[3..], &hex_digits(raw)].concat();
    String::from_utf8(digits).expect("hex digits are ASCII")
}

fn describe(tables: &Tables, code: CommonCode, info: CaseInfo) -> api::CaseDescription {
    let group = tables.group(info.group).expect("a case's group exists");
    api::CaseDescription {
        grid: code.grid(),
        common_code: text(code),
        short_code: code.short(),
        raw_code: raw_text(code),
        info: info.text(),
        blocks: blocks(group.id.type_id().counts()),
        type_id: group.id.type_id().value().into(),
        pattern_id: group.id.pattern_id().into(),
        toward: toward(group.toward),
        case_id: info.case_id,
        group: group.id.text(),
        group_size: group.size,
        mirrors: mirrors(code.mirrors().map(text)),
    }
}

fn groups_of(code: &CommonCode) -> TableKey {
    TableKey::Groups(code.family())
}

impl Unary for api::DescribeCasesRequest {
    type Response = api::DescribeCasesResponse;

    fn memory(&self) -> usize {
        1024 * self.cases.len().min(MAX_DESCRIBED)
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        at_most("cases", self.cases.len(), MAX_DESCRIBED, "cases")?;
        let mut codes = Vec::with_capacity(self.cases.len());
        for (index, entry) in self.cases.iter().enumerate() {
            match case(context, Some(entry), Entry("cases", index)).await {
                Err(stopped @ Error::Engine(_)) => return Err(stopped),
                code => codes.push(code),
            }
        }
        let good: Vec<_> = codes.iter().flatten().copied().collect();
        let tables = tables(context, good.iter().map(groups_of)).await?;
        let mut infos = tables.infos(&good).into_iter();

        let mut cases = Vec::with_capacity(codes.len());
        for code in codes {
            let outcome = code.map_or_else(
                |error| Outcome::Error(error.into()),
                |code| Outcome::Description(describe(&tables, code, infos.next().expect("each case has its info"))),
            );
            cases.push(api::DescribedCase { outcome: Some(outcome) });
            pause().await;
        }
        Ok(api::DescribeCasesResponse { cases })
    }
}

fn notation(number: i32, field: &str) -> Result<Notation, Error> {
    let known = Notation::try_from(number).ok().filter(|&notation| notation != Notation::Unspecified);
    known.ok_or_else(|| Error::invalid(field, "must be the common, short or raw code, or info"))
}

impl Unary for api::ConvertCasesRequest {
    type Response = api::ConvertCasesResponse;

    fn memory(&self) -> usize {
        // A case takes 4 bytes or more here, and 8 in the answer before and after it is encoded.
        16 * (self.packed_cases.len() / 4).min(MAX_CONVERTED)
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        let source = notation(self.source, "source")?;
        let target = notation(self.target, "target")?;
        let width = if source == Notation::ShortCode { 4 } else { 8 };
        packed::check_size(&self.packed_cases, width, MAX_CONVERTED)?;

        let mut converted = Vec::with_capacity(self.packed_cases.len() / width * 8);
        for (bytes, first) in self.packed_cases.chunks(STRETCH * width).zip((0..).step_by(STRETCH)) {
            let codes = match source {
                Notation::ShortCode => {
                    packed::read(bytes, first, |rank| CommonCode::from_rank(u32::from_le_bytes(rank)))?
                }
                Notation::RawCode => packed::read(bytes, first, |raw| CommonCode::from_raw(u64::from_le_bytes(raw)))?,
                Notation::Info => {
                    let infos = packed::read(bytes, first, CaseInfo::from_le_bytes)?;
                    let keys: Vec<_> =
                        infos.iter().map(|info| TableKey::Members(info.group.type_id().family())).collect();
                    tables(context, keys)
                        .await?
                        .codes(&infos)
                        .map_err(|(index, error)| Error::invalid(Entry("packed_cases", first + index), error))?
                }
                _ => packed::common_codes(bytes, first)?,
            };
            converted.extend_from_slice(&match target {
                Notation::ShortCode => pack(&codes, |code| code.rank().to_le_bytes()),
                Notation::RawCode => pack(&codes, |code| code.raw().to_le_bytes()),
                Notation::Info => {
                    let tables = tables(context, codes.iter().map(groups_of)).await?;
                    pack(&tables.infos(&codes), |info| info.to_le_bytes())
                }
                _ => pack_codes(&codes),
            });
            pause().await;
        }
        Ok(api::ConvertCasesResponse { packed_cases: converted.into() })
    }
}
