//! Klotski, with the codes and ids of the dnomd343/klotski engine.
//!
//! Blocks slide on a board of 5 rows and 4 columns. A *case* is a layout with one 2×2 block, at least two empty
//! cells, and any dominoes and singles. It is solved when the 2×2's top-left corner is on cell 13.
//!
//! ```text
//!  0  1  2  3      B A A C
//!  4  5  6  7      B A A C      common code 1A9BF0C00
//!  8  9 10 11      D E E F      case info   169-0u-7472
//! 12 13 14 15      D G H F
//! 16 17 18 19      I . . J
//! ```
//!
//! A case is held as its [`CommonCode`], and [`Layout`] reads one from a grid. The cases with the same mix of
//! blocks make a *type*, and those that sliding can turn into each other a *group*. A case's [`CaseInfo`] names
//! its group and its rank there. [`Tables`] answers the questions that need to know all cases of a type.
//!
//! ```
//! use puzzled::klotski::{self, CommonCode, Goal, Length, Metric, Scope, Selection, Tables};
//!
//! let classic = CommonCode::from_grid("BAAC/BAAC/DEEF/DGHF/I..J")?;
//! let solution = klotski::solve(classic, Metric::Moves, Goal::STANDARD).unwrap();
//! assert_eq!(solution.moves().len(), 81);
//!
//! let tables = Tables::default();
//! let info = tables.info(classic);
//! assert_eq!(info.to_string(), "169-0u-7472");
//!
//! let group = Selection { scope: Scope::Group(info.group), with_length: true, ..Selection::default() };
//! let solved = tables.cases(group)?.filter(|case| case.length == Some(Length::Solvable(0)));
//! assert_eq!(solved.count(), 964);
//! # Ok::<(), klotski::Error>(())
//! ```

// Inside this module, a case's *skeleton* is its 2×2 and dominoes, and its *filling* says which other cells hold
// singles. Types that differ only in their singles make a *family*. Skeleton and filling number a family's cases
// densely, as *slots*, so every table is a plain array, built when first needed.

mod board;
mod breadth_first;
mod case_index;
mod code;
mod distances;
mod error;
mod explore;
mod grid;
mod groups;
mod halves;
mod hint;
mod ids;
mod layout;
mod list;
mod members;
mod move_table;
mod path;
mod patterns;
mod ranks;
mod regions;
mod search;
mod shapes;
mod shortest_paths;
mod skeletons;
mod slide;
mod solve;
mod tables;

pub use board::{Block, Shape};
pub use code::CommonCode;
pub use error::Error;
pub use explore::{Exploration, Extent, Reached};
pub(crate) use grid::with_slashes;
pub use grid::{GridNotation, Reading};
pub use hint::{Hint, hint};
pub use ids::{BlockCounts, CaseInfo, GroupId, TypeId};
pub use layout::{LabelledMove, Layout, MAX_LABEL_BYTES};
pub use list::{CaseList, Cases, Difficulty, Length, ListedCase, Scope, Selection};
pub use path::Path;
pub use patterns::{Group, MirrorType, Toward};
pub use shapes::Shapes;
pub use slide::Metric;
pub use solve::{BlockMove, Goal, Solution, solve};
pub use tables::Tables;
pub(crate) use {
    ids::Family,
    shortest_paths::ShortestPaths,
    tables::{TableKey, typed},
};

/// In [`Cases::lengths`], the length of a case that cannot be solved.
pub const UNSOLVABLE: u8 = u8::MAX;
