"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.request = request;
// A blocking HTTP request, which Node lacks: a worker makes it while this thread sleeps.
// Async functions use it too, which keeps concurrent calls in the order in which they were made.
const node_worker_threads_1 = require("node:worker_threads");
// Source text, so that a bundler has no second file to find. An agent of its own uses no proxy.
const workerSource = `
const http = require("node:http");
const { port, signal } = require("node:worker_threads").workerData;
const agent = new http.Agent();
const wake = (reply) => {
  port.postMessage(reply);
  Atomics.store(signal, 0, 1);
  Atomics.notify(signal, 0);
};
port.on("message", ({ url, body, timeout }) => {
  new Promise((resolve, reject) => {
    const options = { method: "POST", agent, timeout, headers: { "Content-Type": "application/json" } };
    const request = http.request(url, options, (response) => {
      let text = "";
      response.setEncoding("utf8").on("data", (chunk) => (text += chunk));
      response.on("end", () => resolve({ status: response.statusCode, text })).on("error", reject);
    });
    request.on("timeout", () => request.destroy(new Error("timed out"))).on("error", reject).end(body);
  }).then(wake, (error) => wake(String(error.message)));
});
wake({});
`;
const startTimeout = 30_000;
let link;
/** Posts the body and waits. A timeout of 0 is none. */
function request(url, body, timeout) {
    link ??= start();
    link.port.postMessage({ url, body, timeout });
    return receive(link, Infinity);
}
function start() {
    const { port1, port2 } = new node_worker_threads_1.MessageChannel();
    const started = { port: port1, signal: new Int32Array(new SharedArrayBuffer(4)) };
    // No flags and no environment, so that the program's loaders and tracers stay out of it.
    const workerData = { port: port2, signal: started.signal };
    new node_worker_threads_1.Worker(workerSource, { eval: true, execArgv: [], env: {}, workerData, transferList: [port2] }).unref();
    receive(started, startTimeout);
    return started;
}
function receive({ port, signal }, timeout) {
    // A loop, because the notice of the last reply may come after that reply was taken.
    while (Atomics.exchange(signal, 0, 0) === 0) {
        if (Atomics.wait(signal, 0, 0, timeout) === "timed-out")
            throw new Error("the hooks' worker thread did not start");
    }
    const reply = (0, node_worker_threads_1.receiveMessageOnPort)(port)?.message;
    if (typeof reply === "string")
        throw new Error(reply);
    return reply;
}
