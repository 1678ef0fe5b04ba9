import type { Fn, Options } from "./options";
/** Whether this code was called by a hooked function that is still running. */
export declare function nested(): boolean;
export declare function wrap<F extends Fn>(kind: string, name: string, fn: F, options: Options<F>): F;
/** Tapes the clock or a random value, with no announcement: that would say that effects are hooked. */
export declare function ambient<T>(kind: string, name: string, read: () => T): T;
