"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.nested = nested;
exports.wrap = wrap;
exports.ambient = ambient;
// The wrapper, and the life of one hooked call.
const node_async_hooks_1 = require("node:async_hooks");
const node_util_1 = require("node:util");
const errors_1 = require("./errors");
const json_1 = require("./json");
const link_1 = require("./link");
const values_1 = require("./values");
const current = new node_async_hooks_1.AsyncLocalStorage();
/** Whether this code was called by a hooked function that is still running. */
function nested() {
    return current.getStore()?.running ?? false;
}
function wrap(kind, name, fn, options) {
    if (typeof name !== "string" || typeof fn !== "function") {
        throw new TypeError(`write ${kind}("name", fn), and hand the result to the framework`);
    }
    if (node_util_1.types.isGeneratorFunction(fn)) {
        throw new TypeError(`${name} is a generator; hook a function that returns an array`);
    }
    // The tag, unlike types.isAsyncFunction, survives bind.
    const async = options.async ?? Object.prototype.toString.call(fn) === "[object AsyncFunction]";
    const hook = { ...options, kind, name, async };
    (0, link_1.post)("/hello", { protocol: 1, hooks: [{ name, kind }] });
    function plain(...args) {
        // A replay skips the outer function, so an entry for a nested call would be left over for
        // a later one. In a replay the outer one is live, and this one must ask.
        if (nested() && !link_1.replaying)
            return fn.apply(this, args);
        return call(hook, named(hook, args), () => fn.apply(this, args));
    }
    async function promised(...args) {
        return await plain.apply(this, args);
    }
    const wrapper = Object.assign(async ? promised : plain, fn);
    return Object.defineProperties(wrapper, { name: { value: fn.name }, length: { value: fn.length } });
}
/** Tapes the clock or a random value, with no announcement: that would say that effects are hooked. */
function ambient(kind, name, read) {
    return link_1.active && !nested() ? call({ kind, name }, {}, read) : read();
}
function named({ kind, params, ignore = [] }, args) {
    const [first] = args;
    let entries = args.map((value, i) => [`arg${String(i + 1)}`, value]);
    if (params) {
        entries = params.flatMap((param, i) => (param === null ? [] : [[param, args[i]]]));
    }
    else if ((0, json_1.isRecord)(first) && (kind === "tool" || args.length === 1)) {
        // A framework's context is an object. A later string or number may decide the result.
        entries = [...Object.entries(first), ...entries.filter(([, value]) => Object(value) !== value)];
    }
    return Object.fromEntries(entries.filter(([key]) => !ignore.includes(key)));
}
function call(hook, args, body) {
    const { kind, name } = hook;
    const answer = (0, link_1.post)("/call", { kind, name, arguments: (0, values_1.flatten)(args, name) });
    if (!answer)
        return body();
    const { action, id, value, error } = answer;
    if (action === "run" && Number.isInteger(id))
        return run(hook, id, body);
    if (action === "raise" && (0, json_1.isRecord)(error) && typeof error.message === "string") {
        throw (0, errors_1.revive)(typeof error.type === "string" ? error.type : "", error.message, hook.errors);
    }
    if (action === "return" && value !== undefined) {
        try {
            return hook.decode ? hook.decode(value) : value;
        }
        catch (cause) {
            (0, link_1.fail)(`the taped result of ${name} does not fit: ${(0, errors_1.describe)(cause).message}`);
        }
    }
    else {
        (0, link_1.fail)(`the answer to ${name} is not of protocol 1`);
    }
    return body();
}
function run(hook, id, body) {
    const state = { running: true };
    const returned = (value) => {
        state.running = false;
        (0, link_1.post)("/result", { id, value: taped(hook, value) });
        return value;
    };
    const threw = (error) => {
        state.running = false;
        (0, link_1.post)("/result", { id, error: (0, errors_1.describe)(error, hook.errors) });
        throw error;
    };
    let result;
    try {
        // A lazy thenable, such as a query builder, starts its work when it is resolved.
        result = current.run(state, () => {
            const value = body();
            return typeof value?.then === "function" ? Promise.resolve(value) : value;
        });
    }
    catch (error) {
        return threw(error);
    }
    if (!node_util_1.types.isPromise(result))
        return returned(result);
    if (!hook.async)
        (0, link_1.warn)(`${hook.name} returns a promise, which a replay would not; declare it async, or pass {async: true}`);
    return result.then(returned, threw);
}
/** Flattens a result, and warns now if a replay would not get it back. */
function taped({ name, encode, decode }, value) {
    try {
        const plain = (0, values_1.flatten)(encode ? encode(value) : value, name);
        if (!decode && !(0, values_1.survives)(value))
            (0, link_1.warn)(`a replay would get the result of ${name} as plain JSON; give it a decode option`);
        return plain;
    }
    catch (error) {
        (0, link_1.warn)(`the encode option of ${name} failed: ${(0, errors_1.describe)(error).message}`);
        return null;
    }
}
