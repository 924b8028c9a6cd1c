# shellcheck shell=bash
# Shared by check and time, which run in this directory.

# shellcheck disable=SC2034
languages=(go node java)

# Its protoc serves the other languages too, so that the machine needs none.
python_tools=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../clients/python")/.venv

# Installs the Python package, with its linters and protoc.
build_python() {
    # An environment of another Python cannot be upgraded in place.
    if [[ $("$python_tools/bin/python" --version 2>/dev/null) != "$(python3 --version)" ]]; then
        python3 -m venv --clear "$python_tools"
    fi
    (cd "${python_tools%/*}" && .venv/bin/pip install --quiet --disable-pip-version-check --group dev .)
}

# Each build runs in its language's directory: dependencies, stubs, then the programs.
build_go() {
    build_python
    rm -rf v1
    mkdir -p bin
    printf '#!/bin/sh\nexec "%s" -m grpc_tools.protoc "$@"\n' "$python_tools/bin/python" >bin/protoc
    chmod +x bin/protoc
    PATH=$PWD/bin:$PATH go generate
    go build -buildvcs=false -o bin/client .
    go build -buildvcs=false -o bin/timing ./timing
}

build_node() {
    npm ci --ignore-scripts --no-audit --no-fund
    rm -rf gen
    npm run generate
}

build_java() {
    rm -rf target
    mvn --batch-mode --quiet compile
}

# launch LANGUAGE client|timing ARGUMENT...
# Replaces the shell, so that a background job's pid is one that ends the program.
launch() {
    local language=$1 program=$2 command
    shift 2
    case $language in
    go) command=("bin/$program") ;;
    node) command=(node "$program.ts") ;;
    java) command=(java --enable-native-access=ALL-UNNAMED -cp 'target/classes:target/dependency/*' "example.${program^}") ;;
    esac
    cd "$language" && exec timeout 300 "${command[@]}" "$@"
}
