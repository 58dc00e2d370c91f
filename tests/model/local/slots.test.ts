import { expect, test } from "vitest";
import { Slots } from "../../../src/model/local/serve/slots.ts";

const SYSTEM = 10;
const prompt = (kind, length) => Array(length).fill(kind);

/** Gives the slot's number and the tokens that it had to read, for each prompt in turn. */
async function served(...prompts) {
  const made = [];
  const another = () => made[made.push({ contextTokens: [], nextTokenIndex: 0 }) - 1];
  const slots = new Slots(another(), async () => another());
  const account = [];
  for (const tokens of prompts) {
    const slot = await slots.take(tokens, SYSTEM);
    account.push([made.indexOf(slot), slot.contextTokens[0] === tokens[0] ? "kept" : "read"]);
    Object.assign(slot, { contextTokens: tokens, nextTokenIndex: tokens.length });
  }
  return account;
}

test("short prompts of two kinds share a slot, and leave a long one in place", async () => {
  const account = await served(prompt(1, 2000), prompt(2, 300), prompt(3, 300), prompt(1, 2000));
  expect(account.map(([, state]) => state)).toEqual(["read", "read", "read", "kept"]);
  expect(account[1][0]).toBe(account[2][0]);
});

test("of two long prompts, the one unused for longest makes way", async () => {
  const account = await served(prompt(1, 2000), prompt(2, 2000), prompt(1, 2000), prompt(3, 2000), prompt(1, 2000));
  expect(account.map(([, state]) => state)).toEqual(["read", "read", "kept", "read", "kept"]);
});
