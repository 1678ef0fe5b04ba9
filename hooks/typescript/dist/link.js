"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.active = exports.replaying = void 0;
exports.post = post;
exports.fail = fail;
exports.warn = warn;
// The connection to goldtape, and what happens when it fails.
const node_fs_1 = require("node:fs");
const node_worker_threads_1 = require("node:worker_threads");
const json_1 = require("./json");
const transport_1 = require("./transport");
// Read once, so that a program which clears its environment stays hooked.
const address = (process.env.GOLDTAPE_HOOKS ?? "").replace(/\/$/, "");
exports.replaying = process.env.GOLDTAPE_REPLAY === "1";
/** A replay with no address is active too, and fails closed. */
exports.active = address !== "" || exports.replaying;
const exitFailedClosed = 70;
/** A replay has none: goldtape holds a call that is off the tape until it has killed the program. */
const recordingTimeout = 10_000;
/** Node's exit with no handlers, taken before a library can patch it. */
const reallyExit = process.reallyExit?.bind(process);
/** Returns undefined only while recording. In a replay a failure ends the process. */
function post(path, message) {
    try {
        if (!address)
            throw new Error("GOLDTAPE_REPLAY is set but GOLDTAPE_HOOKS is not; pass both on to child processes");
        const { status, text } = (0, transport_1.request)(address + path, (0, json_1.stringify)(message), exports.replaying ? 0 : recordingTimeout);
        const answer = status === 200 ? (0, json_1.parse)(text) : undefined;
        if (!(0, json_1.isRecord)(answer))
            throw new Error(`status ${String(status)}: ${JSON.stringify(text.slice(0, 200))}`);
        return answer;
    }
    catch (error) {
        fail(`no answer to ${path}: ${error.message}`);
        return undefined;
    }
}
/**
 * Returns only while recording. In a replay it exits, since the program could catch an error and
 * do the thing some other way.
 */
function fail(reason) {
    if (!exports.replaying) {
        warn(`${reason}; going on, but the recording lacks it`);
        return;
    }
    say(`${reason}; stopping, so that nothing runs for real`);
    if (node_worker_threads_1.isMainThread)
        reallyExit?.(exitFailedClosed);
    // An exit in a worker would end only that thread.
    process.kill(process.pid, "SIGKILL");
    throw new Error(reason);
}
const warned = new Set();
function warn(text) {
    if (!warned.has(text))
        say(`warning: ${text}`);
    warned.add(text);
}
function say(text) {
    try {
        (0, node_fs_1.writeSync)(2, `goldtape: ${text}\n`);
    }
    catch {
        // Standard error is a broken pipe once goldtape has died.
    }
}
