// Asking for work on a batch: an upload, a revision, a confirm or an undo.
import { call } from "./api.js";
import { pause } from "./live.js";

// A small file is done within these, so that no progress page flashes by.
const GLANCES_MS = [40, 40, 60, 100, 160, 250, 350];
const RUNNING = ["PENDING", "VALIDATING", "IMPORTING", "UNDOING"];

export const batchPath = (id) => `/robot-manager/import/batches/${id}`;

/** Resolves to the batch's id, even if the work failed: its page says why. */
export async function startWork(route, body, options) {
  const { batchId } = await call("POST", route, body, options);
  for (const wait of GLANCES_MS) {
    await pause(wait);
    const detail = await call("GET", `${batchPath(batchId)}?limit=0`).catch(() => null);
    if (!RUNNING.includes(detail?.batch.status)) break;
  }
  return batchId;
}
