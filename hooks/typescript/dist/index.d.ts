import type { Fn, Options } from "./options";
export type { Options };
/**
 * Wraps a function that the model calls by this name. Its first argument is the model's
 * arguments, and later objects are the framework's context, unless `params` says otherwise.
 */
export declare function tool<F extends Fn>(name: string, fn: F, options?: Options<F>): F;
/** Wraps code that the model does not call by name, such as a retriever or a mailer. */
export declare function effect<F extends Fn>(name: string, fn: F, options?: Options<F>): F;
/** The time, or in a replay the recorded time. */
export declare function now(): Date;
/** A number in [0, 1), or in a replay the recorded one. */
export declare function random(): number;
/** A random UUID, or in a replay the recorded one. */
export declare function uuid(): string;
/**
 * Marks a write to the agent's memory, as a place to fork from. It stores nothing: wrap a write
 * that outlives the process in `effect` too.
 */
export declare function memory(name: string, data?: unknown): void;
/** Marks that the named agent takes over. */
export declare function handoff(to: string, data?: unknown): void;
/** Marks a named state and returns the one to go on with, which a fork may have changed. */
export declare function checkpoint<State>(name: string, state: State): State;
