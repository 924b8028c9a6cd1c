"""Why a call, or one entry of a call, has no answer."""

import re
from typing import Any

import grpc
from google.rpc.error_details_pb2 import BadRequest, RetryInfo
from grpc_status import rpc_status

from puzzled.v1.common_pb2 import EntryError

CODES = {code.value[0]: code for code in grpc.StatusCode}


class Error(Exception):
    """`code` is a gRPC status like "UNAVAILABLE", and `field` the field at fault, if any."""

    def __init__(self, message: str, code: str = "UNKNOWN", field: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.field = field


class InvalidArgument(Error, ValueError):
    """The request is wrong, and another try will not help."""


def new(message: str, code: grpc.StatusCode, field: str | None = None) -> Error:
    kind = InvalidArgument if code == grpc.StatusCode.INVALID_ARGUMENT else Error
    return kind(message, code.name, field)


def invalid(field: str, reason: object) -> Error:
    return new(f"{field}: {reason}", grpc.StatusCode.INVALID_ARGUMENT, field)


def of_entry(error: EntryError) -> Error:
    return new(error.message, CODES[error.code], error.field or None)


def in_list(error: Error, name: str, first: int) -> Error:
    """Turns a field like `packed_cases[3]`, of a part from `first` on, into the caller's."""
    entry = re.match(r"\w+\[(\d+)](.*)", error.field or "")
    if not entry:
        return error
    field = f"{name}[{first + int(entry[1])}]{entry[2]}"
    return type(error)(str(error).replace(entry[0], field, 1), error.code, field)


def details(error: grpc.RpcError) -> list[Any]:
    status = rpc_status.from_call(error) if isinstance(error, grpc.Call) else None
    return list(status.details) if status else []


def of_call(error: grpc.RpcError) -> Error:
    bad = BadRequest()
    has_field = any(detail.Unpack(bad) for detail in details(error))
    field = bad.field_violations[0].field if has_field else None
    return new(error.details() or error.code().name, error.code(), field)


def is_transient(error: grpc.RpcError) -> bool:
    # A busy worker adds a RetryInfo. Without one, the limit is that of gRPC or of a proxy.
    is_busy = any(detail.Is(RetryInfo.DESCRIPTOR) for detail in details(error))
    return is_busy or error.code() == grpc.StatusCode.UNAVAILABLE
