package main

// The protos' go_package is puzzled/v1, so in a module named puzzled the stubs belong in v1/.
//go:generate go build -o bin/ google.golang.org/protobuf/cmd/protoc-gen-go google.golang.org/grpc/cmd/protoc-gen-go-grpc
//go:generate sh -c "protoc -I ../../proto --plugin=bin/protoc-gen-go --plugin=bin/protoc-gen-go-grpc --go_out=module=puzzled:. --go-grpc_out=module=puzzled:. ../../proto/puzzled/v1/*.proto"
