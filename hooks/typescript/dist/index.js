"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.tool = tool;
exports.effect = effect;
exports.now = now;
exports.random = random;
exports.uuid = uuid;
exports.memory = memory;
exports.handoff = handoff;
exports.checkpoint = checkpoint;
/**
 * Puts an agent's tools and other effects on goldtape's tape. While goldtape records, a wrapped
 * function runs and its result is kept. In a replay it is answered from the tape and does not run.
 * Outside goldtape the wrappers return the function itself. Imports only Node's own modules.
 */
const node_crypto_1 = require("node:crypto");
const hook_1 = require("./hook");
const link_1 = require("./link");
const values_1 = require("./values");
/**
 * Wraps a function that the model calls by this name. Its first argument is the model's
 * arguments, and later objects are the framework's context, unless `params` says otherwise.
 */
function tool(name, fn, options = {}) {
    return link_1.active ? (0, hook_1.wrap)("tool", name, fn, options) : fn;
}
/** Wraps code that the model does not call by name, such as a retriever or a mailer. */
function effect(name, fn, options = {}) {
    return link_1.active ? (0, hook_1.wrap)("effect", name, fn, options) : fn;
}
/** The time, or in a replay the recorded time. */
function now() {
    return new Date((0, hook_1.ambient)("clock", "now", () => new Date().toISOString()));
}
/** A number in [0, 1), or in a replay the recorded one. */
function random() {
    return (0, hook_1.ambient)("random", "random", Math.random);
}
/** A random UUID, or in a replay the recorded one. */
function uuid() {
    return (0, hook_1.ambient)("random", "uuid", node_crypto_1.randomUUID);
}
/**
 * Marks a write to the agent's memory, as a place to fork from. It stores nothing: wrap a write
 * that outlives the process in `effect` too.
 */
function memory(name, data) {
    mark("memory", name, data);
}
/** Marks that the named agent takes over. */
function handoff(to, data) {
    mark("handoff", to, data);
}
/** Marks a named state and returns the one to go on with, which a fork may have changed. */
function checkpoint(name, state) {
    const given = mark("checkpoint", name, state);
    return given === undefined ? state : (0, values_1.restoreLike)(given, state);
}
function mark(kind, name, data) {
    // A replay would never reach a mark inside a hooked function.
    if (!link_1.active || (0, hook_1.nested)())
        return undefined;
    return (0, link_1.post)("/mark", { kind, name, data: (0, values_1.flatten)(data, `${kind} ${name}`) })?.state;
}
