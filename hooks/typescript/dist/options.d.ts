export type Fn = (...args: never[]) => unknown;
export type ErrorClass = abstract new (...args: never[]) => Error;
export interface Options<F extends Fn = Fn> {
    /** Names for positional arguments. Those with no name, or null, stay off the tape. */
    params?: readonly (string | null)[];
    /** Named arguments to leave off the tape, such as a connection. */
    ignore?: readonly string[];
    /** Set it for a function that returns a promise but is not declared `async`. */
    async?: boolean;
    /** Classes that a replayed error may be an instance of, beyond the built-in ones. */
    errors?: readonly ErrorClass[];
    /** Turns a result into JSON values. */
    encode?: (result: Awaited<ReturnType<F>>) => unknown;
    /** Turns JSON values back into a result. Annotate its parameter with what the tape holds. */
    decode?: (taped: never) => Awaited<ReturnType<F>>;
}
