// Options for jco's bundler. Its own `console` needs an import that only jco provides.

import { fileURLToPath } from "node:url";
import common from "./starlingmonkey.mjs";

const globals = fileURLToPath(new URL("globals.mjs", import.meta.url));

export default {
  ...common,
  transform: { inject: { console: [globals, "console"], "Math.random": [globals, "random"] } },
};
