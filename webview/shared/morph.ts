/**
 * Makes the children of `shown` equal to those of `wanted`, changing only what differs, which keeps
 * the focus, the selection and the scroll position. An element with `data-key` is only ever matched
 * with its like, so that the focus does not pass from one object to another. One with `data-foreign`
 * is filled by other code, and is left as it is.
 */
export function morphChildren(shown: Element, wanted: readonly Node[]): void {
  const candidates = new Map<string, Node[]>();
  for (const child of [...shown.childNodes].reverse()) {
    const alike = candidates.get(identityOf(child)) ?? [];
    candidates.set(identityOf(child), alike);
    alike.push(child);
  }
  const children = wanted.map((node) => {
    const old = candidates.get(identityOf(node))?.pop();
    if (old) morph(old, node);
    return old ?? node;
  });
  const staying = new Set(children);
  for (const child of [...shown.childNodes]) if (!staying.has(child)) child.remove();
  let next = shown.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else shown.insertBefore(child, next);
  }
}

function identityOf(node: Node): string {
  return node instanceof HTMLElement ? `${node.nodeName} ${node.dataset.key ?? ''}` : node.nodeName;
}

function morph(shown: Node, wanted: Node): void {
  if (!(shown instanceof HTMLElement && wanted instanceof HTMLElement)) {
    if (shown.nodeValue !== wanted.nodeValue) shown.nodeValue = wanted.nodeValue;
    return;
  }
  if ('foreign' in shown.dataset) return;
  for (const name of shown.getAttributeNames())
    if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) === value) continue;
    // The content security policy refuses the attribute, and allows the property.
    if (name === 'style') shown.style.cssText = value;
    else shown.setAttribute(name, value);
  }
  morphChildren(shown, [...wanted.childNodes]);
}
