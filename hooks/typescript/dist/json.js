"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.stringify = stringify;
exports.parse = parse;
exports.isRecord = isRecord;
// JSON that keeps the digits of large integers, which Node 20's own cannot.
const node_crypto_1 = require("node:crypto");
/** A bigint passes through JSON's own functions as a string with this prefix. */
const tag = (0, node_crypto_1.randomUUID)();
const tagged = new RegExp(`"${tag}(-?\\d+)"`, "g");
function stringify(plain) {
    const text = JSON.stringify(plain, (_, value) => {
        // The round trip replaces half a surrogate pair, which is not valid JSON for goldtape.
        if (typeof value === "string")
            return Buffer.from(value).toString();
        return typeof value === "bigint" ? tag + String(value) : value;
    });
    return text.replace(tagged, "$1");
}
/** An integer that a number cannot hold becomes a bigint. */
function parse(text) {
    let quoted = false;
    const marked = text.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
        if (token === '"')
            quoted = !quoted;
        const lossy = !quoted && /^-?\d{16,}$/.test(token) && String(Number(token)) !== token;
        return lossy ? `"${tag}${token}"` : token;
    });
    return JSON.parse(marked, (_, value) => typeof value === "string" && value.startsWith(tag) ? BigInt(value.slice(tag.length)) : value);
}
/** Whether the value is an object of no class. */
function isRecord(value) {
    if (typeof value !== "object" || value === null)
        return false;
    const prototype = Object.getPrototypeOf(value);
    // Not a comparison with Object.prototype, which differs in a test runner's sandbox.
    return prototype === null || Object.getPrototypeOf(prototype) === null;
}
