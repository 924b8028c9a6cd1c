//! Compiles `proto/` into the messages and stubs of the API. A method is declared only there: this also writes
//! lists of the methods, as calls of macros that the client and the worker define.

fn main() {
    #[cfg(feature = "grpc")]
    generate::all().expect("the protos compile");
}

#[cfg(feature = "grpc")]
mod generate {
    use std::{collections::BTreeSet, env, error::Error, fs, path::PathBuf};

    use prost_types::{
        DescriptorProto, FileDescriptorSet, MethodDescriptorProto, ServiceDescriptorProto,
        field_descriptor_proto::{Label, Type},
    };

    pub fn all() -> Result<(), Box<dyn Error>> {
        println!("cargo::rerun-if-changed=proto");
        let paths: BTreeSet<_> = fs::read_dir("proto/puzzled/v1")?.flatten().map(|entry| entry.path()).collect();
        let protos = paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "proto"));
        let mut compiler = protox::Compiler::new(["proto"])?;
        compiler.include_imports(true).include_source_info(true).open_files(protos)?;
        let api = Api(compiler.file_descriptor_set());

        let out = PathBuf::from(env::var("OUT_DIR")?);
        let descriptors = compiler.encode_file_descriptor_set();
        fs::write(out.join("descriptors.bin"), &descriptors)?;
        tonic_prost_build::configure().build_server(false).bytes(".").compile_fds(api.0.clone())?;
        pbjson_build::Builder::new().register_descriptors(&descriptors)?.emit_fields().build(&[".puzzled"])?;
        tonic_prost_build::configure().bytes(".").compile_fds(api.undecoded_batch())?;

        // The servers take and give bytes, so that messages are decoded and encoded on the pool, within the budget.
        fs::create_dir_all(out.join("servers"))?;
        let mut servers = tonic_prost_build::configure().build_client(false).out_dir(out.join("servers"));
        for method in api.methods() {
            let response = format!("crate::service::Encoded<crate::api::{}>", short_name(method.output_type()));
            servers = servers.extern_path(method.input_type(), "::bytes::Bytes");
            servers = servers.extern_path(method.output_type(), response);
        }
        servers
            .codec_path("crate::service::Codec")
            .extern_path(".puzzled.v1", "crate::api")
            .compile_fds(api.0.clone())?;

        let write = |name: &str, calls: Vec<String>| fs::write(out.join(name), calls.concat());
        write("services.rs", api.services().map(service).collect())?;
        write("routes.rs", vec![routes(api.services())])?;
        write("requests.rs", api.methods().map(|method| api.request(method)).collect())?;
        write("pages.rs", api.methods().filter_map(|method| api.page(method)).collect())?;
        write("resumable.rs", api.methods().filter_map(|method| api.resumable(method)).collect())?;
        write("batch_items.rs", vec![api.batch_items()])?;
        Ok(())
    }

    /// `CountCases` as `count_cases`.
    fn snake_case(name: &str) -> String {
        let words = name.char_indices().map(|(at, letter)| match at > 0 && letter.is_uppercase() {
            true => format!("_{letter}"),
            false => letter.into(),
        });
        words.collect::<String>().to_lowercase()
    }

    /// `.puzzled.v1.Case` as `Case`.
    fn short_name(name: &str) -> &str {
        name.trim_start_matches(".puzzled.v1.")
    }

    fn service(service: &ServiceDescriptorProto) -> String {
        let name = service.name();
        let module = snake_case(name);
        let mut text =
            format!("service! {{ {module}_client::{name}Client, {module}_server::{{{name}, {name}Server}};\n");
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

    fn routes<'a>(services: impl Iterator<Item = &'a ServiceDescriptorProto>) -> String {
        let servers =
            services.map(|service| format!("{}_server::{}Server,", snake_case(service.name()), service.name()));
        format!("routes!({});", servers.collect::<String>())
    }

    struct Api(FileDescriptorSet);

    impl Api {
        fn services(&self) -> impl Iterator<Item = &ServiceDescriptorProto> {
            self.0.file.iter().flat_map(|file| &file.service)
        }

        fn methods(&self) -> impl Iterator<Item = &MethodDescriptorProto> {
            self.services().flat_map(|service| &service.method)
        }

        fn message(&self, name: &str) -> &DescriptorProto {
            let mut messages = self.0.file.iter().flat_map(|file| &file.message_type);
            messages.find(|message| message.name() == short_name(name)).expect("no message is nested in another")
        }

        /// Names the types in a request's repeated fields, whose sizes bound its size once it is decoded.
        fn request(&self, method: &MethodDescriptorProto) -> String {
            let mut elements = String::new();
            let mut messages = vec![self.message(method.input_type())];
            while let Some(message) = messages.pop() {
                for field in &message.field {
                    if field.r#type() == Type::Message {
                        messages.push(self.message(field.type_name()));
                    }
                    if field.label() == Label::Repeated {
                        elements += &match field.r#type() {
                            Type::Message => format!("api::{},", short_name(field.type_name())),
                            Type::String => "String,".into(),
                            Type::Bytes => "Bytes,".into(),
                            // A packed number may take one byte, where any other element takes two.
                            _ => "[u64; 2],".into(),
                        };
                    }
                }
            }
            format!("request!({}: {elements});\n", short_name(method.input_type()))
        }

        /// Names the readable and the packed fields of a list's response.
        fn page(&self, method: &MethodDescriptorProto) -> Option<String> {
            let response = self.message(method.output_type());
            response.field.iter().find(|field| short_name(field.type_name()) == "ListProgress")?;
            let readable = response.field.iter().find(|field| field.label() == Label::Repeated)?;
            let record = if readable.r#type() == Type::String { "String" } else { short_name(readable.type_name()) };
            let packed = response.field.iter().filter(|field| field.r#type() == Type::Bytes);
            let packed: String = packed.map(|field| format!(", {}", field.name())).collect();
            let has_arrow = response.field.iter().any(|field| short_name(field.type_name()) == "ArrowBatch");
            let bulk = if has_arrow { format!("bulk_page!({});\n", response.name()) } else { String::new() };
            Some(format!("page!({}, {}: {record}{packed});\n{bulk}", response.name(), readable.name()))
        }

        /// Names a stream that can be sharded and resumed.
        fn resumable(&self, method: &MethodDescriptorProto) -> Option<String> {
            let request = short_name(method.input_type());
            let response = short_name(method.output_type());
            let options = self.message(request).field.iter().find(|field| field.name() == "options")?;
            let has_eighths = self.message(response).field.iter().any(|field| field.name() == "eighths");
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

        /// Names each kind of batch item, with its request.
        fn batch_items(&self) -> String {
            let requests = self.message("BatchItem").field.iter().filter(|field| field.r#type() == Type::Message);
            let kinds = requests.map(|field| {
                let (first, rest) = field.json_name().split_at(1);
                format!("{}{rest}({}),", first.to_uppercase(), short_name(field.type_name()))
            });
            format!("batch_items!({});", kinds.collect::<String>())
        }

        /// The messages of a batch as the worker reads and writes them. On the wire a message is the same as its
        /// bytes, so each item's request can be left as bytes, and be handled like a call of its own.
        fn undecoded_batch(&self) -> FileDescriptorSet {
            let mut messages = Vec::new();
            for name in ["BatchItem", "BatchAnswer", "RunBatchRequest", "RunBatchResponse"] {
                let mut message = self.message(name).clone();
                for field in message.field.iter_mut().filter(|field| field.r#type() == Type::Message) {
                    if field.label() == Label::Repeated {
                        field.type_name = Some(field.type_name().replace(".puzzled.v1.", ".undecoded."));
                    } else {
                        field.type_name = None;
                        field.set_type(Type::Bytes);
                    }
                }
                messages.push(message);
            }
            // Items without fields take no memory, so this form of the request counts them for nothing.
            let mut counted = self.message("RunBatchRequest").clone();
            counted.name = Some("CountedItems".into());
            counted.field[0].type_name = Some(".google.protobuf.Empty".into());
            messages.push(counted);

            let file = prost_types::FileDescriptorProto {
                package: Some("undecoded".into()),
                syntax: Some("proto3".into()),
                message_type: messages,
                ..Default::default()
            };
            FileDescriptorSet { file: vec![file] }
        }
    }
}
