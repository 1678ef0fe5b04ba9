export declare function stringify(plain: unknown): string;
/** An integer that a number cannot hold becomes a bigint. */
export declare function parse(text: string): unknown;
/** Whether the value is an object of no class. */
export declare function isRecord(value: unknown): value is Record<string, unknown>;
