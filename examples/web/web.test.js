// Needs PUZZLED, the path of the command; CHROMIUM, that of the browser; and api.binpb, the API's descriptors.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { after, test } from "node:test";

import { createFileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { Code, createClient } from "@connectrpc/connect";
import { createConnectTransport, createGrpcWebTransport } from "@connectrpc/connect-web";
import { chromium } from "playwright-core";

const site = createServer((request, response) => {
  const isScript = request.url === "/game.js";
  response.setHeader("content-type", isScript ? "text/javascript" : "text/html");
  response.end(readFileSync(isScript ? "game.js" : "index.html"));
}).listen(0, "127.0.0.1");
await once(site, "listening");
const origin = `http://127.0.0.1:${site.address().port}`;

const worker = spawn(process.env.PUZZLED, ["serve", "--listen", "127.0.0.1:0"], {
  env: { PUZZLED__SERVER__WEB_LISTEN: "127.0.0.1:0", PUZZLED__SERVER__WEB_ORIGINS: origin, PUZZLED__LOG__FORMAT: "json" },
});
const [listening] = await once(createInterface(worker.stderr), "line");
const baseUrl = `http://${JSON.parse(listening).web}`;
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(async () => {
  await browser.close();
  worker.kill();
  site.close();
});

async function open(origin) {
  const page = await browser.newPage();
  await page.goto(`${origin}/?worker=${baseUrl}`);
  return page;
}

const says = (page, text) => page.getByText(text, { exact: true }).waitFor();
const block = (page, name) => page.getByRole("button", { name, exact: true });

test("the page is played to a solved board", async () => {
  const page = await open(origin);
  await says(page, "Moves left: 81");
  await block(page, "A").press("ArrowDown");
  await block(page, "I").press("ArrowRight");
  await says(page, "Moves left: 80");
  await block(page, "Start again").click();
  await says(page, "Moves left: 81");

  const { x, y, width, height } = await block(page, "G").boundingBox();
  await block(page, "G").hover();
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + 1.5 * height);
  await page.mouse.up();
  for (let left = 80; left > 0; left--) {
    await says(page, `Moves left: ${left}`);
    await block(page, "Play the best move").click();
  }
  await says(page, "Solved!");
  assert.deepEqual(await block(page, "A").evaluate(({ style }) => [style.top, style.left]), ["60%", "25%"]);
});

test("a page of another origin gets no hint, and says why", async () => {
  const page = await open(origin.replace("127.0.0.1", "localhost"));
  await page.getByText("server.web_origins").waitFor();
});

const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, readFileSync("api.binpb")));
const queens = (transport) => createClient(registry.getService("puzzled.v1.QueensService"), transport({ baseUrl }));

test("a stock gRPC-Web client reads a stream", async () => {
  let solutions = 0;
  for await (const page of queens(createGrpcWebTransport).listSolutions({ n: 13 })) solutions += page.solutions.length;
  assert.equal(solutions, 73_712);
});

for (const transport of [createGrpcWebTransport, createConnectTransport]) {
  test(`${transport.name} gets answers, errors and deadlines`, async () => {
    assert.equal((await queens(transport).countSolutions({ n: 8 }, { timeoutMs: 60_000 })).sum.value, "92");
    await assert.rejects(queens(transport).countSolutions({ n: 99 }), (error) => {
      assert.deepEqual([error.code, error.details[0].type], [Code.InvalidArgument, "google.rpc.BadRequest"]);
      return true;
    });
    await assert.rejects(queens(transport).countSolutions({ n: 27 }, { timeoutMs: 100 }), { code: Code.DeadlineExceeded });
  });
}
