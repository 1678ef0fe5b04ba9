// JavaScript values to plain JSON values, and back where there is a model to follow.
import { randomUUID } from "node:crypto";
import { isRecord, parse, stringify } from "./json";
import { warn } from "./link";

/** Returns the value as JSON would hold it. Never throws, nor consumes an iterator. */
export function flatten(value: unknown, owner: string): unknown {
  try {
    return walk(value);
  } catch {
    warn(`${owner} holds a value that cannot be taped, such as a cycle; leave it out with the ignore or encode option`);
    // Unique, so that it matches no other call.
    return { untaped: randomUUID() };
  }
}

function walk(value: unknown): unknown {
  if (value === undefined || typeof value === "function" || typeof value === "symbol") return null;
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  if ("toJSON" in value && typeof value.toJSON === "function") return walk((value.toJSON as () => unknown)());
  if (Array.isArray(value) || value instanceof Set) return Array.from(value as Iterable<unknown>, walk);
  const entries: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(
    entries
      .filter(([, item]) => item !== undefined)
      .map(([key, item]) => [typeof key === "string" ? key : stringify(walk(key)), walk(item)]),
  );
}

/** Whether the value comes back from the tape as it is, undefined aside. */
export function survives(value: unknown): boolean {
  if (Array.isArray(value) || isRecord(value)) return Object.values(value).every(survives);
  if (typeof value === "number" || typeof value === "bigint") return parse(stringify(value)) === value;
  return value === undefined || value === null || typeof value === "string" || typeof value === "boolean";
}

/** Restores a checkpoint's state to the classes of the program's own. */
export function restoreLike(value: unknown, model: unknown): unknown {
  if (model !== undefined && stringify(value) === stringify(flatten(model, "a checkpoint"))) return model;
  if (typeof model === "bigint" && Number.isInteger(value)) return BigInt(value as number);
  if (typeof model !== "object" || model === null) return value;
  if (typeof value === "string" && model instanceof Date) return new Date(value);
  if (typeof value === "string" && model instanceof Uint8Array) return Buffer.from(value, "base64");
  if (Array.isArray(value) && (Array.isArray(model) || model instanceof Set)) {
    const models = [...(model as Iterable<unknown>)];
    const items = value.map((item, i) => restoreLike(item, models[Math.min(i, models.length - 1)]));
    return model instanceof Set ? new Set(items) : items;
  }
  if (!isRecord(value) || Array.isArray(model)) return value;
  const models = new Map<unknown, unknown>(model instanceof Map ? model : Object.entries(model));
  const keys = new Map([...models.keys()].map((key) => [String(key), key]));
  const entries = Object.entries(value).map(([text, item]) => {
    const key = keys.get(text) ?? text;
    return [key, restoreLike(item, models.get(key))] as const;
  });
  if (model instanceof Map) return new Map(entries);
  return Object.setPrototypeOf(Object.fromEntries(entries), Object.getPrototypeOf(model) as object | null);
}
