// Builds elements. Strings only ever become text, so no name from a source can become markup.

/** @typedef {Node | string | false} Child */

/**
 * @template {Element} T
 * @param {T} made
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
function filled(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children) if (child) made.append(child);
  return made;
}

/** @type {(tag: string, attributes: Record<string, string>, ...children: Child[]) => Element} */
export const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Record<string, string>, ...children: Child[]) => Element} */
export const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(classes: string, ...children: Child[]) => Element} */
export const box = (classes, ...children) => html("div", { class: classes }, ...children);

/**
 * Changes only what differs, so that selected text, focus and scrolling outlast a refresh.
 * @param {Node} shown
 * @param {Node} wanted
 */
function mend(shown, wanted) {
  if (shown.isEqualNode(wanted)) return;
  if (shown.cloneNode().isEqualNode(wanted.cloneNode())) {
    show(shown, ...wanted.childNodes);
  } else if (shown.parentNode) {
    shown.parentNode.replaceChild(wanted, shown);
  }
}

/**
 * @param {Node} place
 * @param {Node[]} children
 */
export function show(place, ...children) {
  const shown = [...place.childNodes];
  children.forEach((child, i) => (shown[i] ? mend(shown[i], child) : place.appendChild(child)));
  for (const extra of shown.slice(children.length)) extra.remove();
}
