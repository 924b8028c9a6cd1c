"""The plain values that go in and come out. The protos describe each field."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

type Square = tuple[int, int]
"""A row and a column, from 0 at the top left."""

type Piece = tuple[Literal["rook", "bishop", "queen"], int, int]
"""A kind, a row and a column."""

type Metric = Literal["moves", "slides", "steps"]
type Shape = Literal["horizontal", "vertical", "single", "big"]
type Notation = Literal["common_code", "short_code", "raw_code", "info"]

type Case = int | str | Sequence[tuple[str, Shape, Square]] | Mapping[str, Any]
"""A common code, as a number or nine hex digits; a grid; blocks, each with an id, a shape and a
position; or another notation by its name, like `{"info": "169-0u-7472"}`."""

type SlidingPuzzle = str | Mapping[str, Any]
"""Text in any form that the command reads, or the fields of the API's `SlidingBoard`."""

type Regions = str | Sequence[str] | Sequence[Sequence[str | int]]
"""A label for each cell of a queens board: a grid like "AABB/AABB/CCDD/CCDD", or a list of rows."""

type Game = str | bytes | Mapping[str, Any]
"""A game of Blokus: "classic" or "duo" for the empty board, a .blksgf record, the `position` of a
state, or the fields of the API's `BlokusGame`."""

type GameMove = int | Sequence[Square] | Mapping[str, Any]
"""A move's number, its cells, or the fields of the API's `BlokusMove`."""

type MoveForm = Literal["cells", "numbers", "mask", "count"]


class ListOptions(TypedDict, total=False):
    limit: int
    sample: int
    seed: int
    shard: tuple[int, int]


class Filters(TypedDict, total=False):
    type_id: int
    group: str
    solvable: bool
    min_length: int
    max_length: int
    metric: Metric


class CaseListOptions(Filters, ListOptions, total=False):
    with_info: bool
    with_length: bool
    with_grid: bool


class Goal(TypedDict, total=False):
    metric: Metric
    goal_cell: int
    goal_case: Case


class Rules(TypedDict, total=False):
    metric: Metric
    along_axis: bool
    by_shape: bool


class Extent(Rules, total=False):
    max_depth: int
    keep: Literal["furthest", "hardest"]


class ChessPieces(TypedDict, total=False):
    queens: Sequence[Square]
    rooks: Sequence[Square]
    bishops: Sequence[Square]
    knights: Sequence[Square]
    pawns: Sequence[Square]


class Move(TypedDict):
    shape: Shape
    source: Square
    target: Square
    label: str
    path: list[int]


class Hint(TypedDict):
    solvable: bool
    length: int | None
    moves: list[Move]


class Solution(Hint):
    cases: list[str]
    nearest_goals: list[str]


class FoundSolutions(TypedDict):
    solutions: list[list[int]]
    exhausted: bool


class SlidingMove(TypedDict):
    label: str
    path: list[Square]


class SlidingSolution(TypedDict):
    solvable: bool
    length: int | None
    moves: list[SlidingMove]


class DistanceCount(TypedDict):
    distance: int
    count: int


class PositionCount(TypedDict):
    count: int
    distances: list[DistanceCount]


class BlockCounts(TypedDict):
    horizontal: int
    vertical: int
    single: int


class Mirrors(TypedDict):
    horizontal: str
    vertical: str
    half_turn: str


class Description(TypedDict):
    grid: str
    common_code: str
    short_code: str
    raw_code: str
    info: str
    blocks: BlockCounts
    type_id: int
    pattern_id: int
    toward: str
    case_id: int
    group: str
    group_size: int
    mirrors: Mirrors


class Type(TypedDict):
    type_id: int
    blocks: BlockCounts
    cases: int
    groups: int
    patterns: int
    largest_group_size: int


class Group(TypedDict):
    id: str
    type_id: int
    pattern_id: int
    toward: str
    toward_letter: str
    size: int
    seed: str
    mirror_type: str
    own_horizontal_mirror: bool
    own_vertical_mirror: bool
    mirrors: Mirrors


class Placement(TypedDict):
    piece: str
    cells: list[Square]


class Violation(TypedDict):
    rule: str
    message: str
    cells: list[Square]


class Verdict(TypedDict):
    valid: bool
    violations: list[Violation]
    pieces: list[Placement]


class ColoursVerdict(TypedDict):
    valid: bool
    colours: list[Verdict]
    scores: list[int]


class GameState(TypedDict):
    position: bytes
    to_play: int | None
    over: bool
    scores: list[int]


class IllegalMove(TypedDict):
    move_number: int
    rule: str
    message: str
    cells: list[Square]


class Pieces(TypedDict):
    laid: list[Placement]
    left: list[str]


class Review(TypedDict):
    valid: bool
    illegal_move: IllegalMove | None
    state: GameState
    rows: list[str]
    pieces: list[Pieces]


class LegalMoves(TypedDict):
    count: int
    placements: list[Placement]
    numbers: list[int]
    mask: bytes


class Turn(TypedDict):
    state: GameState
    legal_moves: LegalMoves
