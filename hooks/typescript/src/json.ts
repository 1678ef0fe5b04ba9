// JSON that keeps the digits of large integers, which Node 20's own cannot.
import { randomUUID } from "node:crypto";

/** A bigint passes through JSON's own functions as a string with this prefix. */
const tag = randomUUID();
const tagged = new RegExp(`"${tag}(-?\\d+)"`, "g");

export function stringify(plain: unknown): string {
  const text = JSON.stringify(plain, (_, value: unknown) => {
    // The round trip replaces half a surrogate pair, which is not valid JSON for goldtape.
    if (typeof value === "string") return Buffer.from(value).toString();
    return typeof value === "bigint" ? tag + String(value) : value;
  });
  return text.replace(tagged, "$1");
}

/** An integer that a number cannot hold becomes a bigint. */
export function parse(text: string): unknown {
  let quoted = false;
  const marked = text.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') quoted = !quoted;
    const lossy = !quoted && /^-?\d{16,}$/.test(token) && String(Number(token)) !== token;
    return lossy ? `"${tag}${token}"` : token;
  });
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(tag) ? BigInt(value.slice(tag.length)) : value,
  );
}

/** Whether the value is an object of no class. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  // Not a comparison with Object.prototype, which differs in a test runner's sandbox.
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
