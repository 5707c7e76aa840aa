// A batch's rows, fetched a page at a time as they come into view.
import { call } from "./api.js";

export const PAGE = 100;
const LARGEST_PAGE = 1000;
const PAGES_KEPT = 30;

export class Rows {
  #pages = new Map();
  #loading = new Map();

  constructor(path, total) {
    Object.assign(this, { path, total });
  }

  /** The entry at this position, if it is at hand. */
  at(index) {
    return this.#pages.get(pageOf(index))?.[index % PAGE];
  }

  async load(index) {
    const page = pageOf(index);
    if (!this.#pages.has(page)) {
      if (!this.#loading.has(page)) this.#loading.set(page, this.#keep(page));
      await this.#loading.get(page);
    }
    return this.at(index);
  }

  has(index) {
    return this.#pages.has(pageOf(index));
  }

  async allNumbers() {
    const numbers = [];
    for (let page = 1; (page - 1) * LARGEST_PAGE < this.total; page++) {
      numbers.push(...(await this.#fetch(page, LARGEST_PAGE)).map((entry) => entry.rowNo));
    }
    return numbers;
  }

  async #keep(page) {
    try {
      this.#pages.set(page, await this.#fetch(page, PAGE));
      if (this.#pages.size > PAGES_KEPT) this.#pages.delete(this.#pages.keys().next().value);
    } finally {
      this.#loading.delete(page);
    }
  }

  async #fetch(page, limit) {
    return (await call("GET", `${this.path}&page=${page}&limit=${limit}`)).entries;
  }
}

function pageOf(index) {
  return Math.floor(index / PAGE) + 1;
}
