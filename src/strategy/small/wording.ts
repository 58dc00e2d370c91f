// What a capable model judges for itself, read from the request's wording. The wording is English: in another
// language nothing is forced, and the first command that succeeds is the result.

const ABOUT_KNOWLEDGE =
  /^(?:how (?:do|does|can|could|would|should|to)\b|what (?:does|do|would)\b|why\b|explain\b|translate\b|what(?:'s| is) (?:a|an|the difference)\b)/i;
const ABOUT_MACHINE =
  /\b(?:this|current|my|the) (?:folder|directory|dir|repo|repository|project|machine|computer|system|disk|files?)\b|\b(?:here|installed|am i)\b|(?:^|\s)["']?[~.]*\/\w|\s\*?\.[a-z]\w{0,4}\b|\w\.(?:txt|md|log|csv|json|ya?ml|conf|sh|py|gz|zip)\b/i;
/** The address is a value, which is to be written somewhere. */
const SETS_ADDRESS =
  /^(?:please )?(?:add|allow|whitelist|set|change|switch|point|update|use|remove)\b(?!.*\b(?:on|at|from) (?:https?:|www\.))/i;
/** Orders that words cannot carry out. "Write", "make" and "list" are not among them: their object may be a poem. */
const ORDERS_ACTION =
  /^(?:please )?(?:append|archive|clone|commit|compress|copy|delete|deploy|download|execute|extract|fetch|install|kill|launch|mount|move|push|rename|restart|run|stage|stash|uninstall|unpack|unzip|zip)\b/i;
const WANTS_WORDS = /\b(?:why|explain|summari[sz]e|summary|describe|translate|review|suggest|what does|is about)\b/i;
export const ADDRESS = /\bhttps?:\/\/\S+|\bwww\.\S+/g;
/** Work on an address that a command does better than a browser. */
const TRANSFER =
  /\b(?:curl|wget|git|remote|download|upload|save|send|post|request|respon\w+|headers?|status|json|api|ping|certificate|redirects?|reachable|up$|down$|url|proxy|replace)\b/i;

/** It asks how or why, and not that something be done. */
export function aboutKnowledge(task: string): boolean {
  return ABOUT_KNOWLEDGE.test(task.trim());
}

/** It wants to be told a way, and would not expect it to be carried out. */
export function asksHowTo(task: string): boolean {
  return /^how (?:to|(?:do|can|could|would|should) (?:i|we|you|one))\b/i.test(task.trim());
}

/** Only a command can answer it, so words would be invented. */
export function needsMachine(task: string): boolean {
  return !aboutKnowledge(task) && ABOUT_MACHINE.test(task);
}

/** It orders something done, by whichever command or skill. */
export function ordersAction(task: string): boolean {
  return ORDERS_ACTION.test(task.trim());
}

/** It wants a web page read or used. */
export function aboutPage(task: string): boolean {
  const rest = task.replace(ADDRESS, "").trim();
  if (rest === task.trim() || TRANSFER.test(rest) || SETS_ADDRESS.test(task)) return false;
  return !(ordersAction(rest) || asksHowTo(rest) || needsMachine(rest));
}

/** A command's output would be material for the answer, not the answer. */
export function wantsWords(task: string): boolean {
  return WANTS_WORDS.test(task);
}
