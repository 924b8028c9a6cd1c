package example;

import com.google.protobuf.ByteString;
import com.google.rpc.BadRequest;
import io.grpc.Channel;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Callable;
import puzzled.v1.BatchServiceGrpc;
import puzzled.v1.BlokusServiceGrpc;
import puzzled.v1.Case;
import puzzled.v1.ChessBoard;
import puzzled.v1.CountCombinationsRequest;
import puzzled.v1.CountSafeSquaresRequest;
import puzzled.v1.CountSolutionsRequest;
import puzzled.v1.Encoding;
import puzzled.v1.KlotskiServiceGrpc;
import puzzled.v1.ListCasesRequest;
import puzzled.v1.ListOptions;
import puzzled.v1.MovesServiceGrpc;
import puzzled.v1.Piece;
import puzzled.v1.PieceKind;
import puzzled.v1.QueensServiceGrpc;
import puzzled.v1.RunBatchRequest;
import puzzled.v1.SafeSquaresServiceGrpc;
import puzzled.v1.SolveRequest;
import puzzled.v1.Square;
import puzzled.v1.ValidateBoardRequest;

/** A tour of the puzzled API. */
final class Client {
  private static final ListOptions PACKED =
      ListOptions.newBuilder().setEncoding(Encoding.ENCODING_PACKED).build();

  private Client() {}

  static void main(String[] args) throws Exception {
    if (args.length < 2) {
      System.err.println("usage: example.Client OUTPUT_FILE IP:PORT...");
      System.exit(1);
    }
    var channel = Workers.connect(List.of(args).subList(1, args.length));
    try {
      report(() -> callEachPuzzle(channel));
      report(() -> showError(channel));
      report(() -> runBatch(channel));
      report(() -> readPacked(channel));
      IO.println(saveWholeList(channel, Path.of(args[0])));
    } finally {
      channel.shutdownNow();
    }
  }

  /** Prints only when the whole step has succeeded, so that another try repeats no line. */
  static void report(Callable<List<String>> step) throws Exception {
    new Retry().run(step).forEach(IO::println);
  }

  static List<String> callEachPuzzle(Channel channel) {
    var lines = new ArrayList<String>();
    var queen = Piece.newBuilder().setKind(PieceKind.PIECE_KIND_QUEEN).setRow(4).setColumn(6);
    var bishop = Piece.newBuilder().setKind(PieceKind.PIECE_KIND_BISHOP).setRow(2).setColumn(3);
    var pieces = CountCombinationsRequest.newBuilder().addPieces(queen).addPieces(bishop);
    var moves = MovesServiceGrpc.newBlockingStub(channel).countCombinations(pieces.build());
    lines.add("moves: " + moves.getCount() + " combinations");

    var queens = QueensServiceGrpc.newBlockingStub(channel).countSolutions(queens(8));
    lines.add("queens: " + queens.getCount() + " solutions");

    var classic = SolveRequest.newBuilder().setStart(Case.newBuilder().setCommonCode("1A9BF0C00"));
    var solution = KlotskiServiceGrpc.newBlockingStub(channel).solve(classic.build());
    lines.add("klotski: " + solution.getLength() + " moves");

    var rows = ValidateBoardRequest.newBuilder().addAllRows(List.of("X..", ".XX", "..."));
    var verdict = BlokusServiceGrpc.newBlockingStub(channel).validateBoard(rows.build());
    var word = verdict.getValid() ? "valid" : "invalid";
    lines.add("blokus: " + word + ", " + verdict.getPiecesCount() + " pieces");

    var corner = Square.newBuilder().setRow(0).setColumn(0);
    var board = ChessBoard.newBuilder().setRows(4).setColumns(4).addQueens(corner);
    var request = CountSafeSquaresRequest.newBuilder().setBoard(board).build();
    var safe = SafeSquaresServiceGrpc.newBlockingStub(channel).countSafeSquares(request);
    lines.add("safe squares: " + safe.getCount());
    return lines;
  }

  static CountSolutionsRequest queens(int n) {
    return CountSolutionsRequest.newBuilder().setN(n).build();
  }

  static List<String> showError(Channel channel) throws IOException {
    try {
      QueensServiceGrpc.newBlockingStub(channel).countSolutions(queens(99));
      throw new IllegalStateException("the worker accepted 99 queens");
    } catch (StatusRuntimeException error) {
      var status = StatusProto.fromThrowable(error);
      var detail = status.getDetailsList().stream().filter(any -> any.is(BadRequest.class));
      var bad = detail.findFirst().orElseThrow(() -> error).unpack(BadRequest.class);
      var field = bad.getFieldViolations(0).getField();
      return List.of("error: code " + status.getCode() + ", field " + field);
    }
  }

  static List<String> runBatch(Channel channel) throws Exception {
    var request = RunBatchRequest.newBuilder();
    for (int n : List.of(6, 99, 8)) {
      request.addItemsBuilder().setId(String.valueOf(n)).setCountSolutions(queens(n));
    }
    var call = BatchServiceGrpc.newBlockingV2Stub(channel).runBatch();
    // With many messages, write from another thread, or the batch stalls.
    call.write(request.build());
    call.halfClose();
    var lines = new ArrayList<String>();
    while (call.hasNext()) {
      for (var answer : call.read().getAnswersList()) {
        var outcome =
            answer.hasError()
                ? "code " + answer.getError().getCode() + ", field " + answer.getError().getField()
                : answer.getCountSolutions().getCount() + " solutions";
        lines.add("batch " + answer.getId() + ": " + outcome);
      }
    }
    return lines;
  }

  static List<String> readPacked(Channel channel) {
    var request = ListCasesRequest.newBuilder().setGroup("169-0u").setOptions(PACKED).build();
    var responses = KlotskiServiceGrpc.newBlockingStub(channel).listCases(request);
    long cases = 0;
    long solved = 0;
    while (responses.hasNext()) {
      ByteString packed = responses.next().getPackedCodes();
      var codes = packed.asReadOnlyByteBuffer().order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
      cases += codes.remaining();
      while (codes.hasRemaining()) {
        // The top 4 of a code's 36 bits are the 2x2's cell, and 13 is the goal.
        if (codes.get() >> 32 == 13) {
          solved++;
        }
      }
    }
    return List.of("packed: " + cases + " cases, " + solved + " solved");
  }

  /** Resumes a broken stream, which gRPC does not retry once it has begun. */
  static String saveWholeList(Channel channel, Path path) throws Exception {
    var klotski = KlotskiServiceGrpc.newBlockingStub(channel);
    var request = ListCasesRequest.newBuilder().setOptions(PACKED);
    var digest = MessageDigest.getInstance("SHA-256");
    var retry = new Retry();
    try (var output = new DigestOutputStream(Files.newOutputStream(path), digest)) {
      return retry.run(
          () -> {
            var responses = klotski.listCases(request.build());
            while (responses.hasNext()) {
              var response = responses.next();
              response.getPackedCodes().writeTo(output);
              request.getOptionsBuilder().setResumeToken(response.getProgress().getResumeToken());
              retry.noteProgress();
            }
            return "whole list: " + HexFormat.of().formatHex(digest.digest());
          });
    }
  }
}
