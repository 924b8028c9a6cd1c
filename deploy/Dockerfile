# From the repository's root: docker build -f deploy/Dockerfile -t puzzled .

# Any image with Rust, a C compiler and a static C library.
ARG RUST_IMAGE=rust:1.100-trixie

FROM ${RUST_IMAGE} AS build
WORKDIR /src
COPY . .
# Naming the target keeps crt-static away from procedural macros, which cannot be static.
RUN target=$(rustc --print host-tuple) \
    && RUSTFLAGS='-C target-feature=+crt-static -C strip=symbols' \
       cargo build --release --locked --bin puzzled --target "$target" \
    && mv "target/$target/release/puzzled" /puzzled \
    && rm -r target

FROM scratch
COPY --from=build /puzzled /usr/local/bin/puzzled
# Nothing outside the container could reach the built-in default, which is loopback.
# A settings file, PUZZLED__SERVER__LISTEN and --listen all override this variable.
ENV PATH=/usr/local/bin PUZZLED_DEFAULT_LISTEN=[::]:50051
# A number, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
EXPOSE 50051
ENTRYPOINT ["puzzled"]
CMD ["serve"]
