"""Every method, with plain values in and out."""

import numpy as np
import polars as pl
import pyarrow as pa
import pytest

import puzzled
from puzzled import types

CLASSIC = "BAAC/BAAC/DEEF/DGHF/I..J"
PIECES = [("queen", 4, 6), ("bishop", 2, 3)]


def has_keys(value, kind):
    return value.keys() == kind.__required_keys__


def test_queens(client):
    assert client.queens.count(8) == 92
    assert client.queens.count(8, unique=True) == 12
    solutions = client.queens.solutions(4, forbidden=[(0, 1)]).read_all()
    assert solutions.to_pylist() == [{"row_0": 2, "row_1": 0, "row_2": 3, "row_3": 1}]
    assert client.queens.solutions(3).read_all().shape == (0, 3)
    assert client.queens.solutions(9, sample=5, seed=1).read_all().num_rows == 5


def test_queens_are_solved(client) -> None:
    found = client.queens.find(4, placed=[(0, 1)], limit=2)
    assert found == {"solutions": [[1, 3, 0, 2]], "exhausted": True}
    assert client.queens.solve(3) is None
    columns = client.queens.solve(70_000, seed=1)
    assert sorted(columns) == list(range(70_000))
    assert len({row + column for row, column in enumerate(columns)}) == 70_000


def test_queens_with_regions(client) -> None:
    rows = ["AABB", "AABB", "CCDD", "CCDD"]
    numbers = [[10 + ord(label) for label in row] for row in rows]
    for regions in ["/".join(rows), rows, numbers]:
        assert client.queens.count(regions=regions) == 2
    assert client.queens.solve(regions=rows, forbidden=[(0, 1)]) == [2, 0, 3, 1]
    assert client.queens.solutions(regions=rows).read_all()["row_0"].to_pylist() == [1, 2]
    [answer] = client.batch("find_few_solutions", [{"regions": "/".join(rows), "limit": 3}])
    assert answer["exhausted"] and len(answer["solutions"]) == 2


def test_moves(client):
    assert client.moves.count(PIECES) == 281
    first = client.moves.combinations([("rook", 0, 0), ("bishop", 1, 1)], limit=1).read_all()
    assert first.to_pylist() == [{"row_0": 0, "column_0": 0, "row_1": 0, "column_1": 2}]


def test_blokus(client):
    verdict = client.blokus.check(["X...", ".XX.", "....", "...X"])
    assert has_keys(verdict, types.Verdict) and has_keys(verdict["violations"][0], types.Violation)
    assert [each["rule"] for each in verdict["violations"]] == ["piece_repeated", "not_joined"]
    assert client.blokus.placements(["."]) == [{"piece": "1", "cells": [(0, 0)]}]


def test_blokus_games(client):
    assert client.blokus.check_colours(["1.", ".3"])["scores"] == [1, 0, 1, 0]
    review = client.blokus.review("(;GM[Blokus Duo];B[e10];W[e10])")
    assert has_keys(review, types.Review) and has_keys(review["state"], types.GameState)
    assert has_keys(review["illegal_move"], types.IllegalMove)
    assert review["illegal_move"]["rule"] == "occupied"
    assert client.blokus.perft("duo", 2) == 171_396

    mask = client.blokus.legal_moves("duo", form="mask")["legal_moves"]["mask"]
    numbers = np.unpackbits(np.frombuffer(mask, np.uint8), bitorder="little").nonzero()[0]
    turn = client.blokus.play("duo", numbers[0])
    assert len(numbers) == 414 and turn == client.blokus.play("duo", [(4, 4)])
    assert has_keys(turn["legal_moves"], types.LegalMoves)

    [game] = client.blokus.games(turn["state"]["position"], 1, seed=3).read_all().to_pylist()
    end = client.blokus.review({"position": turn["state"]["position"], "moves": game["moves"]})
    assert end["state"]["over"] and end["state"]["scores"] == [game["score_0"], game["score_1"]]


def test_safe_squares(client):
    pieces = {"queens": np.array([[0, 1]]), "pawns": [(0, 3)], "knights": [(2, 0)]}
    assert client.safe_squares.count(3, 5, **pieces) == 5
    assert client.safe_squares.mark(3, 5, **pieces) == ["*Q*P.", "***..", "K*.*."]


@pytest.mark.parametrize(
    "case", [CLASSIC, "1A9BF0C00", 0x1A9BF0C00, np.int64(0x1A9BF0C00), {"info": "169-0u-7472"}]
)
def test_a_case_in_any_form(client, case):
    assert client.klotski.solve(case)["length"] == 81


def test_klotski_solutions(client):
    solution = client.klotski.solve([("king", "big", (2, 1))], metric="steps")
    move = {"shape": "big", "source": (2, 1), "target": (3, 1), "label": "king", "path": [9, 13]}
    assert has_keys(solution, types.Solution) and solution["moves"] == [move]
    assert [each["label"] for each in client.klotski.hint(CLASSIC)["moves"]] == list("GHIJ")
    assert client.klotski.hint(CLASSIC, goal_cell=1) == {"solvable": True, "length": 0, "moves": []}
    assert client.klotski.explore(CLASSIC).read_all().num_rows == 25_955


def test_klotski_hints(client):
    cases = client.klotski.cases(type_id=169, with_length=True, metric="steps").read_all()
    hints = client.klotski.hints(cases["common_code"], metric="steps").read_all()
    assert hints.select(["common_code", "length"]).equals(cases)
    for row in hints.take(list(range(0, 65_880, 997))).to_pylist():
        moves = client.klotski.hint(row["common_code"], metric="steps")["moves"]
        assert [(each["label"], each["path"]) for each in row["moves"]] == [
            (each["label"], each["path"]) for each in moves
        ]
    assert client.klotski.hints([]).read_all().equals(hints[:0])


@pytest.mark.parametrize(
    "form",
    [list, iter, np.array, pl.Series, pa.array, lambda codes: pa.chunked_array([[7, *codes]])[1:]],
)
def test_klotski_hints_take_codes_in_any_form(client, form):
    hints = client.klotski.hints(form([0x1A9BF0C00, 0xD00000000])).read_all()
    assert hints["length"].to_pylist() == [81, 0]
    assert hints["moves"][0][0].as_py() == {
        "label": "G",
        "source": 13,
        "target": 17,
        "path": [13, 17],
    }


@pytest.mark.parametrize(
    ("codes", "message"),
    [
        ([1.5], "codes: give whole numbers"),
        (pl.Series(["000000000"]), "codes: give whole numbers"),
        (bytes(8), "codes: give a list"),
        (bytearray(8), "codes: give a list"),
        (pl.DataFrame({"common_code": [0]}), "codes: give the column"),
        ([2**64], "codes: a number is too large"),
        ([None], "codes[0]: it is null"),
        ([0, None], "codes[1]: it is null"),
        ([0, -1], "codes[1]: "),
    ],
)
def test_klotski_hints_refuse_what_is_no_code(client, codes, message):
    with pytest.raises(puzzled.InvalidArgument) as caught:
        client.klotski.hints(codes)
    assert str(caught.value).startswith(message) and message.startswith(f"{caught.value.field}:")


def test_the_smallest_worker_gives_any_number_of_hints(monkeypatch):
    monkeypatch.setenv("PUZZLED__LIMITS__BUFFER_MIB", "16")
    with puzzled.Client() as client:
        assert client.klotski.hints([0x1A9BF0C00] * 400_000).read_all().num_rows == 400_000


def test_a_bad_case_has_its_index_in_the_whole_list(client):
    codes = [0] * 300_000 + [3 << 32]
    with pytest.raises(puzzled.InvalidArgument, match=r"^cases\[300000\]: "):
        client.klotski.convert(codes, "common_code", "raw_code")
    with pytest.raises(puzzled.InvalidArgument, match=r"^codes\[3000\]: "):
        client.klotski.hints(codes[-3001:]).read_all()
    assert client.klotski.describe(codes[-5002:])[-1].field == "cases[5001].common_code"


def test_klotski_ids(client):
    described, bad = client.klotski.describe([CLASSIC, "nonsense"])
    assert has_keys(described, types.Description) and described["info"] == "169-0u-7472"
    assert isinstance(bad, puzzled.InvalidArgument) and bad.field == "cases[1].grid"
    assert client.klotski.convert([0x1A9BF0C00], "common_code", "short_code") == [4_091_296]
    group = client.klotski.group("169-0u")
    assert has_keys(group, types.Group) and group in client.klotski.groups(169)
    all_types = client.klotski.types()
    assert has_keys(all_types[0], types.Type) and len(all_types) == 203


def test_klotski_filters(client):
    assert client.klotski.count(type_id=169, solvable=True) == 53_954
    cases = client.klotski.cases(type_id=169, with_length=True).read_all()
    assert cases["length"].null_count == 65_880 - 53_954
    hardest = client.klotski.cases(type_id=169, min_length=93, with_length=True, limit=1)
    hardest = hardest.read_all()
    assert hardest["length"].to_pylist() == [93]
    assert client.klotski.hint(hardest["common_code"][0])["length"] == 93


def test_sliding(client):
    moves = [{"label": "B", "path": [(0, 1), (0, 2)]}]
    assert client.sliding.solve("AB.\n\n..A") == {"solvable": False, "length": None, "moves": []}
    assert client.sliding.solve("AB.\n\n..A", by_shape=True)["moves"] == moves
    block = {"label": "B", "cells": [(0, 1)], "goal": (0, 2), "axis": "horizontal"}
    solution = client.sliding.solve({"rows": 1, "columns": 3, "blocks": [block]}, metric="steps")
    assert has_keys(solution, types.SlidingSolution) and solution["moves"] == moves
    assert [each["length"] for each in client.batch("solve_sliding", [{"puzzle": "1203"}])] == [1]

    count = client.sliding.count("123/450", keep="furthest")
    assert count == {"count": 1, "distances": [{"distance": 21, "count": 1}]}
    assert client.sliding.explore("123/450").read_all().shape == (360, 11)
    first = client.sliding.explore(".A", limit=1).read_all()
    assert first.to_pylist() == [{"distance": 0, "A_row": 0, "A_column": 1}]


def test_a_batch_keeps_its_order_and_its_errors(client):
    sides = [6, 99, -1, 8] * 600
    answers = list(client.batch("count_solutions", ({"n": n} for n in sides)))
    shown = [each.field if isinstance(each, puzzled.Error) else each["count"] for each in answers]
    assert shown == [4, "n", "n", 92] * 600
    assert list(client.batch("hint", [])) == []


@pytest.mark.parametrize(
    ("call", "field"),
    [
        (lambda client: client.queens.count(99), "n"),
        (lambda client: client.queens.count(-1), "n"),
        (lambda client: client.queens.solutions(8, shard=(2, 2)), "options.shard"),
        (lambda client: client.queens.count(8, placed=(0, 1)), "placed[0]"),
        (lambda client: client.moves.count([("king", 0, 0)]), "pieces[0].kind"),
        (lambda client: client.klotski.cases(with_lenght=True), "with_lenght"),
        (lambda client: client.klotski.cases(type_id=1, group="169-0u"), "group"),
        (lambda client: client.klotski.solve("1A9BF"), "start.grid"),
        (lambda client: client.sliding.solve("A.\n\n.B"), "puzzle.text"),
        (lambda client: client.sliding.count("A.", keep="all"), "exploration.keep"),
        (lambda client: client.blokus.check("X./.X"), "rows"),
        (lambda client: client.batch("list_cases", [{}]), "method"),
        (lambda client: client.queens.count(8, placed=[{3, 0}]), "placed[0]"),
        (lambda client: puzzled.Client(50051), "address"),
    ],
)
def test_an_error_names_its_field(client, call, field):
    with pytest.raises(puzzled.InvalidArgument) as raised:
        call(client)
    assert (raised.value.code, raised.value.field) == ("INVALID_ARGUMENT", field)
