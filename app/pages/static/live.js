// An element with an id and data-live is replaced by its newer self, from this same page, until that one has no
// data-live. The attribute's value, if any, is announced to screen readers. With data-live-reload the whole page
// is loaded again at the end.
import { fetchPage } from "./api.js";
import { announce } from "./notices.js";

const FIRST_MS = 150;
const SLOWEST_MS = 2000;

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Keeps the keyboard's place and the scroll position, where the new markup has the same parts. */
export function replace(old, fresh) {
  const parts = (root, selector) => [...root.querySelectorAll(selector)];
  const focusable = "a, button, input, select, summary, [tabindex]";
  const focused = parts(old, focusable).indexOf(document.activeElement);
  const scrolled = parts(old, ".table-scroll").map((each) => each.scrollLeft);
  old.replaceWith(fresh);
  parts(fresh, ".table-scroll").forEach((each, index) => (each.scrollLeft = scrolled[index] ?? 0));
  parts(fresh, focusable)[focused]?.focus({ preventScroll: true });
}

function refresh(old, page) {
  const fresh = page.getElementById(old.id);
  if (!fresh || ("liveReload" in old.dataset && !("live" in fresh.dataset))) return false;
  if (fresh.dataset.live && fresh.dataset.live !== old.dataset.live) announce(fresh.dataset.live);
  if (!fresh.isEqualNode(old) && !old.querySelector("dialog[open], [aria-busy]")) replace(old, fresh);
  return true;
}

async function watch() {
  const offline = document.getElementById("offline");
  for (let wait = FIRST_MS; document.querySelector("[data-live]"); wait = Math.min(wait * 1.25, SLOWEST_MS)) {
    await pause(wait);
    try {
      const page = await fetchPage(location.href);
      offline.hidden = true;
      const live = [...document.querySelectorAll("[data-live]")];
      if (!live.every((each) => refresh(each, page))) return location.reload();
    } catch ({ status }) {
      if (status >= 400 && status < 429) return location.reload();
      offline.hidden = false;
    }
  }
}

watch();
