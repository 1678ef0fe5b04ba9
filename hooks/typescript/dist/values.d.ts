/** Returns the value as JSON would hold it. Never throws, nor consumes an iterator. */
export declare function flatten(value: unknown, owner: string): unknown;
/** Whether the value comes back from the tape as it is, undefined aside. */
export declare function survives(value: unknown): boolean;
/** Restores a checkpoint's state to the classes of the program's own. */
export declare function restoreLike(value: unknown, model: unknown): unknown;
