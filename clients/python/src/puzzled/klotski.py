"""Klotski: `Client.klotski`."""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from itertools import batched
from typing import Any, Unpack

import pyarrow as pa

from puzzled import _batches, errors
from puzzled._calls import Workers
from puzzled._lists import reader, spread
from puzzled._values import message, plain
from puzzled.types import (
    Case,
    CaseListOptions,
    Description,
    Filters,
    Goal,
    Group,
    Hint,
    ListOptions,
    Metric,
    Notation,
    Solution,
    Type,
)
from puzzled.v1 import klotski_pb2 as api

# The most cases of one call.
MOST_DESCRIBED = 5_000
MOST_CONVERTED = 262_144
MOST_HINTED = 2_048
# So many requests for hints in a message keep a worker's threads busy, and fit the smallest worker.
HINT_REQUESTS = 16


def nested(fields: Mapping[str, Any], name: str, keys: Iterable[str]) -> dict[str, Any]:
    """Moves some keyword arguments into the message that the API has them in."""
    inner = {key: fields[key] for key in keys if key in fields}
    return {key: value for key, value in fields.items() if key not in inner} | {name: inner}


def with_difficulty(fields: Mapping[str, Any]) -> dict[str, Any]:
    return nested(fields, "difficulty", api.Difficulty.DESCRIPTOR.fields_by_name)


def packed_codes(codes: Any) -> bytes:
    """A column of a table is taken whole, which is far quicker than number by number."""
    if isinstance(codes, bytes | bytearray):
        raise errors.invalid("codes", "give a list of numbers, not bytes")
    try:
        is_column = hasattr(codes, "__arrow_c_stream__")
        column = pa.chunked_array(codes if is_column else [pa.array(codes)])
        if pa.types.is_struct(column.type):
            raise TypeError("give the column of common codes, not the whole table")
        # A cast alone would read text as decimal numbers.
        if not (pa.types.is_integer(column.type) or pa.types.is_null(column.type)):
            raise TypeError(f"give whole numbers, like 0x1A9BF0C00, not {column.type}")
        whole = pa.concat_arrays([pa.array([], pa.int64()), *column.cast(pa.int64()).chunks])
    except OverflowError:
        raise errors.invalid("codes", "a number is too large for a common code") from None
    except (pa.ArrowException, TypeError) as error:
        raise errors.invalid("codes", error) from None
    if whole.null_count:
        raise errors.invalid(f"codes[{whole.to_pylist().index(None)}]", "it is null")
    return bytes(whole.buffers()[1] or b"")[: 8 * len(whole)]


class Klotski:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers

    def cases(self, **options: Unpack[CaseListOptions]) -> pa.RecordBatchReader:
        """The cases that pass the filters, in ascending order of their common codes."""
        fields = nested(with_difficulty(options), "options", ListOptions.__optional_keys__)
        fields["options"]["encoding"] = "arrow"
        return reader(spread(self._workers, message(api.ListCasesRequest, **fields)))

    def count(self, **filters: Unpack[Filters]) -> int:
        """How many cases pass the filters."""
        request = message(api.CountCasesRequest, **with_difficulty(filters))
        return int(self._workers.call(request).count)

    def solve(
        self, start: Case, *, with_nearest_goals: bool = False, **goal: Unpack[Goal]
    ) -> Solution:
        """A shortest solution, if there is one."""
        request = message(
            api.SolveRequest, start=start, with_nearest_goals=with_nearest_goals, **goal
        )
        solution: Solution = plain(self._workers.call(request))
        return solution

    def hint(self, start: Case, **goal: Unpack[Goal]) -> Hint:
        """The length left, and every move that begins a shortest solution."""
        hint: Hint = plain(self._workers.call(message(api.HintRequest, start=start, **goal)))
        return hint

    def hints(self, codes: Iterable[int], *, metric: Metric = "moves") -> pa.RecordBatchReader:
        """The hints of many common codes, a row for each, in their order."""
        packed = packed_codes(codes)
        size = 8 * MOST_HINTED
        # Even without codes there is one request, whose answer has the schema.
        requests = (
            {"packed_cases": packed[at : at + size], "metric": metric, "as_arrow": True}
            for at in range(0, max(len(packed), 1), size)
        )

        def pages() -> Iterator[Any]:
            answers = _batches.in_order(self._workers, "hint_cases", requests, HINT_REQUESTS)
            for index, answer in enumerate(answers):
                if isinstance(answer, errors.Error):
                    raise errors.in_list(answer, "codes", index * MOST_HINTED)
                yield api.HintCasesResponse(arrow=answer["arrow"])

        return reader(pages())

    def explore(
        self,
        start: Case,
        *,
        metric: Metric = "moves",
        max_depth: int | None = None,
        furthest_only: bool = False,
        with_edges: bool = False,
        limit: int | None = None,
    ) -> pa.RecordBatchReader:
        """The cases that a case reaches, nearest first."""
        request = message(
            api.ExploreRequest,
            start=start,
            metric=metric,
            max_depth=max_depth,
            furthest_only=furthest_only,
            with_edges=with_edges,
            limit=limit,
            encoding="arrow",
        )
        return reader(self._workers.stream(request))

    def describe(self, cases: Iterable[Case]) -> list[Description | errors.Error]:
        """Each case in every notation, with its group. A bad case has an error in its place."""
        if isinstance(cases, str):
            raise errors.invalid("cases", "give a list, not one string")
        chunks = batched(cases, MOST_DESCRIBED, strict=False)
        requests = (message(api.DescribeCasesRequest, cases=chunk) for chunk in chunks)
        return [
            errors.in_list(errors.of_entry(each.error), "cases", index * MOST_DESCRIBED)
            if each.HasField("error")
            else plain(each.description)
            for index, request in enumerate(requests)
            for each in self._workers.call(request).cases
        ]

    def convert(self, cases: Iterable[int], source: Notation, target: Notation) -> list[int]:
        """Turns cases from one notation into another, each as the number of its packed form."""
        given, wanted = ("I" if notation == "short_code" else "Q" for notation in (source, target))
        converted = array(wanted)
        for chunk in batched(cases, MOST_CONVERTED, strict=False):
            try:
                packed = array(given, chunk).tobytes()
            except (OverflowError, TypeError) as error:
                raise errors.invalid("cases", error) from None
            request = message(
                api.ConvertCasesRequest, source=source, target=target, packed_cases=packed
            )
            try:
                converted.frombytes(self._workers.call(request).packed_cases)
            except errors.Error as error:
                raise errors.in_list(error, "cases", len(converted)) from None
        return converted.tolist()

    def types(self) -> list[Type]:
        """The 203 mixes of blocks."""
        return [plain(each) for each in self._workers.call(api.ListTypesRequest()).types]

    def groups(self, type_id: int | None = None, pattern_id: int | None = None) -> list[Group]:
        """The groups of cases that reach each other by sliding."""
        request = message(api.ListGroupsRequest, type_id=type_id, pattern_id=pattern_id)
        return [plain(group) for page in self._workers.stream(request) for group in page.groups]

    def group(self, group: str) -> Group:
        """One group, by an id like "169-0u"."""
        request = message(api.DescribeGroupRequest, group=group)
        described: Group = plain(self._workers.call(request).group)
        return described
