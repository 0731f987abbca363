// JSON in localStorage under a prefix. If the browser refuses to store, values last as long as the page.
export class Store {
  #memory = new Map();

  constructor(prefix) {
    this.prefix = `byname:${prefix}:`;
  }

  get(key) {
    return JSON.parse(this.#memory.get(`${key}`) ?? localStorage.getItem(this.prefix + key));
  }

  set(key, value) {
    this.remove(key);
    try {
      localStorage.setItem(this.prefix + key, JSON.stringify(value));
    } catch {
      this.#memory.set(`${key}`, JSON.stringify(value));
    }
  }

  remove(key) {
    this.#memory.delete(`${key}`);
    localStorage.removeItem(this.prefix + key);
  }

  keys() {
    const stored = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    return [...stored.map((key) => key.slice(this.prefix.length)), ...this.#memory.keys()].sort();
  }

  get volatile() {
    return this.#memory.size > 0;
  }
}
