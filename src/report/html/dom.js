// The scripts are joined into one module. Text enters the page only as text nodes.

const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

// el("p.quiet", "text", child): children may be nested in arrays, and absent ones are left out.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const child of present(children)) element.append(child);
  return element;
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of present(children)) element.append(child);
}

function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function button(selector, action, ...children) {
  const element = el(selector, children);
  element.addEventListener("click", action);
  return element;
}

const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

// On paper nothing can be unfolded, so nothing is folded.
let isPrinting = false;

// The first few items, and a link that adds the rest.
function firstFew(items, most, draw, separator) {
  const drawn = (from, to) =>
    items.slice(from, to).map((item, index) => [from + index > 0 && separator, draw(item)]);
  if (isPrinting || items.length <= most + 1) return drawn(0, items.length);
  const expand = () => rest.replaceWith(...present(drawn(most, items.length)));
  const more = button("button.link.quiet", expand, `and ${items.length - most} more`);
  const rest = el(separator ? "span" : "div", " ", more);
  return [drawn(0, most), rest];
}

