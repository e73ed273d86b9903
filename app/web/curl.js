// A request as a command for a POSIX shell.

import { toJson } from "./api.js";

/** Linux takes 128 kB in one argument, and a UTF-16 unit is up to three bytes. */
const MAX_ARGUMENT = 40_000;

const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** The key is left to a variable, so that the command is safe to pass on. */
export function asCurl({ path, body }, { keyed }) {
  // JSON leaves these as they are, but a terminal would obey or hide them.
  const json = toJson(body).replace(
    /[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return [
    `curl ${quote(new URL(path, document.baseURI).href)}`,
    "-H 'Content-Type: application/json'",
    ...(keyed ? ['-H "Authorization: Bearer $API_KEY"'] : []),
    json.length > MAX_ARGUMENT ? `-d @- <<'JSON'\n${json}\nJSON` : `-d ${quote(json)}`,
  ].join(" \\\n  ");
}
