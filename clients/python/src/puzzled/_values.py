"""Turns plain values into messages and back, going by the messages' descriptors."""

from collections.abc import Callable, Mapping, Sized
from collections.abc import Set as AbstractSet
from functools import cache
from numbers import Integral
from typing import Any, cast

import pyarrow as pa
from google.protobuf.message import Message

from puzzled import errors


def message[M: Message](kind: type[M], /, **fields: object) -> M:
    result = kind()
    fill(result, fields, "")
    return result


def fill(target: Any, value: Any, path: str) -> None:
    """A mapping names its fields, and a tuple gives them in order. None leaves a field unset."""
    descriptor = target.DESCRIPTOR
    if shorthand := SHORTHANDS.get(descriptor.name):
        value = shorthand(value)
    if not isinstance(value, Mapping):
        names = [field.name for field in descriptor.fields]
        if (
            isinstance(value, str | AbstractSet)
            or not isinstance(value, Sized)
            or len(value) != len(names)
        ):
            raise errors.invalid(path, f"write it as ({', '.join(names)})")
        value = dict(zip(names, cast(Any, value), strict=True))
    target.SetInParent()
    for name, item in value.items():
        where = f"{path}.{name}" if path else name
        field = descriptor.fields_by_name.get(name)
        if field is None:
            known = ", ".join(descriptor.fields_by_name)
            raise errors.invalid(where, f"there is no such field; there are {known}")
        if item is None:
            continue
        if field.containing_oneof and (other := target.WhichOneof(field.containing_oneof.name)):
            raise errors.invalid(where, f"give either this or {other}")
        try:
            set_field(target, field, item, where)
        except errors.Error:
            raise
        except (TypeError, ValueError) as error:
            raise errors.invalid(where, error) from None


def set_field(target: Any, field: Any, value: Any, path: str) -> None:
    if field.is_repeated and isinstance(value, str):
        raise TypeError("give a list, not one string")
    if field.is_repeated and field.message_type:
        for index, item in enumerate(value):
            fill(getattr(target, field.name).add(), item, f"{path}[{index}]")
    elif field.is_repeated:
        getattr(target, field.name).extend(value)
    elif field.message_type:
        fill(getattr(target, field.name), value, path)
    elif field.enum_type:
        numbers = {name: number for number, name in enum_names(field.enum_type).items() if number}
        if str(value).lower() not in numbers:
            raise ValueError(f"{value!r} is none of {', '.join(numbers)}")
        setattr(target, field.name, numbers[value.lower()])
    else:
        setattr(target, field.name, value)


def case(value: Any) -> Mapping[str, Any]:
    match value.as_py() if isinstance(value, pa.Scalar) else value:
        case Integral() as code:
            return {"common_code": f"{int(code):09X}"}
        case str(text):
            return {"common_code" if len(text) == 9 else "grid": text}
        case Mapping() as notation:
            return notation
        case _:
            return {"block_list": {"blocks": value}}


def sliding_puzzle(value: Any) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        return {"text": value}
    return {"board": value} if "blocks" in value else value


def blokus_game(value: Any) -> Any:
    if isinstance(value, str):
        return {"record" if "[" in value else "variant": value}
    return {"position": value} if isinstance(value, bytes) else value


def blokus_move(value: Any) -> Mapping[str, Any]:
    if isinstance(value, Mapping):
        return value
    return {"number": int(value)} if isinstance(value, Integral) else {"cells": value}


# The messages that can be given as something shorter than their fields.
SHORTHANDS: dict[str, Callable[[Any], Any]] = {
    "Case": case,
    "SlidingPuzzle": sliding_puzzle,
    "BlokusGame": blokus_game,
    "BlokusMove": blokus_move,
}


@cache
def enum_names(enum: Any) -> dict[int, str]:
    """`METRIC_STEPS` is "steps"."""
    prefix = enum.values[0].name.removesuffix("UNSPECIFIED")
    return {value.number: value.name.removeprefix(prefix).lower() for value in enum.values}


def plain(source: Any) -> Any:
    """A dictionary, in which a square is a pair and a field that is not set is None."""
    if source.DESCRIPTOR.name == "Square":
        return source.row, source.column
    return {field.name: plain_field(source, field) for field in source.DESCRIPTOR.fields}


def plain_field(source: Any, field: Any) -> Any:
    value = getattr(source, field.name)
    if field.is_repeated:
        return list(map(plain, value) if field.message_type else value)
    if field.has_presence and not source.HasField(field.name):
        return None
    if field.enum_type:
        return enum_names(field.enum_type).get(value, value)
    return plain(value) if field.message_type else value
