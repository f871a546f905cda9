// Waiting for answers, and saying what went wrong.

import { $ } from "dom";
import { Outdated } from "engine";

let pending = 0;
let idlers = /** @type {(() => void)[]} */ ([]);

/** Keeps the page busy until the work has ended. It is tried again if the server gave it up too early.
 * @template T @param {() => Promise<T>} work @param {() => boolean} isWanted @returns {Promise<T>} */
async function busy(work, isWanted) {
  pending++;
  document.body.setAttribute("aria-busy", "true");
  try {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof Outdated && isWanted())) throw error;
      }
    }
  } finally {
    // Not before what follows from the answer has begun.
    setTimeout(settle);
  }
}

function settle() {
  if (--pending > 0) return;
  const waiting = idlers;
  idlers = [];
  for (const idler of waiting) idler();
  if (pending === 0) document.body.setAttribute("aria-busy", "false");
}

/** For work that should not hold up the pictures. @param {() => void} work */
export function whenIdle(work) {
  idlers.push(work);
  pending++;
  setTimeout(settle);
}

/** @param {unknown} error */
export const causeOf = (error) => (error instanceof Error ? error.message : String(error));

/** Does what the user asked for. If that fails, the top of the page says why. @param {() => Promise<unknown>} work */
export async function attempt(work) {
  $("problem").textContent = "";
  await busy(work, () => true).catch((error) => ($("problem").textContent = causeOf(error)));
}

/** A part of the page that shows an answer, and never one that came too late. */
export class Pane {
  #key = "";
  #loads = 0;

  /** @param {HTMLElement} element @param {string} waitingFor */
  constructor(element, waitingFor) {
    this.element = element;
    this.waitingFor = waitingFor;
  }

  /** Does nothing if the key is that of the last time. Returns whether it is new.
   * @template T @param {unknown[]} key @param {() => Promise<T>} work @param {(answer: T) => void} show
   * @param {(cause: string) => void} [fail] */
  load(key, work, show, fail) {
    if (this.#key === JSON.stringify(key)) return false;
    this.#key = JSON.stringify(key);
    const load = ++this.#loads;
    const isWanted = () => load === this.#loads;
    this.#say("waiting", `Waiting for ${this.waitingFor}…`);
    busy(work, isWanted)
      .then((answer) => {
        if (!isWanted()) return;
        this.#say("", "");
        show(answer);
      })
      .catch((error) => {
        if (!isWanted()) return;
        this.#say("failed", causeOf(error));
        fail?.(causeOf(error));
      });
    return true;
  }

  /** For when it is out of sight: it no longer waits, and loads again the next time. */
  rest() {
    this.#key = "";
    this.#loads++;
  }

  get isReady() {
    return this.#key !== "" && !this.element.dataset.message;
  }

  /** @param {string} mood @param {string} message */
  #say(mood, message) {
    for (const own of ["waiting", "failed"]) this.element.classList.toggle(own, own === mood);
    this.element.dataset.message = message;
  }
}
