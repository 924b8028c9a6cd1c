//! Any text that is read as a Klotski code or id is written in a form that reads back the same.

#![no_main]

use puzzled::klotski::{CaseInfo, CommonCode, GroupId};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for case in [text.parse(), CommonCode::from_short(text), CommonCode::from_raw_hex(text)].into_iter().flatten() {
        assert_eq!(case.to_string().parse(), Ok(case));
        assert_eq!(CommonCode::from_short(&case.short()), Ok(case));
        assert_eq!(CommonCode::from_raw(case.raw()), Ok(case));
    }
    if let Ok(group) = text.parse::<GroupId>() {
        assert_eq!(group.to_string().parse(), Ok(group));
    }
    let packed = text.as_bytes().try_into().ok().and_then(|bytes| CaseInfo::from_le_bytes(bytes).ok());
    for info in text.parse::<CaseInfo>().ok().into_iter().chain(packed) {
        assert_eq!(info.to_string().parse(), Ok(info));
        assert_eq!(CaseInfo::from_le_bytes(info.to_le_bytes()), Ok(info));
    }
});
