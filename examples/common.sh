# shellcheck shell=bash
# Shared by check and time, which run in this directory.

# shellcheck disable=SC2034
languages=(python go node java)

# Each build runs in its language's directory: dependencies, stubs, then the programs.
build_python() {
    # An environment of another Python cannot be upgraded in place.
    if [[ $(.venv/bin/python --version 2>/dev/null) != "$(python3 --version)" ]]; then python3 -m venv --clear .venv; fi
    .venv/bin/pip install --quiet --disable-pip-version-check -r requirements.txt
    rm -rf puzzled
    PATH=$PWD/.venv/bin:$PATH python -m grpc_tools.protoc -I ../../proto --python_out=. \
        --grpc_python_out=. --mypy_out=quiet:. --mypy_grpc_out=quiet:. ../../proto/puzzled/v1/*.proto
}

build_go() {
    # Borrow the protoc of the Python example, so that the machine needs none.
    rm -rf v1
    mkdir -p bin
    printf '#!/bin/sh\nexec "%s" -m grpc_tools.protoc "$@"\n' "${PWD%/go}/python/.venv/bin/python" >bin/protoc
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
    python) command=(.venv/bin/python "$program.py") ;;
    go) command=("bin/$program") ;;
    node) command=(node "$program.ts") ;;
    java) command=(java --enable-native-access=ALL-UNNAMED -cp 'target/classes:target/dependency/*' "example.${program^}") ;;
    esac
    cd "$language" && exec timeout 300 "${command[@]}" "$@"
}
