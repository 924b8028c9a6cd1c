// Prints the seconds and records of each run. Usage: timing.ts ADDRESS packed|readable RUNS
import { credentials } from "@grpc/grpc-js";
import { v1 } from "./api.ts";
import type { ListCasesResponse__Output as Cases } from "./gen/puzzled/v1/ListCasesResponse.ts";

const [address, form, runs] = process.argv.slice(2);
const encoding = form === "packed" ? "ENCODING_PACKED" : "ENCODING_READABLE";
const klotski = new v1.KlotskiService(address, credentials.createInsecure());
for (let run = 0; run < Number(runs); run++) {
  const start = performance.now();
  let records = 0;
  for await (const each of klotski.listCases({ options: { encoding } }) as AsyncIterable<Cases>) {
    records += each.packedCodes.length / 8 + each.cases.length;
  }
  console.log(`${(performance.now() - start) / 1000} ${records}`);
}
klotski.close();
