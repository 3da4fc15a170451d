// The theme is the reader's own and no part of a place, so the browser keeps it and a link doesn't carry it.

const THEME_KEY = "codeinstances-theme";

/** @type {(use: (storage: Storage) => void) => void} */
const withStorage = (use) => {
  try {
    use(localStorage);
  } catch {
    // A page in a sandboxed frame has no storage, and its theme lasts until it is closed.
  }
};

/** @type {() => void} */
export const restoreTheme = () =>
  withStorage((storage) => {
    document.documentElement.style.colorScheme = storage.getItem(THEME_KEY) ?? "";
  });

/** @type {() => void} */
export const switchTheme = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME_KEY, style.colorScheme));
};
