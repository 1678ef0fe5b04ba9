// A support agent on OpenAI's Node SDK, whose runTools helper streams and calls the tools.
import { appendFileSync, readFileSync } from "node:fs";
import OpenAI, { AzureOpenAI } from "openai";

const orders = { 412: "arrived broken", 413: "arrived intact" };

function getOrder({ order_id: id }) {
  return `Order ${id} ${orders[id]}.`;
}

function refund({ order_id: id }) {
  appendFileSync("ledger.txt", `refund ${id}\n`);
  return `Refunded order ${id}.`;
}

function tool(name, description, run) {
  const parameters = { type: "object", properties: { order_id: { type: "string" } }, required: ["order_id"] };
  return { type: "function", function: { name, description, parameters, parse: JSON.parse, function: run } };
}

function client() {
  const apiVersion = "2024-10-21";
  if (process.argv.includes("--azure-endpoint")) {
    return new AzureOpenAI({ apiVersion, endpoint: process.env.AZURE_OPENAI_ENDPOINT });
  }
  return process.argv.includes("--azure") ? new AzureOpenAI({ apiVersion }) : new OpenAI();
}

const runner = client().chat.completions.runTools({
  model: "gpt-4o-mini",
  stream: true,
  messages: [
    { role: "system", content: readFileSync("prompt.md", "utf8") },
    { role: "user", content: process.argv.at(-1) },
  ],
  tools: [tool("get_order", "Look an order up.", getOrder), tool("refund", "Refund an order.", refund)],
});
console.log(await runner.finalContent());
