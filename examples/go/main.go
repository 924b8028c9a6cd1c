// A tour of the puzzled API.
package main

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"
	"google.golang.org/grpc/status"

	pb "puzzled/v1"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: client OUTPUT_FILE IP:PORT...")
	}
	ctx := context.Background()
	conn, err := connect(os.Args[2:])
	check(err)
	defer conn.Close()
	for _, next := range []step{callEachPuzzle, showError, runBatch, readPacked} {
		lines, err := new(retry).run(func() ([]string, error) { return next(ctx, conn) })
		check(err)
		fmt.Println(strings.Join(lines, "\n"))
	}
	saveWholeList(ctx, conn, os.Args[1])
}

// A step returns its lines and does not print them, so that another try repeats none.
type step func(context.Context, *grpc.ClientConn) (lines []string, err error)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func connect(addresses []string) (*grpc.ClientConn, error) {
	config, err := os.ReadFile("../service-config.json")
	if err != nil {
		return nil, err
	}
	// grpc-go has no target syntax for a list of addresses.
	var state resolver.State
	for _, address := range addresses {
		state.Addresses = append(state.Addresses, resolver.Address{Addr: address})
	}
	workers := manual.NewBuilderWithScheme("workers")
	workers.InitialState(state)
	return grpc.NewClient("workers:///puzzled",
		grpc.WithResolvers(workers),
		grpc.WithDefaultServiceConfig(string(config)),
		// Without pings, a call to a worker that has vanished would wait for ever.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 10 * time.Second}),
		grpc.WithTransportCredentials(insecure.NewCredentials()))
}

func callEachPuzzle(ctx context.Context, conn *grpc.ClientConn) (lines []string, err error) {
	moves, err := pb.NewMovesServiceClient(conn).CountCombinations(ctx, &pb.CountCombinationsRequest{
		Pieces: []*pb.Piece{
			{Kind: pb.PieceKind_PIECE_KIND_QUEEN, Row: 4, Column: 6},
			{Kind: pb.PieceKind_PIECE_KIND_BISHOP, Row: 2, Column: 3},
		},
	})
	if err != nil {
		return nil, err
	}
	lines = append(lines, fmt.Sprintf("moves: %d combinations", moves.GetCount()))

	queens, err := pb.NewQueensServiceClient(conn).CountSolutions(ctx, &pb.CountSolutionsRequest{N: 8})
	if err != nil {
		return nil, err
	}
	lines = append(lines, fmt.Sprintf("queens: %d solutions", queens.GetCount()))

	solution, err := pb.NewKlotskiServiceClient(conn).Solve(ctx, &pb.SolveRequest{
		Start: &pb.Case{Notation: &pb.Case_CommonCode{CommonCode: "1A9BF0C00"}},
	})
	if err != nil {
		return nil, err
	}
	lines = append(lines, fmt.Sprintf("klotski: %d moves", solution.GetLength()))

	verdict, err := pb.NewBlokusServiceClient(conn).ValidateBoard(ctx, &pb.ValidateBoardRequest{
		Rows: []string{"X..", ".XX", "..."},
	})
	if err != nil {
		return nil, err
	}
	word := "invalid"
	if verdict.GetValid() {
		word = "valid"
	}
	lines = append(lines, fmt.Sprintf("blokus: %s, %d pieces", word, len(verdict.GetPieces())))

	safe, err := pb.NewSafeSquaresServiceClient(conn).CountSafeSquares(ctx, &pb.CountSafeSquaresRequest{
		Board: &pb.ChessBoard{Rows: 4, Columns: 4, Queens: []*pb.Square{{Row: 0, Column: 0}}},
	})
	if err != nil {
		return nil, err
	}
	lines = append(lines, fmt.Sprintf("safe squares: %d", safe.GetCount()))
	return lines, nil
}

func showError(ctx context.Context, conn *grpc.ClientConn) (lines []string, err error) {
	_, err = pb.NewQueensServiceClient(conn).CountSolutions(ctx, &pb.CountSolutionsRequest{N: 99})
	for _, detail := range status.Convert(err).Details() {
		if bad, ok := detail.(*errdetails.BadRequest); ok {
			lines = append(lines, fmt.Sprintf("error: code %d, field %s", status.Code(err), bad.GetFieldViolations()[0].GetField()))
			return lines, nil
		}
	}
	return nil, err
}

func runBatch(ctx context.Context, conn *grpc.ClientConn) (lines []string, err error) {
	var items []*pb.BatchItem
	for _, n := range []uint32{6, 99, 8} {
		request := &pb.BatchItem_CountSolutions{CountSolutions: &pb.CountSolutionsRequest{N: n}}
		items = append(items, &pb.BatchItem{Id: fmt.Sprint(n), Request: request})
	}
	stream, err := pb.NewBatchServiceClient(conn).RunBatch(ctx)
	if err != nil {
		return nil, err
	}
	// Send while reading, or a long batch stalls. Recv reports a broken stream.
	go func() {
		_ = stream.Send(&pb.RunBatchRequest{Items: items})
		_ = stream.CloseSend()
	}()
	for {
		response, err := stream.Recv()
		if err == io.EOF {
			return lines, nil
		}
		if err != nil {
			return nil, err
		}
		for _, answer := range response.GetAnswers() {
			if fault := answer.GetError(); fault != nil {
				lines = append(lines, fmt.Sprintf("batch %s: code %d, field %s", answer.GetId(), fault.GetCode(), fault.GetField()))
			} else {
				lines = append(lines, fmt.Sprintf("batch %s: %d solutions", answer.GetId(), answer.GetCountSolutions().GetCount()))
			}
		}
	}
}

func readPacked(ctx context.Context, conn *grpc.ClientConn) (lines []string, err error) {
	stream, err := pb.NewKlotskiServiceClient(conn).ListCases(ctx, &pb.ListCasesRequest{
		Scope:   &pb.ListCasesRequest_Group{Group: "169-0u"},
		Options: &pb.ListOptions{Encoding: pb.Encoding_ENCODING_PACKED},
	})
	if err != nil {
		return nil, err
	}
	cases, solved := 0, 0
	for {
		response, err := stream.Recv()
		if err == io.EOF {
			break
		}
		if err != nil {
			return nil, err
		}
		for rest := response.GetPackedCodes(); len(rest) > 0; rest = rest[8:] {
			cases++
			// The top 4 of a code's 36 bits are the 2x2's cell, and 13 is the goal.
			if binary.LittleEndian.Uint64(rest)>>32 == 13 {
				solved++
			}
		}
	}
	lines = append(lines, fmt.Sprintf("packed: %d cases, %d solved", cases, solved))
	return lines, nil
}

// saveWholeList resumes a broken stream, which gRPC does not retry once it has begun.
func saveWholeList(ctx context.Context, conn *grpc.ClientConn, path string) {
	output, err := os.Create(path)
	check(err)
	digest := sha256.New()
	options := &pb.ListOptions{Encoding: pb.Encoding_ENCODING_PACKED}
	var tries retry
	sum, err := tries.run(func() ([]byte, error) {
		stream, err := pb.NewKlotskiServiceClient(conn).ListCases(ctx, &pb.ListCasesRequest{Options: options})
		if err != nil {
			return nil, err
		}
		for {
			response, err := stream.Recv()
			if err == io.EOF {
				return digest.Sum(nil), nil
			}
			if err != nil {
				return nil, err
			}
			if _, err := io.MultiWriter(output, digest).Write(response.GetPackedCodes()); err != nil {
				return nil, err
			}
			options.ResumeToken = response.GetProgress().GetResumeToken()
			tries.noteProgress()
		}
	})
	check(err)
	check(output.Close())
	fmt.Printf("whole list: %x\n", sum)
}
