// A tour of the puzzled API.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { open } from "node:fs/promises";
import * as grpc from "@grpc/grpc-js";
import { errorDetail, rpc, v1 } from "./api.ts";
import type { ListCasesResponse__Output as Cases } from "./gen/puzzled/v1/ListCasesResponse.ts";
import type { RunBatchResponse__Output as Answers } from "./gen/puzzled/v1/RunBatchResponse.ts";
import { Retry } from "./retry.ts";

const [path, ...addresses] = process.argv.slice(2);
if (addresses.length === 0) {
  console.error("usage: client.ts OUTPUT_FILE IP:PORT...");
  process.exit(1);
}

const target = `ipv4:${addresses.join(",")}`;
const insecure = grpc.credentials.createInsecure();
const channelOverride = new grpc.Channel(target, insecure, {
  "grpc.service_config": readFileSync("../service-config.json", "utf8"),
  // Without pings, a call to a worker that has vanished would wait for ever.
  "grpc.keepalive_time_ms": 10_000,
  "grpc.keepalive_timeout_ms": 10_000,
});
const shared = [target, insecure, { channelOverride }] as const;
const moves = new v1.MovesService(...shared);
const queens = new v1.QueensService(...shared);
const klotski = new v1.KlotskiService(...shared);
const blokus = new v1.BlokusService(...shared);
const safeSquares = new v1.SafeSquaresService(...shared);
const batch = new v1.BatchService(...shared);

// util.promisify would lose the types of these overloaded methods.
function unary<Request, Response>(
  method: (request: Request, done: grpc.requestCallback<Response>) => unknown,
  request: Request,
): Promise<Response> {
  return new Promise((resolve, reject) => {
    method(request, (error, response) => (error ? reject(error) : resolve(response!)));
  });
}

async function* callEachPuzzle(): AsyncGenerator<string> {
  const combinations = await unary(moves.countCombinations.bind(moves), {
    pieces: [
      { kind: "PIECE_KIND_QUEEN", row: 4, column: 6 },
      { kind: "PIECE_KIND_BISHOP", row: 2, column: 3 },
    ],
  });
  yield `moves: ${combinations.count} combinations`;

  const solutions = await unary(queens.countSolutions.bind(queens), { n: 8 });
  yield `queens: ${solutions.count} solutions`;

  const solution = await unary(klotski.solve.bind(klotski), { start: { commonCode: "1A9BF0C00" } });
  yield `klotski: ${solution.length} moves`;

  const verdict = await unary(blokus.validateBoard.bind(blokus), { rows: ["X..", ".XX", "..."] });
  yield `blokus: ${verdict.valid ? "valid" : "invalid"}, ${verdict.pieces.length} pieces`;

  const safe = await unary(safeSquares.countSafeSquares.bind(safeSquares), {
    board: { rows: 4, columns: 4, queens: [{ row: 0, column: 0 }] },
  });
  yield `safe squares: ${safe.count}`;
}

async function* showError(): AsyncGenerator<string> {
  try {
    await unary(queens.countSolutions.bind(queens), { n: 99 });
  } catch (thrown) {
    const error = thrown as grpc.ServiceError;
    const detail = errorDetail(error, "google.rpc.BadRequest");
    if (!detail) throw error;
    const bad = rpc.BadRequest.deserialize(detail);
    yield `error: code ${error.code}, field ${bad.fieldViolations[0].field}`;
  }
}

async function* runBatch(): AsyncGenerator<string> {
  const stream = batch.runBatch();
  stream.end({ items: [6, 99, 8].map((n) => ({ id: String(n), countSolutions: { n } })) });
  for await (const { answers } of stream as AsyncIterable<Answers>) {
    for (const { id, error, countSolutions } of answers) {
      if (error) yield `batch ${id}: code ${error.code}, field ${error.field}`;
      else yield `batch ${id}: ${countSolutions?.count} solutions`;
    }
  }
}

async function* readPacked(): AsyncGenerator<string> {
  const stream = klotski.listCases({ group: "169-0u", options: { encoding: "ENCODING_PACKED" } });
  let cases = 0;
  let solved = 0;
  for await (const { packedCodes } of stream as AsyncIterable<Cases>) {
    // Not a BigUint64Array: the field may start at any byte of its buffer.
    for (let at = 0; at < packedCodes.length; at += 8) {
      cases++;
      // The top 4 of a code's 36 bits are the 2x2's cell, and 13 is the goal.
      if (packedCodes.readBigUInt64LE(at) >> 32n === 13n) solved++;
    }
  }
  yield `packed: ${cases} cases, ${solved} solved`;
}

// Resumes a broken stream, which gRPC does not retry once it has begun.
async function saveWholeList(): Promise<string> {
  await using output = await open(path, "w");
  const digest = createHash("sha256");
  const retry = new Retry();
  let resumeToken = "";
  await retry.run(async () => {
    const stream = klotski.listCases({ options: { encoding: "ENCODING_PACKED", resumeToken } });
    for await (const { packedCodes, progress } of stream as AsyncIterable<Cases>) {
      await output.appendFile(packedCodes);
      digest.update(packedCodes);
      resumeToken = progress!.resumeToken;
      retry.noteProgress();
    }
  });
  return `whole list: ${digest.digest("hex")}`;
}

for (const step of [callEachPuzzle, showError, runBatch, readPacked]) {
  // Prints only when the whole step has succeeded, so that another try repeats no line.
  const lines = await new Retry().run(() => Array.fromAsync(step()));
  console.log(lines.join("\n"));
}
console.log(await saveWholeList());
channelOverride.close();
