"""A tour of the puzzled API. Usage: client.py OUTPUT_FILE IP:PORT..."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import grpc
import numpy as np
from google.rpc.error_details_pb2 import BadRequest
from grpc_status import rpc_status

from puzzled.v1.batch_pb2 import BatchItem, RunBatchRequest
from puzzled.v1.batch_pb2_grpc import BatchServiceStub
from puzzled.v1.blokus_pb2 import ValidateBoardRequest
from puzzled.v1.blokus_pb2_grpc import BlokusServiceStub
from puzzled.v1.common_pb2 import ENCODING_PACKED, ListOptions, Square
from puzzled.v1.klotski_pb2 import Case, ListCasesRequest, SolveRequest
from puzzled.v1.klotski_pb2_grpc import KlotskiServiceStub
from puzzled.v1.moves_pb2 import (
    PIECE_KIND_BISHOP,
    PIECE_KIND_QUEEN,
    CountCombinationsRequest,
    Piece,
)
from puzzled.v1.moves_pb2_grpc import MovesServiceStub
from puzzled.v1.queens_pb2 import CountSolutionsRequest
from puzzled.v1.queens_pb2_grpc import QueensServiceStub
from puzzled.v1.safe_squares_pb2 import ChessBoard, CountSafeSquaresRequest
from puzzled.v1.safe_squares_pb2_grpc import SafeSquaresServiceStub
from retry import Retry


def connect(addresses: list[str]) -> grpc.Channel:
    options = [
        ("grpc.service_config", Path("../service-config.json").read_text()),
        # The default authority would be the whole list, which the worker refuses as malformed.
        ("grpc.default_authority", "puzzled"),
        # Without pings, a call to a worker that has vanished would wait for ever.
        ("grpc.keepalive_time_ms", 10_000),
        ("grpc.keepalive_timeout_ms", 10_000),
        ("grpc.http2.ping_timeout_ms", 10_000),
        # By default the pings stop after two, unless the client sends data too.
        ("grpc.http2.max_pings_without_data", 0),
    ]
    return grpc.insecure_channel("ipv4:" + ",".join(addresses), options)


def call_each_puzzle(channel: grpc.Channel) -> Iterator[str]:
    pieces = [
        Piece(kind=PIECE_KIND_QUEEN, row=4, column=6),
        Piece(kind=PIECE_KIND_BISHOP, row=2, column=3),
    ]
    moves = MovesServiceStub(channel).CountCombinations(CountCombinationsRequest(pieces=pieces))
    yield f"moves: {moves.count} combinations"

    queens = QueensServiceStub(channel).CountSolutions(CountSolutionsRequest(n=8))
    yield f"queens: {queens.count} solutions"

    solution = KlotskiServiceStub(channel).Solve(SolveRequest(start=Case(common_code="1A9BF0C00")))
    yield f"klotski: {solution.length} moves"

    rows = ["X..", ".XX", "..."]
    verdict = BlokusServiceStub(channel).ValidateBoard(ValidateBoardRequest(rows=rows))
    yield f"blokus: {'valid' if verdict.valid else 'invalid'}, {len(verdict.pieces)} pieces"

    board = ChessBoard(rows=4, columns=4, queens=[Square(row=0, column=0)])
    safe = SafeSquaresServiceStub(channel).CountSafeSquares(CountSafeSquaresRequest(board=board))
    yield f"safe squares: {safe.count}"


def show_error(channel: grpc.Channel) -> Iterator[str]:
    try:
        QueensServiceStub(channel).CountSolutions(CountSolutionsRequest(n=99))
    except grpc.RpcError as error:
        status = rpc_status.from_call(error) if isinstance(error, grpc.Call) else None
        if status is not None:
            for detail in status.details:
                if detail.Unpack(bad := BadRequest()):
                    yield f"error: code {status.code}, field {bad.field_violations[0].field}"
                    return
        raise


def run_batch(channel: grpc.Channel) -> Iterator[str]:
    items = [BatchItem(id=str(n), count_solutions=CountSolutionsRequest(n=n)) for n in (6, 99, 8)]
    for response in BatchServiceStub(channel).RunBatch(iter([RunBatchRequest(items=items)])):
        for answer in response.answers:
            if answer.HasField("error"):
                yield f"batch {answer.id}: code {answer.error.code}, field {answer.error.field}"
            else:
                yield f"batch {answer.id}: {answer.count_solutions.count} solutions"


def read_packed(channel: grpc.Channel) -> Iterator[str]:
    request = ListCasesRequest(group="169-0u", options=ListOptions(encoding=ENCODING_PACKED))
    cases = solved = 0
    for response in KlotskiServiceStub(channel).ListCases(request):
        codes = np.frombuffer(response.packed_codes, dtype="<u8")
        cases += codes.size
        # The top 4 of a code's 36 bits are the 2x2's cell, and 13 is the goal.
        solved += int(np.count_nonzero(codes >> 32 == 13))
    yield f"packed: {cases} cases, {solved} solved"


def save_whole_list(channel: grpc.Channel, path: str) -> str:
    """Resumes a broken stream, which gRPC does not retry once it has begun."""
    request = ListCasesRequest(options=ListOptions(encoding=ENCODING_PACKED))
    digest = hashlib.sha256()
    retry = Retry()
    with open(path, "wb") as output:

        def save_the_rest() -> None:
            for response in KlotskiServiceStub(channel).ListCases(request):
                output.write(response.packed_codes)
                digest.update(response.packed_codes)
                request.options.resume_token = response.progress.resume_token
                retry.note_progress()

        retry.run(save_the_rest)
    return f"whole list: {digest.hexdigest()}"


def report(step: Callable[[grpc.Channel], Iterator[str]], channel: grpc.Channel) -> None:
    """Prints only when the whole step has succeeded, so that another try repeats no line."""
    print(Retry().run(lambda: "\n".join(step(channel))))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with connect(sys.argv[2:]) as workers:
        for step in (call_each_puzzle, show_error, run_batch, read_packed):
            report(step, workers)
        print(save_whole_list(workers, sys.argv[1]))
