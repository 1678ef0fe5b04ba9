// What is particular to JavaScript. The protocol itself is tested by vectors.json.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { beforeEach, test } from "node:test";

// The transport is replaced below, so nothing is sent to this address.
process.env.GOLDTAPE_HOOKS = "http://127.0.0.1:0";
const require = createRequire(import.meta.url);
const { checkpoint, effect, tool, uuid } = require("../dist/index.js");

let calls, tape, warnings, replaying, state;
beforeEach(() => {
  [calls, tape, warnings, replaying, state] = [[], [], [], false, undefined];
});

require("../dist/link.js").warn = (text) => warnings.push(text);
require("../dist/transport.js").request = (url, body) => {
  const message = JSON.parse(body);
  let answer = { state };
  if (url.endsWith("/result")) tape.push(message);
  if (url.endsWith("/call")) {
    calls.push(message.arguments);
    const entry = replaying ? tape.shift() : undefined;
    answer = entry ? { action: entry.error ? "raise" : "return", ...entry } : { action: "run", id: 1 };
  }
  return { status: 200, text: JSON.stringify(answer) };
};

test("names arguments, and leaves out context", () => {
  const nothing = () => {};
  tool("a", nothing, { ignore: ["db"] })({ id: 1, db: {}, absent: undefined }, { toolCallId: "x" }, "note");
  tool("b", nothing, { params: [null, "id"] })({ context: 1 }, 2, "unnamed");
  effect("c", nothing)({ to: "ann" }, { body: "hi" });
  assert.deepEqual(calls, [{ id: 1, arg3: "note" }, { id: 2 }, { arg1: { to: "ann" }, arg2: { body: "hi" } }]);
});

test("keeps this, the name and the length", () => {
  const shop = { rate: 2, price: tool("price", function price({ n }) { return n * this.rate; }) };
  assert.deepEqual([shop.price({ n: 3 }), shop.price.name, shop.price.length], [6, "price", 1]);
});

test("replays a bound async function, and one marked async, as a promise", async () => {
  for (const get of [tool("a", (async () => 1).bind(null)), tool("b", () => Promise.resolve(1), { async: true })]) {
    replaying = false;
    await get();
    replaying = true;
    assert.equal(await get().then((n) => n + 1), 2);
  }
  assert.deepEqual(warnings, []);
});

test("tapes an undeclared promise, and warns", async () => {
  await tool("get", () => Promise.resolve(1))();
  assert.equal(tape[0].value, 1);
  assert.match(warnings[0], /declare it async/);
});

test("does not take concurrent calls for nested ones", async () => {
  const get = tool("get", async () => await new Promise(setImmediate));
  await Promise.all([get({ n: 1 }), get({ n: 2 })]);
  assert.deepEqual(calls, [{ n: 1 }, { n: 2 }]);
});

test("flattens what is not JSON, and warns that it will not come back", () => {
  tool("get", () => [new Date(0), new Map([[1, new Set([NaN])]]), Buffer.from("a"), "\ud800"])();
  assert.deepEqual(tape[0].value, ["1970-01-01T00:00:00.000Z", { 1: ["NaN"] }, "YQ==", "\ufffd"]);
  assert.match(warnings[0], /decode option/);
});

test("decodes on request", () => {
  const get = tool("get", () => new Date(5), { decode: (text) => new Date(text) });
  get();
  replaying = true;
  assert.deepEqual([get(), warnings], [new Date(5), []]);
});

test("matches no other call when an argument has a cycle", () => {
  const [loop, get] = [{}, tool("get", () => 1)];
  loop.loop = loop;
  assert.deepEqual([get(loop), get(loop)], [1, 1]);
  assert.notDeepEqual(calls[0], calls[1]);
});

test("refuses generators, and consumes none", () => {
  function* stream() { yield 1; }
  assert.throws(() => tool("a", stream), /is a generator/);
  assert.throws(() => tool("a", async function* () { yield 1; }), /is a generator/);
  assert.deepEqual([...tool("a", () => stream())()], [1]);
});

test("throws a built-in or listed error as its own class", () => {
  class Declined extends Error {}
  for (const Class of [RangeError, Declined]) {
    const pay = tool("pay", () => { throw new Class("no funds"); }, { errors: [Declined] });
    for (replaying of [false, true]) assert.throws(pay, (e) => e instanceof Class && e.message === "no funds");
  }
  assert.deepEqual(tape, []);
});

test("hands back a state in the program's own classes", () => {
  state = { at: "1970-01-01T00:00:00.005Z", seen: ["b"], stock: { 1: 0 } };
  const next = checkpoint("c", { at: new Date(0), seen: new Set(["a"]), stock: new Map([[1, 9]]) });
  assert.deepEqual(next, { at: new Date(5), seen: new Set(["b"]), stock: new Map([[1, 0]]) });
});

test("replays a UUID", () => {
  const first = uuid();
  replaying = true;
  assert.equal(uuid(), first);
});
