//! Compiles `proto/` into the messages, stubs and JSON forms of the API.

use std::{env, error::Error, fs, path::PathBuf};

const RECORD_STREAMS: [&str; 8] = [
    "ListCombinations",
    "ListSolutions",
    "ListCases",
    "ListGroups",
    "Explore",
    "ListPlacements",
    "MarkBoard",
    "RunBatch",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");

    // The batch service imports every other file.
    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_imports(true).include_source_info(true).open_file("puzzled/v1/batch.proto")?;
    let encoded = compiler.encode_file_descriptor_set();
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), &encoded)?;

    let stubs = || tonic_prost_build::configure().codec_path("crate::api::codec::Codec");
    stubs().build_server(false).bytes(".").compile_fds(compiler.file_descriptor_set())?;

    // The servers are apart, since their streams of records are made in wire form.
    fs::create_dir_all(out.join("servers"))?;
    let mut servers = stubs().build_client(false).out_dir(out.join("servers"));
    for method in RECORD_STREAMS {
        let encoded = format!("crate::service::Encoded<crate::api::{method}Response>");
        servers = servers.extern_path(format!(".puzzled.v1.{method}Response"), encoded);
    }
    servers.extern_path(".puzzled.v1", "crate::api").compile_fds(compiler.file_descriptor_set())?;
    pbjson_build::Builder::new().register_descriptors(&encoded)?.emit_fields().build(&[".puzzled"])?;
    Ok(())
}
