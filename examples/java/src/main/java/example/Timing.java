package example;

import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import puzzled.v1.Encoding;
import puzzled.v1.KlotskiServiceGrpc;
import puzzled.v1.ListCasesRequest;
import puzzled.v1.ListOptions;

/** Prints the seconds and records of each run. Usage: Timing ADDRESS packed|readable RUNS */
final class Timing {
  private Timing() {}

  static void main(String[] args) {
    var encoding = args[1].equals("packed") ? Encoding.ENCODING_PACKED : Encoding.ENCODING_READABLE;
    var options = ListOptions.newBuilder().setEncoding(encoding);
    var request = ListCasesRequest.newBuilder().setOptions(options).build();
    var channel = Grpc.newChannelBuilder(args[0], InsecureChannelCredentials.create()).build();
    for (int run = 0; run < Integer.parseInt(args[2]); run++) {
      long start = System.nanoTime();
      long records = 0;
      var responses = KlotskiServiceGrpc.newBlockingStub(channel).listCases(request);
      while (responses.hasNext()) {
        var response = responses.next();
        records += response.getPackedCodes().size() / 8 + response.getCasesCount();
      }
      IO.println((System.nanoTime() - start) / 1e9 + " " + records);
    }
    channel.shutdownNow();
  }
}
