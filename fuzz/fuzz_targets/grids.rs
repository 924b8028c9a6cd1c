//! A grid gives a real case, or each reading that its refusal offers can be picked. Text after a NUL is the shapes.

#![no_main]

use puzzled::klotski::{CommonCode, Error, GridNotation, Layout};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (text, shapes) = input.split_once('\0').unwrap_or((input, ""));
    match shapes
        .parse()
        .map_or_else(|_| Layout::read(text), |shapes| Layout::read_as(text, &GridNotation::Shapes(shapes)))
    {
        Ok(layout) => assert_eq!(CommonCode::from_grid(&layout.case().grid()), Ok(layout.case())),
        Err(Error::AmbiguousGrid(readings)) => {
            for reading in readings {
                let notation = match reading.notation {
                    GridNotation::Shapes(shapes) => GridNotation::Shapes(shapes.to_string().parse().unwrap()),
                    other => other,
                };
                assert_eq!(Layout::read_as(text, &notation).unwrap().case(), reading.case);
            }
        }
        Err(error) => assert!(error.to_string().len() < 500),
    }
});
