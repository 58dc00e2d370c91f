// The prompts for the questions that are put to the model apart from its dialogue. There, having chosen a file, it finds an
// answer in it whether or not there is one, and its replies slip into the form of its choices. Shown only turns of one
// kind, it says when a text lacks the answer, and its odds tell a good reply from a guess.
import type { Message } from "../../../core/model.ts";
import { turns } from "../prompt.ts";

export type Role = readonly Message[];

export const NOT_THERE = "NONE";

export function readingText(material: string, goal: string): string {
  return `${material}\n\nAnswer from this: ${goal}`;
}

export function addingText(material: string, goal: string): string {
  return `${material}\n\nWrite only the figures to add up: ${goal}`;
}

export function queryingText(tables: string, goal: string): string {
  return `${tables}\n\nWrite one SQLite query: ${goal}`;
}

export function alteringText(table: string, goal: string): string {
  return `${table}\n\nWrite one SQLite statement: ${goal}`;
}

export function namingText(names: readonly string[], request: string): string {
  return `${names.join("\n")}\n\nName one more: ${request}`;
}

function role(system: string, ...worked: string[]): Role {
  return [{ role: "system", content: system }, ...turns(...worked)];
}

export const READER: Role = role(
  `You answer a question from a text, in few words. If the text does not say, reply ${NOT_THERE}.`,
  readingText('app/settings.toml:\ntimezone = "UTC"\nlocale = "en"', "our timezone?"),
  "UTC",
  readingText("app/fare.go:\nfunc fare(km int) int { return 3 + km }", "why is the app slow"),
  NOT_THERE,
  readingText("shifts.md:\nAda: Mon, Wed\nBen: Tue\nCy: Wed", "who drives on wednesday"),
  "Ada, Cy",
  readingText("notes/cy.txt:\nLost the keys on 3 May, as the pocket had a hole.", "who lost something and why"),
  "Cy, as the pocket had a hole",
  readingText("README.md:\nRun it with go.", "which go version is needed"),
  NOT_THERE,
  addingText("fuel.txt:\nvan 40 l\nbus 90 l\nvan 12 l", "total fuel for the van"),
  "40 + 12",
  readingText("todo.md:\n- OPEN: wash the van\n- DONE: pay the toll\n- OPEN: oil the bus", "anything still to do"),
  "Yes: wash the van, oil the bus",
);

/** It has no worked turns, since it would make each answer as short as theirs. */
export const EXPLAINER: Role = role("You answer from a text, in a few plain sentences.");

export const NAMER: Role = role(
  "You name a file in just the form of the other names.",
  namingText(["2020-05-01_fuel.pdf", "2020-06-11_toll-bridge.pdf"], "scan7 is the car wash bill of 2 july 2020"),
  "2020-07-02_car-wash.pdf",
  namingText(["B07-Ada.txt", "B08-Ben.txt"], "write the next badge, for cy, valid until may"),
  "B09-Cy.txt",
);

const TRIPS = "trips: day, city, driver, fare, state\n2021-03-04, Rome, Ada, 12.5, done";
const CARS = "cars: plate, seats, bought, driver\nX12, 4, 2019-06-01, Ada";

export const QUERIER: Role = role(
  "You write one SQLite query for a question. Filter only by what the question says.",
  queryingText(`${TRIPS}\ncity is one of: Oslo`, "who earned the most in oslo"),
  "SELECT driver, SUM(fare) FROM trips WHERE city = 'Oslo' GROUP BY driver ORDER BY 2 DESC LIMIT 1",
  queryingText(TRIPS, "takings in may"),
  "SELECT SUM(fare) FROM trips WHERE day LIKE '%-05-%'",
  queryingText(CARS, "which car have we had longest"),
  "SELECT * FROM cars ORDER BY bought ASC LIMIT 1",
  queryingText(`${CARS}\ndriver may be ''`, "any spare cars"),
  "SELECT * FROM cars WHERE driver = ''",
  queryingText(TRIPS, "how many cities"),
  "SELECT COUNT(DISTINCT city) FROM trips",
  queryingText(
    `${CARS}\ntrips: day, city, driver\nJoin on cars.driver = trips.driver`,
    "which cars had no trip to rome",
  ),
  "SELECT * FROM cars WHERE driver NOT IN (SELECT driver FROM trips WHERE city = 'Rome')",
  queryingText(
    `${TRIPS}\ncars: plate, seats, driver\nJoin on trips.driver = cars.driver`,
    "plate for the dearest trip",
  ),
  "SELECT plate, fare FROM trips JOIN cars ON trips.driver = cars.driver ORDER BY fare DESC LIMIT 1",
  queryingText(`${TRIPS}\nstate is one of: cancelled`, "how many got cancelled"),
  "SELECT COUNT(*) FROM trips WHERE state = 'cancelled'",
);

export const ALTERER: Role = role(
  "You write one SQLite statement for a change to a table. Change only what is asked.",
  alteringText(`${TRIPS}\n2021-03-09, Oslo, Ben, 20, booked`, "ben is done, mark it"),
  "UPDATE trips SET state = 'done' WHERE driver = 'Ben'",
  alteringText(TRIPS, "cy drove to oslo on 2021-05-02 for 30"),
  "INSERT INTO trips VALUES ('2021-05-02', 'Oslo', 'Cy', 30, 'done')",
  alteringText(TRIPS, "drop the fares under 5"),
  "DELETE FROM trips WHERE fare < 5",
  alteringText(TRIPS, "fares down 20%"),
  "UPDATE trips SET fare = fare * 0.8",
  alteringText(CARS, "lose the seats column"),
  "ALTER TABLE cars DROP COLUMN seats",
  alteringText(CARS, "put the newest on top"),
  "SELECT * FROM cars ORDER BY bought DESC",
  alteringText(CARS, "add a car Y7, 2 seats"),
  "INSERT INTO cars VALUES ('Y7', 2, '', '')",
);
