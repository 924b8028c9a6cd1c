//! `--format arrow` and `--format parquet`. The Python package's tests read the same files with other programs.

use std::fs;

use arrow_array::{
    Array, RecordBatch, RecordBatchReader,
    cast::AsArray,
    types::{Int64Type, UInt8Type, UInt16Type, UInt32Type},
};
use arrow_ipc::reader::StreamReader;
use arrow_schema::DataType;
use bytes::Bytes;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;

use crate::{
    command::{Folder, run},
    common::Process,
};

const FORMATS: [&str; 2] = ["arrow", "parquet"];

fn value(column: &dyn Array, row: usize) -> String {
    let items = |list: &dyn Array| (0..list.len()).map(|item| value(list, item)).collect::<Vec<_>>();
    match column.data_type() {
        _ if column.is_null(row) => String::new(),
        DataType::Int64 => format!("{:09X}", column.as_primitive::<Int64Type>().value(row)),
        DataType::UInt32 => column.as_primitive::<UInt32Type>().value(row).to_string(),
        DataType::UInt16 => column.as_primitive::<UInt16Type>().value(row).to_string(),
        DataType::UInt8 => column.as_primitive::<UInt8Type>().value(row).to_string(),
        DataType::Utf8 => column.as_string::<i32>().value(row).into(),
        DataType::List(_) => items(&column.as_list::<i32>().value(row)).join(" "),
        _ => items(&column.as_fixed_size_list().value(row)).concat(),
    }
}

/// What a command writes, as the lines of a CSV file.
fn table(command: &str, format: &str) -> Vec<String> {
    let bytes = Bytes::from(run(&format!("{command} --format {format}")).bytes());
    let batches: Box<dyn RecordBatchReader> = match format {
        "arrow" => Box::new(StreamReader::try_new(&*bytes, None).unwrap()),
        _ => Box::new(ParquetRecordBatchReader::try_new(bytes.clone(), 1000).unwrap()),
    };
    let header = batches.schema().fields().iter().map(|field| field.name().clone()).collect::<Vec<_>>().join(",");
    let rows = |batch: RecordBatch| {
        let line = move |row| batch.columns().iter().map(|column| value(column, row)).collect::<Vec<_>>().join(",");
        (0..).map(line)
    };
    let rows = batches.map(Result::unwrap).flat_map(|batch| rows(batch.clone()).take(batch.num_rows()));
    [header].into_iter().chain(rows).collect()
}

#[test]
fn a_table_has_the_columns_and_rows_of_the_csv() {
    let lists = [
        "queens list 10",
        "queens list 3",
        "queens list 9 --sample 20 --seed 5",
        "moves list Qg4 Bd6 Ra1 --limit 3000",
        "moves list Ra5 Bb2 --side 5",
        "klotski cases --type 169",
        "klotski cases --limit 0",
        "klotski explore 1A9BF0C00",
    ];
    for list in lists {
        let csv = run(&format!("{list} --format csv")).lines();
        FORMATS.iter().for_each(|format| assert!(table(list, format) == csv, "{list} as {format}"));
    }
}

#[test]
fn a_case_has_its_group_its_cells_and_a_null_if_it_is_unsolvable() {
    let list = "klotski cases --type 169 --with-info --with-length --with-grid";
    let csv = run(&format!("{list} --format csv")).lines();
    for format in FORMATS {
        let table = table(list, format);
        assert_eq!(table[0], "common_code,type_id,pattern_id,group,case_id,length,grid,cells");
        assert!(table.contains(&"1A9BF0C00,169,0,169-0u,7472,81,BAAC/BAAC/DEEF/DGHF/I..J,24422442211223323003".into()));
        assert_eq!(table.len(), csv.len());
        for (line, expected) in table.iter().zip(&csv).skip(1) {
            let [code, _, _, group, case_id, length, grid, _] = line.split(',').collect::<Vec<_>>()[..] else {
                panic!()
            };
            assert_eq!(format!("{code},{group}-{case_id},{length},{grid}"), *expected);
        }
        assert_eq!(table.iter().filter(|line| line.contains(",,")).count(), 65_880 - 53_954);
    }
}

#[test]
fn a_case_has_its_neighbors() {
    let list = "klotski explore 1A9BF0C00 --depth 6 --edges";
    for format in FORMATS {
        let table = table(list, format);
        assert_eq!(table[0], "common_code,distance,neighbors");
        let lines: Vec<_> = table[1..].iter().map(|line| line.replace(',', " ").trim_end().to_owned()).collect();
        assert_eq!(lines, run(list).lines());
    }
}

#[test]
fn a_file_is_the_same_alone_over_workers_and_as_merged_shards() {
    let workers = [Process::start(&[]), Process::start(&[])];
    // The first has several row groups, and the second has empty shards.
    for list in ["klotski cases --shard I/40 --with-length", "queens list 4 --shard I/1"] {
        for format in FORMATS {
            let command = format!("{} --format {format}", list.replace('I', "0"));
            let whole = run(&command).bytes();
            assert!(run(&format!("{command} --server {},{}", workers[0].address, workers[1].address)).bytes() == whole);
        }
    }
    for list in ["klotski cases --type 169 --with-info --with-length --with-grid", "queens list 4", "queens list 3"] {
        for format in FORMATS {
            let folder = Folder::new();
            for index in 0..4 {
                folder.run(&format!("{list} --format {format} --shard {index}/4 --output {index}.{format}")).text();
            }
            assert!(
                folder.run("merge .").bytes() == run(&format!("{list} --format {format}")).bytes(),
                "{list} {format}"
            );
        }
    }
}

#[test]
fn a_folder_of_parquet_shards_holds_nothing_else_and_is_checked() {
    let folder = Folder::new();
    let shard =
        |index, more| folder.run(&format!("queens list 9 -f parquet --shard {index}/3 -o {index}.parquet {more}"));
    let check = || folder.run("merge . --check");
    shard(0, "").text();
    shard(2, "").text();
    check().is_refused("1 of 3 shards missing: 1");
    shard(1, "--limit 2").text();
    check().is_refused("cut off by --limit");
    shard(1, "").text();
    assert_eq!(folder.names(), ["0.parquet", "1.parquet", "2.parquet"]);
    assert_eq!(check().text(), "all 3 shards are whole\n");
    assert!(shard(1, "").errors.contains("already finished"));

    folder.run("merge . --output all.parquet").is_refused("each row twice");
    folder.run("queens list 4 --output other.parquet").is_refused("give --format parquet");
    folder.run("queens list 4 --output other.parquet --format parquet").text();
    check().is_refused("other.parquet: it is no shard");
    fs::remove_file(folder.path("other.parquet")).unwrap();

    let mut bytes = fs::read(folder.path("1.parquet")).unwrap();
    bytes[40] ^= 1;
    folder.write("1.parquet", &bytes);
    check().is_refused("1.parquet: the file has changed");
    folder.write("1.parquet", &bytes[..bytes.len() - 1]);
    check().is_refused("1.parquet is cut off or damaged");
    assert_eq!(shard(1, "").errors, "");
    check().text();
}
