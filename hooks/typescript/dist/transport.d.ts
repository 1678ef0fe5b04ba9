interface Reply {
    status: number;
    text: string;
}
/** Posts the body and waits. A timeout of 0 is none. */
export declare function request(url: string, body: string, timeout: number): Reply;
export {};
