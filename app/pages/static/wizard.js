// A batch's page. Every revision, whatever asks for it, takes the unsent edits along and leads to a new batch.
import { attempt, isComplete, valuesOf } from "./calls.js";
import { confirmed } from "./dialogs.js";
import { announce } from "./notices.js";
import { Draft } from "./wizard-draft.js";
import { mapColumns } from "./wizard-mapping.js";
import { batchPath, startBatch } from "./wizard-requests.js";
import { showRows } from "./wizard-review.js";
import "./wizard-upload.js";

const byId = (id) => document.getElementById(id);
const wizard = byId("wizard");
const { batch, route, decimalMark } = wizard.dataset;
const draft = new Draft(batch);
const REVISED = "#revised";

function revise(button, revision) {
  if (wizard.inert) return;
  return attempt(button.form ?? button, button, async () => {
    // On another sheet, the same row numbers are other rows.
    const body = "sheet" in revision ? revision : { ...draft.asRevision(), ...revision };
    const focused = document.activeElement;
    // An edit made now would belong to a batch that is being left.
    wizard.inert = true;
    try {
      const id = await startBatch(route, body);
      if (body !== revision) draft.forget();
      location.replace(batchPath(id) + REVISED);
      return true;
    } catch (failure) {
      wizard.inert = false;
      focused.focus();
      throw failure;
    }
  });
}

/** Only those that were changed: naming the sheet, even the same one, would start its corrections afresh. */
function offerOptions(form) {
  const before = valuesOf(form);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const changed = Object.entries(valuesOf(form)).filter(([name, value]) => value !== before[name]);
    if (isComplete(form)) revise(event.submitter, Object.fromEntries(changed));
  });
}

function followDraft() {
  const [unsent, revert, check, confirm] = ["unsent", "revert", "check", "import"].map(byId);
  function show() {
    const counts = { edits: draft.edits.size, drops: draft.drops.size };
    unsent.textContent = unsent.dataset.words.replace(/\{(\w+)\}/g, (_, name) => counts[name].toLocaleString("en"));
    unsent.hidden = revert.hidden = !draft.size;
    byId("verdict").hidden = draft.size > 0;
    check.classList.toggle("primary", draft.size > 0);
    confirm.disabled = draft.size > 0 || !("ready" in confirm.dataset);
  }
  show();
  draft.addEventListener("change", show);
  revert.addEventListener("click", async () => (await confirmed(revert.dataset.ask, revert)) && draft.revert());
  wizard.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && check.click());
}

/** After a revision, the keyboard is where the work goes on. */
function resume() {
  history.replaceState(null, "", location.pathname);
  (byId("import")?.disabled === false ? byId("import") : byId("rows"))?.focus({ preventScroll: true });
}

if (route) {
  offerOptions(byId("options").querySelector("form"));
  wizard.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-revise]");
    if (button) revise(button, JSON.parse(button.dataset.revise));
  });
} else draft.revert();
if (byId("mapping")) mapColumns(byId("mapping"), draft, revise);
if (byId("rows")) showRows(byId("rows"), draft, decimalMark, route && revise);
if (byId("check")) followDraft();
if (location.hash === REVISED) resume();
if (byId("verdict")?.hidden === false) announce(byId("verdict").textContent);
