// Asking for a batch, new or revised.
import { call } from "./api.js";
import { pause } from "./live.js";

// A small file is checked within these, so that no progress page flashes by.
const GLANCES_MS = [40, 40, 60, 100, 160, 250, 350];

export const batchPath = (id) => `/robot-manager/import/batches/${id}`;

/** Resolves to the batch's id, even if its file cannot be used: its page says why. */
export async function startBatch(route, body, options) {
  const { batchId } = await call("POST", route, body, options);
  for (const wait of GLANCES_MS) {
    await pause(wait);
    const detail = await call("GET", `${batchPath(batchId)}?limit=0`).catch(() => null);
    if (!["PENDING", "VALIDATING"].includes(detail?.batch.status)) break;
  }
  return batchId;
}
