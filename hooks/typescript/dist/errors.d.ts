import type { ErrorClass } from "./options";
export declare function describe(error: unknown, classes?: readonly ErrorClass[]): {
    type: string;
    message: string;
};
/** A tape is a file that anyone may have edited, so only listed classes are used, and no constructor runs. */
export declare function revive(type: string, message: string, classes?: readonly ErrorClass[]): Error;
