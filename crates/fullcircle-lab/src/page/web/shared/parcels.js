// The page's data, which is unpacked as it is needed.
import { warning } from "./dom.js";

let pending = 0;

/**
 * Marks the page as busy until a task is done, so that a screen reader or a test waits for its result.
 * @template T
 * @param {Promise<T>} task
 */
export async function busyWith(task) {
  document.body.ariaBusy = String(++pending > 0);
  try {
    return await task;
  } finally {
    document.body.ariaBusy = String(--pending > 0);
  }
}

/**
 * @param {number} index
 * @returns {Promise<unknown>}
 */
export async function unpack(index) {
  const text = atob(document.querySelectorAll(".parcel")[index].textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/**
 * Builds the page from the first parcel.
 * @param {(data: unknown) => Promise<void>} main
 */
export async function start(main) {
  try {
    await busyWith(unpack(0).then(main));
    document.body.dataset.ready = "yes";
  } catch (error) {
    document.body.prepend(warning(`This page could not be shown. It needs a browser from 2023 or later. ${error}`));
    throw error;
  }
}
