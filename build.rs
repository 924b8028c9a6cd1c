//! Compiles `proto/` into the messages, stubs and JSON forms of the API.

#[cfg(feature = "grpc")]
use std::{env, error::Error, fs, path::PathBuf};

#[cfg(feature = "grpc")]
use prost_types::{FileDescriptorProto, MethodDescriptorProto, ServiceDescriptorProto};

/// `CountCases` as `count_cases`.
#[cfg(feature = "grpc")]
fn snake_case(name: &str) -> String {
    let word_start =
        |(at, letter): (usize, char)| (at > 0 && letter.is_uppercase()).then_some('_').into_iter().chain([letter]);
    name.char_indices().flat_map(word_start).collect::<String>().to_lowercase()
}

/// `.puzzled.v1.Case` as `Case`.
#[cfg(feature = "grpc")]
fn short_name(name: &str) -> &str {
    name.trim_start_matches(".puzzled.v1.")
}

/// A call of the macro `service!`, which the client and the worker each define in their own way.
#[cfg(feature = "grpc")]
fn service(service: &ServiceDescriptorProto) -> String {
    let name = service.name();
    let module = snake_case(name);
    let mut text = format!("service! {{ {module}_client::{name}Client, {module}_server::{{{name}, {name}Server}};\n");
    for method in &service.method {
        let kind = match (method.client_streaming(), method.server_streaming()) {
            (false, false) => "unary",
            (false, true) => "streaming",
            (true, _) => "bidirectional",
        };
        let request = short_name(method.input_type());
        let response = short_name(method.output_type());
        let function = snake_case(method.name());
        text += &format!("    {kind} {function}({request}) -> {response} as {}Stream;\n", method.name());
    }
    text + "}\n"
}

/// A call of the client's `listing!` or `tracking!`, if the method is a stream that can be sharded and resumed.
#[cfg(feature = "grpc")]
fn resumable(files: &[FileDescriptorProto], method: &MethodDescriptorProto) -> Option<String> {
    let message = |name: &str| files.iter().flat_map(|file| &file.message_type).find(|message| message.name() == name);
    let request = short_name(method.input_type());
    let response = short_name(method.output_type());
    let options = message(request)?.field.iter().find(|field| field.name() == "options")?;
    let has_eighths = message(response)?.field.iter().any(|field| field.name() == "eighths");
    match short_name(options.type_name()) {
        _ if !method.server_streaming() => None,
        "ListOptions" => Some(format!("listing!({request} => {response});\n")),
        "CountOptions" if has_eighths => {
            Some(format!("tracking!({request} => {response}, {});\n", snake_case(response)))
        }
        "CountOptions" => Some(format!("tracking!({request} => {response});\n")),
        _ => None,
    }
}

#[cfg(feature = "grpc")]
fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");

    // The batch service imports every other file.
    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_imports(true).include_source_info(true).open_file("puzzled/v1/batch.proto")?;
    let encoded = compiler.encode_file_descriptor_set();
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), &encoded)?;

    let stubs = || tonic_prost_build::configure().codec_path("crate::api::codec::Codec");
    let mut messages = tonic_prost_build::Config::new();
    messages.prost_path("crate::api::quick_prost");
    stubs().build_server(false).bytes(".").compile_fds_with_config(compiler.file_descriptor_set(), messages)?;

    // The servers are apart, since they take their responses in wire form.
    fs::create_dir_all(out.join("servers"))?;
    let mut servers = stubs().build_client(false).out_dir(out.join("servers"));
    let files = compiler.file_descriptor_set().file;
    for method in files.iter().flat_map(|file| &file.service).flat_map(|service| &service.method) {
        let response = method.output_type().replace(".puzzled.v1.", "crate::api::");
        servers = servers.extern_path(method.output_type(), format!("crate::api::encoded::Encoded<{response}>"));
    }
    servers.extern_path(".puzzled.v1", "crate::api").compile_fds(compiler.file_descriptor_set())?;
    fs::write(out.join("services.rs"), files.iter().flat_map(|file| &file.service).map(service).collect::<String>())?;
    let methods = files.iter().flat_map(|file| &file.service).flat_map(|service| &service.method);
    fs::write(out.join("resumable.rs"), methods.filter_map(|method| resumable(&files, method)).collect::<String>())?;
    pbjson_build::Builder::new().register_descriptors(&encoded)?.emit_fields().build(&[".puzzled"])?;
    Ok(())
}

#[cfg(not(feature = "grpc"))]
fn main() {}
