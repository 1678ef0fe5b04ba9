// Plays the program of a test vector, read from standard input. Pass "async" for async functions.
import { readFileSync, writeSync } from "node:fs";
import * as goldtape from "../dist/index.js";
import { parse, stringify } from "../dist/json.js";

const say = (key, value) => writeSync(1, stringify({ [key]: value ?? null }) + "\n");

function body(step) {
  if (step.raises) throw new Error(step.raises);
  return step.returns;
}

function other({ op, name, data }) {
  if (op === "now") say("value", Math.floor(goldtape.now().getTime() / 1000));
  else if (op === "random") say("value", goldtape.random());
  else if (op === "checkpoint") say("value", goldtape.checkpoint(name, data));
  else goldtape[op](name, data);
}

function playSync(program = []) {
  for (const step of program) {
    const fn = () => {
      say("ran", step.name);
      playSync(step.inside);
      return body(step);
    };
    try {
      if (step.arguments) say("value", goldtape[step.op](step.name, fn)(step.arguments));
      else other(step);
    } catch (error) {
      say("error", error.message);
    }
  }
}

async function playAsync(program = []) {
  for (const step of program) {
    const fn = async () => {
      say("ran", step.name);
      await new Promise(setImmediate);
      await playAsync(step.inside);
      return body(step);
    };
    if (!step.arguments) other(step);
    else {
      await goldtape[step.op](step.name, fn)(step.arguments).then(
        (value) => say("value", value),
        (error) => say("error", error.message),
      );
    }
  }
}

process.on("exit", () => say("finished", true));
await (process.argv.includes("async") ? playAsync : playSync)(parse(readFileSync(0, "utf8")));
