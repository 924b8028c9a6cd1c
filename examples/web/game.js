// The page keeps the blocks. The worker says how far the exit is, and which moves lead there.

/**
 * @typedef {{ row: number, column: number }} Square
 * @typedef {{ id: string, shape: keyof typeof SIZES, position: Square, button: HTMLButtonElement }} Block
 * @typedef {{ solvable: boolean, length: number, moves: { label: string, path: number[] }[] }} Hint
 */

const WORKER = new URLSearchParams(location.search).get("worker") ?? "http://127.0.0.1:8080";
/** Rows and columns. */
const SIZES = { big: [2, 2], horizontal: [1, 2], vertical: [2, 1], single: [1, 1] };
/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
/** @type {[keyof typeof SIZES, number, number][]} */
const CLASSIC = [
  ["big", 0, 1], ["vertical", 0, 0], ["vertical", 0, 3], ["vertical", 2, 0], ["horizontal", 2, 1],
  ["vertical", 2, 3], ["single", 3, 1], ["single", 3, 2], ["single", 4, 0], ["single", 4, 3],
];

const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const status = element("status");
/** @type {Block[]} */
let blocks = [];
/** The answer for the board as it stands. @type {Promise<Hint | undefined>} */
let hint;
let isPlaying = false;

/** @returns {Promise<Hint>} */
async function askForHint() {
  const list = blocks.map(({ id, shape, position }) => ({ id, shape: `BLOCK_SHAPE_${shape.toUpperCase()}`, position }));
  const response = await fetch(`${WORKER}/puzzled.v1.KlotskiService/Hint`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ start: { blockList: { blocks: list } } }),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.message);
  return answer;
}

async function update() {
  const asked = askForHint();
  const own = (hint = asked.catch(() => undefined));
  const text = await asked.then(
    ({ length }) => (length ? `Moves left: ${length}` : "Solved!"),
    (error) => `No hint from ${WORKER} (${error.message}). Is ${location.origin} in its server.web_origins?`,
  );
  // A later move may have overtaken this answer.
  if (hint === own) status.textContent = text;
}

function place(/** @type {Block} */ block, /** @type {Square} */ position) {
  block.position = position;
  block.button.style.top = `${position.row * 20}%`;
  block.button.style.left = `${position.column * 25}%`;
}

/** Moves a block by one cell, if there is room. */
function step(/** @type {Block} */ block, /** @type {number[]} */ [down, right]) {
  const row = block.position.row + down;
  const column = block.position.column + right;
  const [height, width] = SIZES[block.shape];
  const isInTheWay = (/** @type {Block} */ { shape, position }) =>
    position.row < row + height && row < position.row + SIZES[shape][0] &&
    position.column < column + width && column < position.column + SIZES[shape][1];
  const isOnBoard = row >= 0 && column >= 0 && row + height <= 5 && column + width <= 4;
  if (isPlaying || !isOnBoard || blocks.some((other) => other !== block && isInTheWay(other))) return;
  place(block, { row, column });
  update();
}

/** Steps towards the pointer, once that has left the block. */
function drag(/** @type {Block} */ block, /** @type {PointerEvent} */ event) {
  const board = element("board");
  const { left, top } = board.getBoundingClientRect();
  const cell = board.clientWidth / 4;
  const [height, width] = SIZES[block.shape];
  const beyond = (/** @type {number} */ offset, /** @type {number} */ size) => (offset < 0 ? -1 : offset < size ? 0 : 1);
  const down = beyond((event.clientY - top - board.clientTop) / cell - block.position.row, height);
  const right = beyond((event.clientX - left - board.clientLeft) / cell - block.position.column, width);
  if (down) step(block, [down, 0]);
  if (right) step(block, [0, right]);
}

async function playBestMove() {
  if (isPlaying) return;
  isPlaying = true;
  const move = (await hint)?.moves[0];
  const block = blocks.find(({ id }) => id === move?.label);
  if (move && block) {
    for (const cell of move.path.slice(1)) {
      place(block, { row: Math.floor(cell / 4), column: cell % 4 });
      await Promise.allSettled(block.button.getAnimations().map((slide) => slide.finished));
    }
  }
  isPlaying = false;
  update();
}

function restart() {
  if (isPlaying) return;
  blocks = CLASSIC.map(([shape, row, column], index) => {
    const button = document.createElement("button");
    const block = { id: "ABCDEFGHIJ"[index], shape, position: { row, column }, button };
    button.textContent = block.id;
    button.className = shape;
    button.style.height = `${SIZES[shape][0] * 20}%`;
    button.style.width = `${SIZES[shape][1] * 25}%`;
    button.onkeydown = (event) => {
      const direction = ARROWS[event.key];
      if (!direction) return;
      event.preventDefault();
      step(block, direction);
    };
    button.onpointerdown = (event) => button.setPointerCapture(event.pointerId);
    button.onpointermove = (event) => button.hasPointerCapture(event.pointerId) && drag(block, event);
    place(block, block.position);
    return block;
  });
  element("board").replaceChildren(...blocks.map(({ button }) => button));
  update();
}

element("hint").onclick = playBestMove;
element("restart").onclick = restart;
restart();
