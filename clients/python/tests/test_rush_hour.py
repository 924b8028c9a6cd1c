"""Rush Hour."""

import puzzled
from puzzled import rush_hour


def test_solve(client: puzzled.Client) -> None:
    solution = client.rush_hour.solve("..../..../.AAz/...z", with_positions=True)
    assert solution.keys() == rush_hour.Solution.__required_keys__
    assert (solution["length"], solution["positions"]) == (2, 7)
    assert solution["moves"][1] == {"label": "A", "distance": 1, "path": [(2, 1), (2, 2)]}


def test_the_catalogue_is_solved_in_a_batch(client: puzzled.Client) -> None:
    puzzles = client.rush_hour.catalogue(side=5, min_moves=15).read_all().to_pylist()
    assert {"moves": 20, "board": "BBCooDoCEEDAAFoGGoFHIIJJH", "positions": 299} in puzzles
    requests = ({"board": each["board"]} for each in puzzles)
    for puzzle, answer in zip(puzzles, client.batch("solve_rush_hour", requests), strict=True):
        assert isinstance(answer, dict) and answer["length"] == puzzle["moves"] >= 15
