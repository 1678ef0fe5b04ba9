"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.describe = describe;
exports.revive = revive;
// Errors to and from the tape.
const node_util_1 = require("node:util");
const builtIn = [Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
function describe(error, classes = []) {
    if (!(error instanceof Error) && !node_util_1.types.isNativeError(error)) {
        return { type: "", message: typeof error === "string" ? error : (0, node_util_1.inspect)(error) };
    }
    return { type: classes.find((c) => error instanceof c)?.name ?? error.name, message: error.message };
}
/** A tape is a file that anyone may have edited, so only listed classes are used, and no constructor runs. */
function revive(type, message, classes = []) {
    const error = new Error(message);
    const own = [...classes, ...builtIn].find((c) => c.name === type);
    if (own)
        Object.setPrototypeOf(error, own.prototype);
    if (type)
        Object.defineProperty(error, "name", { value: type, writable: true, configurable: true });
    return error;
}
