// Strings become text nodes, so a user's text is never read as markup.
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.filter(Boolean));
  return node;
}

export const byId = (id) => document.getElementById(id);
export const button = (text, onclick, attributes = {}) => element("button", { type: "button", onclick, ...attributes }, text);

// What can wait a frame should, or on a small machine it competes with drawing. A hidden tab draws no frames.
export const afterPaint = () =>
  new Promise((resume) => {
    requestAnimationFrame(() => setTimeout(resume, 10));
    setTimeout(resume, 100);
  });
