// A shop agent whose charges and mails are written to a real file, ledger.jsonl.
// Node 20 runs agent.mjs, which `hooks/run --build` compiles from agent.mts.
import { appendFileSync, readFileSync } from "node:fs";
import { effect, tool } from "goldtape";
const maxSteps = 8;
function writeLedger(entry) {
    appendFileSync("ledger.jsonl", JSON.stringify(entry) + "\n");
}
function readProduct({ product_id }) {
    const products = JSON.parse(readFileSync("products.json", "utf8"));
    if (!Object.hasOwn(products, product_id))
        throw new RangeError(`no product ${product_id}`);
    return products[product_id];
}
function takePayment({ product_id, cents }) {
    writeLedger({ event: "charge", product_id, cents });
    return { charged_cents: cents };
}
function sendMail({ text }) {
    writeLedger({ event: "mail", text });
}
const tools = new Map([
    ["get_product", tool("get_product", readProduct)],
    ["charge", tool("charge", takePayment)],
]);
// The model never calls this, but it acts on the model's reply, so it needs a hook too.
const mailReply = effect("mail_reply", sendMail);
async function ask(messages) {
    const base = process.env.OPENAI_BASE_URL ?? "https://api.openai.com/v1";
    const schemas = JSON.parse(readFileSync("tools.json", "utf8"));
    const response = await fetch(`${base}/chat/completions`, {
        method: "POST",
        headers: { "Content-Type": "application/json", Authorization: `Bearer ${process.env.OPENAI_API_KEY ?? "none"}` },
        body: JSON.stringify({ model: "gpt-4o-mini", messages, tools: schemas }),
    });
    if (!response.ok)
        throw new Error(`the model gave no reply: ${await response.text()}`);
    return (await response.json()).choices[0].message;
}
function use(name, input) {
    try {
        const run = tools.get(name);
        if (!run)
            throw new RangeError(`no tool ${name}`);
        return JSON.stringify(run(JSON.parse(input)));
    }
    catch (error) {
        return `Error: ${error.message}`;
    }
}
async function serve(order) {
    const messages = [
        { role: "system", content: readFileSync("prompts/system.md", "utf8") },
        { role: "user", content: order },
    ];
    for (let step = 0; step < maxSteps; step++) {
        const reply = await ask(messages);
        messages.push(reply);
        if (!reply.tool_calls?.length) {
            mailReply({ text: reply.content });
            console.log(reply.content);
            return;
        }
        for (const call of reply.tool_calls) {
            messages.push({ role: "tool", tool_call_id: call.id, content: use(call.function.name, call.function.arguments) });
        }
    }
    throw new Error(`no reply after ${String(maxSteps)} steps`);
}
const order = process.argv[2];
if (order === undefined)
    throw new Error("usage: agent.mjs ORDER");
await serve(order);
