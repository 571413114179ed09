// The checkpoints that were added after the page was built. The server lists them at each load.

/** @type {Array<{ name: string, title: string, model: string }>} */
export const addedCheckpoints = JSON.parse(String(document.getElementById("vb-added")?.textContent));
