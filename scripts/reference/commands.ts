import { generalHelp } from "../../src/ui/cli/help.ts";
import { COMMANDS } from "../../src/ui/repl/commands/index.ts";
import { code, page, table } from "./markdown.ts";

export async function commandPage(): Promise<string> {
  return page(
    "# Commands and options",
    "This is what `ask --help` prints. `ask COMMAND --help` and `man ask` give each command's own options.",
    `\`\`\`text\n${await generalHelp()}\n\`\`\``,
  );
}

export function slashCommands(): string {
  return table(
    ["Command", "Does"],
    COMMANDS.map(({ name, operands = "", description }) => [code(`/${name} ${operands}`.trim()), description]),
  );
}
