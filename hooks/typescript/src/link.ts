// The connection to goldtape, and what happens when it fails.
import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
import { isRecord, parse, stringify } from "./json";
import { request } from "./transport";

// Read once, so that a program which clears its environment stays hooked.
const address = (process.env.GOLDTAPE_HOOKS ?? "").replace(/\/$/, "");
export const replaying = process.env.GOLDTAPE_REPLAY === "1";
/** A replay with no address is active too, and fails closed. */
export const active = address !== "" || replaying;

const exitFailedClosed = 70;
/** A replay has none: goldtape holds a call that is off the tape until it has killed the program. */
const recordingTimeout = 10_000;

/** Node's exit with no handlers, taken before a library can patch it. */
const reallyExit = (process as { reallyExit?: (status: number) => void }).reallyExit?.bind(process);

/** Returns undefined only while recording. In a replay a failure ends the process. */
export function post(path: string, message: object): Record<string, unknown> | undefined {
  try {
    if (!address) throw new Error("GOLDTAPE_REPLAY is set but GOLDTAPE_HOOKS is not; pass both on to child processes");
    const { status, text } = request(address + path, stringify(message), replaying ? 0 : recordingTimeout);
    const answer = status === 200 ? parse(text) : undefined;
    if (!isRecord(answer)) throw new Error(`status ${String(status)}: ${JSON.stringify(text.slice(0, 200))}`);
    return answer;
  } catch (error) {
    fail(`no answer to ${path}: ${(error as Error).message}`);
    return undefined;
  }
}

/**
 * Returns only while recording. In a replay it exits, since the program could catch an error and
 * do the thing some other way.
 */
export function fail(reason: string): void {
  if (!replaying) {
    warn(`${reason}; going on, but the recording lacks it`);
    return;
  }
  say(`${reason}; stopping, so that nothing runs for real`);
  if (isMainThread) reallyExit?.(exitFailedClosed);
  // An exit in a worker would end only that thread.
  process.kill(process.pid, "SIGKILL");
  throw new Error(reason);
}

const warned = new Set<string>();

export function warn(text: string): void {
  if (!warned.has(text)) say(`warning: ${text}`);
  warned.add(text);
}

function say(text: string): void {
  try {
    writeSync(2, `goldtape: ${text}\n`);
  } catch {
    // Standard error is a broken pipe once goldtape has died.
  }
}
