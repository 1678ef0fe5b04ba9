/**
 * Puts an agent's tools and other effects on goldtape's tape. While goldtape records, a wrapped
 * function runs and its result is kept. In a replay it is answered from the tape and does not run.
 * Outside goldtape the wrappers return the function itself. Imports only Node's own modules.
 */
import { randomUUID } from "node:crypto";
import { ambient, nested, wrap } from "./hook";
import { active, post } from "./link";
import type { Fn, Options } from "./options";
import { flatten, restoreLike } from "./values";

export type { Options };

/**
 * Wraps a function that the model calls by this name. Its first argument is the model's
 * arguments, and later objects are the framework's context, unless `params` says otherwise.
 */
export function tool<F extends Fn>(name: string, fn: F, options: Options<F> = {}): F {
  return active ? wrap("tool", name, fn, options) : fn;
}

/** Wraps code that the model does not call by name, such as a retriever or a mailer. */
export function effect<F extends Fn>(name: string, fn: F, options: Options<F> = {}): F {
  return active ? wrap("effect", name, fn, options) : fn;
}

/** The time, or in a replay the recorded time. */
export function now(): Date {
  return new Date(ambient("clock", "now", () => new Date().toISOString()));
}

/** A number in [0, 1), or in a replay the recorded one. */
export function random(): number {
  return ambient("random", "random", Math.random);
}

/** A random UUID, or in a replay the recorded one. */
export function uuid(): string {
  return ambient("random", "uuid", randomUUID);
}

/**
 * Marks a write to the agent's memory, as a place to fork from. It stores nothing: wrap a write
 * that outlives the process in `effect` too.
 */
export function memory(name: string, data?: unknown): void {
  mark("memory", name, data);
}

/** Marks that the named agent takes over. */
export function handoff(to: string, data?: unknown): void {
  mark("handoff", to, data);
}

/** Marks a named state and returns the one to go on with, which a fork may have changed. */
export function checkpoint<State>(name: string, state: State): State {
  const given = mark("checkpoint", name, state);
  return given === undefined ? state : (restoreLike(given, state) as State);
}

function mark(kind: string, name: string, data: unknown): unknown {
  // A replay would never reach a mark inside a hooked function.
  if (!active || nested()) return undefined;
  return post("/mark", { kind, name, data: flatten(data, `${kind} ${name}`) })?.state;
}
