/** The keywords as a trie, so that the scanner knows one by the time that it has found the end of the word. */
import { FIRST_KEYWORD, LAST_KEYWORD, Token } from "./tokens.ts";

/** A node is the index of its first cell. Node zero stands for no keyword, and every byte leads back to it. */
const CELLS = 40;
export const ROOT = CELLS;

/** By byte, the cell of a node that it follows: zero if it is no part of a name, and one if it is in no keyword. */
export const CELL_OF = new Uint8Array(256);
for (const byte of Buffer.from("-$.ABCDEFGHIJKLMNOPQRSTUVWXYZ")) CELL_OF[byte] = 1;
Buffer.from("abcdefghijklmnopqrstuvwxyz0123456789_").forEach((byte, index) => (CELL_OF[byte] = 2 + index));

/** The first cell of a node holds the keyword that ends there, or `Token.End`. The others lead to further nodes. */
export const TRIE = new Uint16Array(1 << 16);

let nodes = 2;
for (let token = FIRST_KEYWORD; token <= LAST_KEYWORD; token++) {
  const word = Token[token];
  let node = ROOT;
  for (let i = 0; i < word.length; i++) node = TRIE[node + CELL_OF[word.charCodeAt(i)]] ||= CELLS * nodes++;
  TRIE[node] = token;
}
if (CELLS * nodes > TRIE.length) throw new Error("the keywords have outgrown their trie");
