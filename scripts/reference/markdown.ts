const MADE = "<!-- Made by scripts/reference.ts -->";

export const code = (text: string): string => `\`${text}\``;

export const page = (...blocks: string[]): string => `${[MADE, ...blocks].join("\n\n")}\n`;

export function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(header), `${"|---".repeat(header.length)}|`, ...rows.map(line)].join("\n");
}
