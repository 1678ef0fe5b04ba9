export declare const replaying: boolean;
/** A replay with no address is active too, and fails closed. */
export declare const active: boolean;
/** Returns undefined only while recording. In a replay a failure ends the process. */
export declare function post(path: string, message: object): Record<string, unknown> | undefined;
/**
 * Returns only while recording. In a replay it exits, since the program could catch an error and
 * do the thing some other way.
 */
export declare function fail(reason: string): void;
export declare function warn(text: string): void;
