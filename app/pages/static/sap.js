// Asks whether SAP answers once the page is shown, and keeps count of ticked work orders.
import { fetchPage } from "./api.js";

async function checkConnection(place) {
  try {
    place.replaceChildren(...(await fetchPage("/sap/connection")).body.childNodes);
  } catch {
    place.textContent = place.dataset.failed;
  }
}

function watchTicks(form, all) {
  const boxes = [...form.elements].filter((control) => control.type === "checkbox");
  const count = () => {
    const ticked = boxes.filter((box) => box.checked).length;
    form.hidden = !ticked;
    form.querySelector("[data-count]").textContent = `(${ticked})`;
    all.checked = ticked > 0 && ticked === boxes.length;
    all.indeterminate = ticked > 0 && !all.checked;
  };
  all.hidden = !boxes.length;
  all.onchange = () => {
    for (const box of boxes) box.checked = all.checked;
    count();
  };
  for (const box of boxes) box.onchange = count;
  count();
}

const [connection, ticked, all] = ["connection", "ticked", "tick-all"].map((id) => document.getElementById(id));
if (connection) checkConnection(connection);
if (all) watchTicks(ticked, all);
