"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.flatten = flatten;
exports.survives = survives;
exports.restoreLike = restoreLike;
// JavaScript values to plain JSON values, and back where there is a model to follow.
const node_crypto_1 = require("node:crypto");
const json_1 = require("./json");
const link_1 = require("./link");
/** Returns the value as JSON would hold it. Never throws, nor consumes an iterator. */
function flatten(value, owner) {
    try {
        return walk(value);
    }
    catch {
        (0, link_1.warn)(`${owner} holds a value that cannot be taped, such as a cycle; leave it out with the ignore or encode option`);
        // Unique, so that it matches no other call.
        return { untaped: (0, node_crypto_1.randomUUID)() };
    }
}
function walk(value) {
    if (value === undefined || typeof value === "function" || typeof value === "symbol")
        return null;
    if (typeof value === "number" && !Number.isFinite(value))
        return String(value);
    if (typeof value !== "object" || value === null)
        return value;
    if (value instanceof Uint8Array)
        return Buffer.from(value).toString("base64");
    if ("toJSON" in value && typeof value.toJSON === "function")
        return walk(value.toJSON());
    if (Array.isArray(value) || value instanceof Set)
        return Array.from(value, walk);
    const entries = value instanceof Map ? [...value] : Object.entries(value);
    return Object.fromEntries(entries
        .filter(([, item]) => item !== undefined)
        .map(([key, item]) => [typeof key === "string" ? key : (0, json_1.stringify)(walk(key)), walk(item)]));
}
/** Whether the value comes back from the tape as it is, undefined aside. */
function survives(value) {
    if (Array.isArray(value) || (0, json_1.isRecord)(value))
        return Object.values(value).every(survives);
    if (typeof value === "number" || typeof value === "bigint")
        return (0, json_1.parse)((0, json_1.stringify)(value)) === value;
    return value === undefined || value === null || typeof value === "string" || typeof value === "boolean";
}
/** Restores a checkpoint's state to the classes of the program's own. */
function restoreLike(value, model) {
    if (model !== undefined && (0, json_1.stringify)(value) === (0, json_1.stringify)(flatten(model, "a checkpoint")))
        return model;
    if (typeof model === "bigint" && Number.isInteger(value))
        return BigInt(value);
    if (typeof model !== "object" || model === null)
        return value;
    if (typeof value === "string" && model instanceof Date)
        return new Date(value);
    if (typeof value === "string" && model instanceof Uint8Array)
        return Buffer.from(value, "base64");
    if (Array.isArray(value) && (Array.isArray(model) || model instanceof Set)) {
        const models = [...model];
        const items = value.map((item, i) => restoreLike(item, models[Math.min(i, models.length - 1)]));
        return model instanceof Set ? new Set(items) : items;
    }
    if (!(0, json_1.isRecord)(value) || Array.isArray(model))
        return value;
    const models = new Map(model instanceof Map ? model : Object.entries(model));
    const keys = new Map([...models.keys()].map((key) => [String(key), key]));
    const entries = Object.entries(value).map(([text, item]) => {
        const key = keys.get(text) ?? text;
        return [key, restoreLike(item, models.get(key))];
    });
    if (model instanceof Map)
        return new Map(entries);
    return Object.setPrototypeOf(Object.fromEntries(entries), Object.getPrototypeOf(model));
}
