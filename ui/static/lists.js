// Redrawing a list without touching the rows that are the same, so that its place, its focus and
// whatever is being typed in it stay.

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * An item that is already an element is its own row.
 * @template Item
 * @param {Element} list
 * @param {Array<Item | Element>} items
 * @param {(item: Item) => Element} draw
 */
export function redraw(list, items, draw) {
  const old = new Map([...list.children].map((row) => [drawnFrom.get(row), row]));
  const rows = items.map((item) => {
    if (item instanceof Element) return item;
    const facts = JSON.stringify(item);
    const row = old.get(facts) ?? draw(item);
    drawnFrom.set(row, facts);
    return row;
  });
  const { scrollTop } = list;
  const wanted = new Set(rows);
  for (const row of [...list.children]) if (!wanted.has(row)) row.remove();
  let next = list.firstElementChild;
  for (const row of rows) {
    if (row === next) next = row.nextElementSibling;
    else list.insertBefore(row, next);
  }
  if (scrollTop) list.scrollTop = scrollTop;
}
