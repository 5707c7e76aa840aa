// Selecting serials in the list, to change them together. Only the moves that all of them can make are offered.
import { call } from "./api.js";
import { attempt } from "./calls.js";

const PAGE_SIZE = 1000;

const bar = document.getElementById("selection");
const everyRow = document.getElementById("select-page");
const everyMatch = document.getElementById("select-matching");
const boxes = [...document.querySelectorAll("[data-serial]")];
let lastClicked;

function select(serials) {
  bar.hidden = !serials.length;
  everyRow.checked = boxes.every((box) => box.checked);
  everyRow.indeterminate = serials.length > 0 && !everyRow.checked;
  if (everyMatch) everyMatch.hidden = serials.length > boxes.length;
  const count = serials.length.toLocaleString("en");
  for (const slot of document.querySelectorAll("[data-count]")) slot.textContent = count;
  for (const { dataset } of bar.querySelectorAll("[data-question]")) dataset.confirm = dataset.question.replace("{count}", count);
  for (const ids of document.getElementsByName("ids")) ids.value = JSON.stringify(serials.map(({ id }) => id));
  for (const button of bar.querySelectorAll("[data-needs]")) {
    button.hidden = !serials.every(({ nextStatuses }) => nextStatuses.includes(button.dataset.needs));
  }
  bar.querySelector("[data-no-move]").hidden = Boolean(bar.querySelector("[data-needs]:not([hidden])"));
}

function check(some, checked) {
  for (const box of some) box.checked = checked;
  select(boxes.filter((box) => box.checked).map((box) => JSON.parse(box.dataset.serial)));
}

async function selectMatching() {
  const query = new URLSearchParams(location.search);
  const serials = new Map();
  query.set("size", PAGE_SIZE);
  for (let page = 1, last = 1; page <= last; page++) {
    query.set("page", page);
    const { items, totalPages } = await call("GET", `/api/v1/license-sns?${query}`);
    for (const serial of items) serials.set(serial.id, serial);
    last = totalPages;
  }
  check(boxes, true);
  select([...serials.values()]);
}

boxes.forEach((box, index) => {
  box.onclick = ({ shiftKey }) => {
    const from = shiftKey ? (lastClicked ?? index) : index;
    check(boxes.slice(Math.min(from, index), Math.max(from, index) + 1), box.checked);
    lastClicked = index;
  };
});
everyRow.onchange = () => check(boxes, everyRow.checked);
document.getElementById("select-none").onclick = () => check(boxes, false);
everyMatch?.addEventListener("click", () => attempt(bar, everyMatch, selectMatching));
