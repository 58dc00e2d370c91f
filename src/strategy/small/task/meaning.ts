// What a goal asks for. A goal is plain English, the user's or else the model's, so these hold in any language.
import { terms } from "../../../base/rank.ts";

type Test = (goal: string) => boolean;

/** The parts of a file's name are no words of the goal. */
function says(pattern: RegExp): Test {
  return (goal) => pattern.test(goal.replace(/[\w/-]+\.[a-z]\w*/g, "it"));
}

// Questions

export const mayBeNumber: Test = says(
  /\b(?:how (?:many|much|often|long|big|large|old)|count|number|total|sum|average|size)\b/i,
);
export const asksHowMany: Test = says(/(?:^| and )(?:how many|count)\b|\b(?:number|count) of\b/i);
/** A setting states how long, where other things must be counted. */
export const SPAN = /^how many (second|minute|hour|day|week|month|year)s\b/i;
export const asksToSee: Test = says(/^(?:show|print|display|open|read)\b(?! (?:me )?(?:wh|how))/i);
export const asksWhy: Test = says(/\bwhy\b/i);
export const asksWhyFailed: Test = says(
  /^(?=.*\bwhy\b|.*\bwent wrong).*\b(?:wrong|fail|crash|die|dead|stop|down\b|br[eo]a?k|exit|abort)/i,
);
export const asksForError: Test = says(
  /^what(?:'?s| is| was) the (?:actual |exact |real )?(?:exception|traceback|error)\b/i,
);
export const asksForSum: Test = says(/\b(?:total|sum|add up|al(?:l )?together|how much|combined)\b/i);
/** Its answer comes from all lines together. */
export const aggregates: Test = says(
  /\b(?:how (?:many|often)|count|number of|most(?! recent)|top|least|unique|different|total|average|each)\b/i,
);
export const picksRecords: Test = says(
  /^(?:who|which|list)\b|\b(?:(?:bigg|larg|small|high|low|cheap|new|old|long|short|heavi)est|than|over|under)\b/i,
);
/** No line states the answer, so it must be worked out. */
export const countsText: Test = says(
  /^count\b|\b(?:how many|number of) (?:\w+ )?(?:lines|words|times|characters|occurrences)\b/i,
);
export const countsFiles: Test = says(
  /\b(?:how many|number of|count(?: the| all)?) (?:(?!lines|words|of|times)\S+ ){0,2}files\b/i,
);
/** It turns on the files' names, sizes or dates, which their text does not show. */
export const isAboutFileFacts: Test = says(
  /\b(?:how many|number of|count(?: the| all)?) (?:(?!lines|words|of)\S+ ){0,2}(?:files|folders|(?:sub)?directories|extensions)\b|\b(?:modified|older than|newer than|size|bytes|[kmg]b|permissions?|executable|empty|duplicates?|(?:big|larg|small|new|old)est)\b/i,
);
/** The answer is the names of the files that have something. */
export const asksWhere: Test = says(
  /\banywhere\b|^(?!.*\b(?:end up|last)\W*$)(?:where\b|what (?:imports|calls|uses|requires) \S+$|(?:in )?(?:which|what) (?:\w+ )?(?:file|note|document|script|module)s?\b(?! (?:is|are|was|were|has|have) (?:the|been)))/i,
);
/** Of like files, it wants all that have something. Reading them, the model would name only the first. */
export const asksWhichHave: Test = says(
  /^which \w+s (?:have|need|use|mention|contain|include)(?! (?:no|the (?:most|least|best|\w+est))\b)/i,
);
export const asksWhichLack: Test = says(
  /^(?:which|who|what (?!is|was|has|does)\w+s|(?:is|are) there an?|(?:(?:is|are) there )?any)\b.*(?:\b(?:no|not|without|missing|lacks?|never)\b|(?:is|are|do|does|did|has|have)n'?t\b) ?\w/i,
);
/** That a line has the word does not settle it, as with `sold: no`. */
export const picksAmongFinds: Test = says(
  /^(?!.*\b(?:where|there|in (?:the|this))\b)(?:which|what|who|when)\b.* (?:is|are|was|were)\b/i,
);
/** The answer is in no file, and comes only from holding some against others. */
export const compares: Test = says(
  /\b(?:missing (?:from|in)|that \w+ (?:is|are) missing|(?:i|we) (?:do not|don'?t) (?:\w+ )?have|non-?existent|compare|against|never (?:\w+ )?(?:used|called|imported|required)|(?:not|n'?t) in (?:the |my )?\w+ file|(?:not|n'?t) (?:exist|(?:used|using|listed|mention(?:ed)?|document(?:ed)?)\b)|(?:no|without) (?:\w+ )?(?:tests?|files?)\b)/i,
);
/** The lines that a search finds are the answer as they stand. */
export const asksForFinds: Test = says(
  /^(?:where|any|(?:is|are) there|do(?:es)?|list|find|search|grep|look for|show (?:me )?(?:all|the|where))\b|\b(?:calls?|uses?|imports?|mentions?|contains?|references?|anywhere)\b/i,
);
/** There may be several answers, and all are wanted. */
export const asksForList: Test = says(
  /^(?!.*\b(?:not?|\w+n'?t|most|least|last|first|\w{3,}est|than|over|under)\b)(?:which|whose|who|what (?!is|was|has|does)\w+s|list|find|any)\b/i,
);
/** They are strewn over the code. */
export const asksForNotes: Test = says(
  /^(?!.*\btodo list)(?:list|show|find|any|what|are there)\b.*\b(?:todos|fixmes?)\b/i,
);
export const asksForColumns: Test = says(
  /^(?:what'?s?|which|list|show)(?: \w+){0,2} (?:columns|column names|headers?|fields)\b/i,
);
/** It picks one of several like things, such as the latest note. */
export const picksOne: Test = says(
  /\b(?:last|latest|first|newest|oldest|largest|biggest|smallest|longest|shortest|recent)\b/i,
);
/** General knowledge cannot answer it. */
export const isAboutOwnThings: Test = says(/\b(?:my|our|we|us|here|this|the (?:project|repo))\b/i);
/** The machine cannot answer it. */
export const isAboutProject: Test = says(
  /^(?!.*\binstalled)(?:.*\b(?:project|repo\w*|app|need|requir|target|pinned|minimum|support)|.*\b(?:we|this)\b(?! (?:machine|computer|system|box|server)))/i,
);
export const isAboutGit: Test = says(
  /^(?!.*ignor).*\b(?:git|\w*commit|branch|tag|\w*staged?\b|stash|merge|remote|origin|\w*tracked|push|who|undo|revert)/i,
);
export const turnsOnToday: Test = says(/\b(?:today|yesterday|tomorrow|(?:this|last|next) (?:week|month|year))/i);

const WHICH_FILE =
  /^(?:which|what)(?: is| are| was)?(?: the)? (?:\w+ ){0,2}files?\b(?! (?:type|extension|size|format|system))/i;

/** What the answer must have in it, where the goal's first words tell. */
export function namesSought(goal: string): "person" | "file" | undefined {
  return /^who\b/i.test(goal) ? "person" : WHICH_FILE.test(goal) ? "file" : undefined;
}

/** Which end of a row of like things it picks. */
export function endPicked(goal: string): "first" | "last" | undefined {
  if (/\b(?:latest|newest|most recent|last)\b(?! \d| (?:week|month|year))/i.test(goal)) return "last";
  return /\b(?:oldest|earliest|first)\b/i.test(goal) ? "first" : undefined;
}

// Changes

/** The text without what it says is not to be done. */
export function wanted(text: string): string {
  return text.replace(/\b(?:don'?t|do not|no need to|without|never) (?!forget)[^,.;]*/gi, "");
}

/** It gives a setting a value, so it is for no log, whatever words the logs have. */
export const setsValue: Test = says(
  /^(?:set|change|raise|lower|increase|decrease|reduce|bump|turn|switch|enable|disable)\b/i,
);
export const allowsDeletion: Test = says(
  /\b(?:delet|remov|clean|clear|drop|discard|eras|purg|prun|trash|wipe|dedup|uninstall|mov|replac|keep|free|tidy|reset|convert|renam|strip|duplicat|merg|combin|(?:rid|bin|rm|cut|take|no|not|don'?t|never|anymore|enough|gone|away|out|lose|kill|nuke|toss|junk|without)\b)/i,
);
/** Lines are to go, and not only to change. */
export const removesText: Test = says(
  /\b(?:remov|delet|drop|rid\b|strip|eras|clean|clear|discard|cut\b|tak\w+\b.* o(?:ut|ff)\b|no longer|dedup|duplicat)/i,
);
/** What it speaks of must be there already. */
export const altersOnly: Test = says(
  /^(?:change(?!.*\b(?:also|too|add|include|allow|ignore|have)\b)|raise|lower|increase|decrease|reduce|bump|double|rename|correct)\b|^\w+'?s new \w+(?: \w+)? is\b/i,
);
export const onlyAdds: Test = says(
  /^(?!.*\b(?:instead|replac|back\b|at \d|mode\b))(?:(?:add|append|insert|include|put|log|record|note)\b|.*\b(?:git)?ignores?\b)/i,
);
export const wantsNoRepeats: Test = says(
  /\b(?:unique|distinct|de-?dup\w*|(?:no|without) (?:dupes|duplicates|repeats))\b/i,
);
export const ticksOff: Test = says(/^(?:(?:tick|check|cross) off\b|tick\b|mark\b.*\b(?:done|completed?|finished)\b)/i);
/** Only a line of text can take the mark. */
export const marksText: Test = says(
  /^(?:mark|tick|comment|uncomment)\b(?!.*\b(?:executable|read[- ]only|git|commit))/i,
);
/** It orders something done to files as wholes. */
export const handlesFiles: Test = says(
  /\b(?:(?<!\b(?:in|and) (?:the|my|our) \S+ )file|files|filenames?|folders?|director\w+|merge|combine|archive|(?:un|g)?zip|copy|compress|extract|executable|permissions?|back ?up)\b/i,
);
/** What comes of a file is to go elsewhere, and the file is to stay. */
export const savesApart: Test = says(
  /^(?:save|extract|export|write|copy|put|pull|split)\b|\b(?:separate|another|new) file\b/i,
);
/** It may want a part of each line, and not the lines as they are. */
export const mayReshape: Test = says(
  /\b(?:columns?|fields?|only|just|names?|ids?|address\w*|replac\w+|without|extract\w*)\b/i,
);

const ENDINGS =
  /(?:^|\s|\*)\.?([a-z\d]{2,5})(?: files| endings?| extensions?)?(?: (?:in|under|inside) [^,]+?)? (?:to|into|as) \*?\.([a-z\d]{1,5})\b(?!\S*\w)/i;

/** The ending that some files have, and the one that they are to get. */
export function endingsIn(goal: string): [old: string, changed: string] | undefined {
  const [, old, changed] = ENDINGS.exec(goal) ?? [];
  return old && changed ? [`.${old.toLowerCase()}`, `.${changed}`] : undefined;
}

// Which files

export const isForAll: Test = says(
  /\b(?:all|every\w*|wherever|anywhere|throughout|across|whole|entire|each|both|too|configs)\b/i,
);
export const isEverywhere: Test = says(
  /\b(?:every(?:where|thing)|wherever|anywhere|throughout|all over|(?:whole|entire) (?:site|project|repo|code\w*)|(?:both|all(?: the| \w+)?|every) places?)\b/i,
);
export const reachesSubfolders: Test = says(/\b(?:under (?:this|here|the current)|recursively|everywhere)\b/i);
export const sparesSubfolders: Test = says(
  /\b(?:not|no|without|exclud\w+|ignor\w+)\b[^.]*\b(?:sub-?(?:director|folder)|recursi)|\bdirectly\b/i,
);
/** It may name files in order to leave them alone. */
export const maySpare: Test = says(
  /\b(?:except|excluding|other than|apart from|but|not|keep\w*|leav\w+|without|only|just)\b/i,
);

const ENGLISH = /\b(?:the|what|whats|which|how|who|my|our|and|this|that|with|from|should|it|its|off|into|there)\b/i;

/** The user wrote English: they used its commonest words, or the model has kept many of theirs. */
export function isEnglish(request: string, goal: string): boolean {
  const plain = (text: string): string[] => terms(text.replace(/\S*[\d./_]\w\S*/g, ""));
  const [said, meant] = [plain(request), new Set(plain(goal))];
  const isKept = said.filter((term) => meant.has(term)).length * 4 >= said.length;
  return ENGLISH.test(request) || (isKept && /^[\0-\x7f]*$/.test(request));
}
