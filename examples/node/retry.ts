// Repeats calls for as long as a rollout or a busy spell may last.
import { setTimeout } from "node:timers/promises";
import { status, type ServiceError } from "@grpc/grpc-js";
import { errorDetail } from "./api.ts";

// In milliseconds. A minute outlasts a stale DNS answer.
const GIVE_UP_AFTER = 60_000;
const FIRST_DELAY = 250;
const LONGEST_DELAY = 4_000;

function isTransient(error: ServiceError): boolean {
  if (error.code !== status.RESOURCE_EXHAUSTED) return error.code === status.UNAVAILABLE;
  // A busy worker adds a RetryInfo. Without one, the request can never fit.
  return errorDetail(error, "google.rpc.RetryInfo") !== undefined;
}

/** Gives up once calls have failed for a minute with no progress between them. */
export class Retry {
  #deadline: number | undefined;
  #delay = FIRST_DELAY;

  noteProgress(): void {
    this.#deadline = undefined;
    this.#delay = FIRST_DELAY;
  }

  async run<T>(attempt: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await attempt();
      } catch (thrown) {
        const error = thrown as ServiceError;
        this.#deadline ??= performance.now() + GIVE_UP_AFTER;
        if (!isTransient(error) || performance.now() > this.#deadline) throw error;
        console.error(`trying again after ${status[error.code]}`);
      }
      // Jitter keeps the clients of a lost worker from all coming back at once.
      await setTimeout((this.#delay * (1 + Math.random())) / 2);
      this.#delay = Math.min(2 * this.#delay, LONGEST_DELAY);
    }
  }
}
