// Errors to and from the tape.
import { inspect, types } from "node:util";
import type { ErrorClass } from "./options";

const builtIn = [Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

export function describe(error: unknown, classes: readonly ErrorClass[] = []): { type: string; message: string } {
  if (!(error instanceof Error) && !types.isNativeError(error)) {
    return { type: "", message: typeof error === "string" ? error : inspect(error) };
  }
  return { type: classes.find((c) => error instanceof c)?.name ?? error.name, message: error.message };
}

/** A tape is a file that anyone may have edited, so only listed classes are used, and no constructor runs. */
export function revive(type: string, message: string, classes: readonly ErrorClass[] = []): Error {
  const error = new Error(message);
  const own = [...classes, ...builtIn].find((c) => c.name === type);
  if (own) Object.setPrototypeOf(error, own.prototype as object);
  if (type) Object.defineProperty(error, "name", { value: type, writable: true, configurable: true });
  return error;
}
