// The wrapper, and the life of one hooked call.
import { AsyncLocalStorage } from "node:async_hooks";
import { types } from "node:util";
import { describe, revive } from "./errors";
import { isRecord } from "./json";
import { active, fail, post, replaying, warn } from "./link";
import type { Fn, Options } from "./options";
import { flatten, survives } from "./values";

interface Hook extends Options {
  kind: string;
  name: string;
}

const current = new AsyncLocalStorage<{ running: boolean }>();

/** Whether this code was called by a hooked function that is still running. */
export function nested(): boolean {
  return current.getStore()?.running ?? false;
}

export function wrap<F extends Fn>(kind: string, name: string, fn: F, options: Options<F>): F {
  if (typeof name !== "string" || typeof fn !== "function") {
    throw new TypeError(`write ${kind}("name", fn), and hand the result to the framework`);
  }
  if (types.isGeneratorFunction(fn)) {
    throw new TypeError(`${name} is a generator; hook a function that returns an array`);
  }
  // The tag, unlike types.isAsyncFunction, survives bind.
  const async = options.async ?? Object.prototype.toString.call(fn) === "[object AsyncFunction]";
  const hook: Hook = { ...(options as Options), kind, name, async };
  post("/hello", { protocol: 1, hooks: [{ name, kind }] });

  function plain(this: unknown, ...args: never[]): unknown {
    // A replay skips the outer function, so an entry for a nested call would be left over for
    // a later one. In a replay the outer one is live, and this one must ask.
    if (nested() && !replaying) return fn.apply(this, args);
    return call(hook, named(hook, args), () => fn.apply(this, args));
  }
  async function promised(this: unknown, ...args: never[]): Promise<unknown> {
    return await plain.apply(this, args);
  }
  const wrapper = Object.assign(async ? promised : plain, fn);
  return Object.defineProperties(wrapper, { name: { value: fn.name }, length: { value: fn.length } });
}

/** Tapes the clock or a random value, with no announcement: that would say that effects are hooked. */
export function ambient<T>(kind: string, name: string, read: () => T): T {
  return active && !nested() ? (call({ kind, name }, {}, read) as T) : read();
}

function named({ kind, params, ignore = [] }: Hook, args: unknown[]): object {
  const [first] = args;
  let entries = args.map((value, i): [string, unknown] => [`arg${String(i + 1)}`, value]);
  if (params) {
    entries = params.flatMap((param, i) => (param === null ? [] : [[param, args[i]] as [string, unknown]]));
  } else if (isRecord(first) && (kind === "tool" || args.length === 1)) {
    // A framework's context is an object. A later string or number may decide the result.
    entries = [...Object.entries(first), ...entries.filter(([, value]) => Object(value) !== value)];
  }
  return Object.fromEntries(entries.filter(([key]) => !ignore.includes(key)));
}

function call(hook: Hook, args: object, body: () => unknown): unknown {
  const { kind, name } = hook;
  const answer = post("/call", { kind, name, arguments: flatten(args, name) });
  if (!answer) return body();
  const { action, id, value, error } = answer;
  if (action === "run" && Number.isInteger(id)) return run(hook, id, body);
  if (action === "raise" && isRecord(error) && typeof error.message === "string") {
    throw revive(typeof error.type === "string" ? error.type : "", error.message, hook.errors);
  }
  if (action === "return" && value !== undefined) {
    try {
      return hook.decode ? hook.decode(value as never) : value;
    } catch (cause) {
      fail(`the taped result of ${name} does not fit: ${describe(cause).message}`);
    }
  } else {
    fail(`the answer to ${name} is not of protocol 1`);
  }
  return body();
}

function run(hook: Hook, id: unknown, body: () => unknown): unknown {
  const state = { running: true };
  const returned = (value: unknown): unknown => {
    state.running = false;
    post("/result", { id, value: taped(hook, value) });
    return value;
  };
  const threw = (error: unknown): never => {
    state.running = false;
    post("/result", { id, error: describe(error, hook.errors) });
    throw error;
  };
  let result: unknown;
  try {
    // A lazy thenable, such as a query builder, starts its work when it is resolved.
    result = current.run(state, () => {
      const value = body();
      return typeof (value as PromiseLike<unknown> | undefined)?.then === "function" ? Promise.resolve(value) : value;
    });
  } catch (error) {
    return threw(error);
  }
  if (!types.isPromise(result)) return returned(result);
  if (!hook.async) warn(`${hook.name} returns a promise, which a replay would not; declare it async, or pass {async: true}`);
  return result.then(returned, threw);
}

/** Flattens a result, and warns now if a replay would not get it back. */
function taped({ name, encode, decode }: Hook, value: unknown): unknown {
  try {
    const plain = flatten(encode ? encode(value) : value, name);
    if (!decode && !survives(value)) warn(`a replay would get the result of ${name} as plain JSON; give it a decode option`);
    return plain;
  } catch (error) {
    warn(`the encode option of ${name} failed: ${describe(error).message}`);
    return null;
  }
}
