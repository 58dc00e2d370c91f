// A folder of code, settings, tables and logs, and the replies that choose among its files.
import { solverIn } from "./stage.ts";

export const files = {
  "hosts.ini": "ark\nbee\n",
  "proxy/pool.conf": "server ark;\nserver bee;\n",
  "app/main.js": 'import "./net";\nimport "./net.js";\nimport "boats/net";\n',
  "app/net.js": 'import "./wire";\n',
  "app/wire.js": "",
  "tool.py": "from sail import hoist\n",
  "sail.py": "",
  "fit.py": 'fit(rate=conf["learn_rate"])\n',
  "conf.yml": "learn_rate: 0.1\n",
  "runs/log_east.csv": "t,v\n1,2\n",
  "runs/log_west.csv": "t,v\n3,4\n",
  "docks.csv": "dock,berths,state,keeper\nNorth,12,ok,Uma\nSouth,4,ok,Bo\nWest,7,shut,Cy\n",
  "error.log": "08:00 ERROR no route\n09:00 ERROR no route\n10:00 ERROR disk full\n  at a.js\n11:00 INFO up\n",
  "cache/x.json": "",
  "app/use.js": 'getRow();\nrm("./wire");\n',
  "app/def.js": "function getRow() {}\n",
  ".gitignore": "",
  "notes/plum jam.txt": "Boil at 104 C.\n",
};
export const solve = solverIn(files);
export const [change, question] = ["Change to", "Question about"].map(
  (lead) => (path) => `${lead} the text in ${path}`,
);
export const ordered = Array(4).fill("Change to the files: $ false");
