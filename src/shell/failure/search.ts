// A script that ends in a search has the search's status, although to find nothing is often just its result.
import { parse, type SyntaxNode } from "unbash";
import { callsOf } from "../calls.ts";
import { discards, Endings, isNegated } from "./endings.ts";
import { programOf, SEARCHES } from "./harmless.ts";

/**
 * What the search at the end of a script prints, if no other part can give the script's "no". One that prints nothing,
 * as with `-q`, is a test and no search.
 */
export function closingSearch(source: string): "count" | "matches" | undefined {
  const script = parse(source);
  const endings = new Endings(script, source);
  const within = (node: SyntaxNode | undefined): ReturnType<typeof closingSearch> => {
    switch (node?.type) {
      case "Statement":
        return within(node.command);
      case "Pipeline":
        return isNegated(node) ? undefined : within(node.commands.at(-1));
      case "AndOr":
        return node.commands.slice(0, -1).some((earlier) => endings.of(earlier).length > 0)
          ? undefined
          : within(node.commands.at(-1));
      case "Command": {
        const call = callsOf(node).at(-1);
        if (!call || discards(node.redirects, 1)) return undefined;
        const [program, args] = [programOf(call), call.args.map(({ value }) => value)];
        if (!SEARCHES.has(program) && program !== "pgrep" && !(program === "git" && args[0] === "grep"))
          return undefined;
        const flags = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
        const has = (flag: RegExp): boolean => flags.some((arg) => flag.test(arg));
        if (has(/^-[A-Za-z]*q|^--(?:quiet|silent)$/)) return undefined;
        return has(/^-[A-Za-z]*c[A-Za-z]*$|^--count$/) ? "count" : "matches";
      }
      default:
        return undefined;
    }
  };
  return within(script.commands.at(-1));
}
