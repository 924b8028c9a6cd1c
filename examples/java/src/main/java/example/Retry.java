package example;

import com.google.rpc.RetryInfo;
import io.grpc.Status;
import io.grpc.protobuf.StatusProto;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;

/** Gives up once calls have failed for a minute with no progress between them. */
final class Retry {
  // A minute outlasts a stale DNS answer.
  private static final Duration GIVE_UP_AFTER = Duration.ofMinutes(1);
  private static final long FIRST_DELAY_MS = 250;
  private static final long LONGEST_DELAY_MS = 4_000;

  // Null until a call fails.
  private Instant deadline;
  private long delayMs = FIRST_DELAY_MS;

  void noteProgress() {
    deadline = null;
    delayMs = FIRST_DELAY_MS;
  }

  <T> T run(Callable<T> attempt) throws Exception {
    while (true) {
      try {
        return attempt.call();
      } catch (Exception error) {
        if (deadline == null) {
          deadline = Instant.now().plus(GIVE_UP_AFTER);
        }
        if (!isTransient(error) || Instant.now().isAfter(deadline)) {
          throw error;
        }
        System.err.println("trying again after " + Status.fromThrowable(error).getCode());
      }
      // Jitter keeps the clients of a lost worker from all coming back at once.
      Thread.sleep(ThreadLocalRandom.current().nextLong(delayMs / 2, delayMs));
      delayMs = Math.min(2 * delayMs, LONGEST_DELAY_MS);
    }
  }

  private static boolean isTransient(Exception error) {
    return switch (Status.fromThrowable(error).getCode()) {
      case UNAVAILABLE -> true;
      // A busy worker adds a RetryInfo. Without one, the request can never fit.
      case RESOURCE_EXHAUSTED ->
          StatusProto.fromThrowable(error).getDetailsList().stream()
              .anyMatch(detail -> detail.is(RetryInfo.class));
      default -> false;
    };
  }
}
