"""pyarrow, Polars and DuckDB read what the command writes."""

import subprocess

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import ALL_CASES, digest

CASES = ["puzzled", "klotski", "cases"]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    for index in range(4):
        output = ["--output", folder / f"{index}.parquet", "--format", "parquet"]
        subprocess.run([*CASES, "--shard", f"{index}/4", *output], check=True)
    subprocess.run(["puzzled", "merge", "--check", folder], check=True)
    return folder


def test_a_folder_of_shards_is_a_dataset(dataset):
    assert digest(pq.read_table(dataset)["common_code"].chunks) == ALL_CASES
    assert digest([pl.read_parquet(dataset)["common_code"]]) == ALL_CASES
    assert digest(duckdb.read_parquet(f"{dataset}/*").fetchnumpy().values()) == ALL_CASES


def test_an_arrow_stream_is_read(tmp_path):
    path = tmp_path / "cases.arrows"
    subprocess.run([*CASES, "--format", "arrow", "--output", path], check=True)
    assert digest(batch["common_code"] for batch in pa.ipc.open_stream(path)) == ALL_CASES
    assert digest([pl.read_ipc_stream(path)["common_code"]]) == ALL_CASES
    assert digest(duckdb.from_arrow(pa.ipc.open_stream(path)).fetchnumpy().values()) == ALL_CASES


def test_every_column_is_read_alike_and_a_mean_leaves_out_the_unsolvable(tmp_path, client):
    path = tmp_path / "169.parquet"
    columns = ["--with-info", "--with-length", "--with-grid"]
    subprocess.run([*CASES, "--type", "169", *columns, "-f", "parquet", "-o", path], check=True)
    cases = client.klotski.cases(type_id=169, with_info=True, with_length=True, with_grid=True)
    rows = cases.read_all().to_pylist()
    assert pq.read_table(path).to_pylist() == rows
    assert pl.read_parquet(path).to_dicts() == rows
    assert duckdb.read_parquet(str(path)).fetchall() == [tuple(row.values()) for row in rows]

    lengths = [row["length"] for row in rows if row["length"] is not None]
    assert (len(lengths), max(lengths)) == (53_954, 93)
    assert pl.read_parquet(path)["length"].mean() == pytest.approx(sum(lengths) / len(lengths))
