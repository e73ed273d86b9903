// The browser's storage, as JSON. Two services behind one host each have their own.

export const forTab = store(() => sessionStorage);
export const forGood = store(() => localStorage);

/** A browser that blocks cookies throws at the mere mention of storage, and so does a full one. */
function store(storage) {
  const keyFor = (name) => `luong ${name} for ${document.baseURI}`;
  return {
    /** Return the value, or null if there is none. */
    read(name) {
      try {
        return JSON.parse(storage().getItem(keyFor(name)));
      } catch {
        return null;
      }
    },
    /** Return whether the value was stored. */
    write(name, value) {
      try {
        storage().setItem(keyFor(name), JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
  };
}
