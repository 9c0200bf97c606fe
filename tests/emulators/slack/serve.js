// Usage: node serve.js PORT BASE_URL SEED_JSON. The addresses of files start with BASE_URL.
import { createEmulator } from "emulate";

const [port, baseUrl, seed] = process.argv.slice(2);
await createEmulator({
  service: "slack",
  hostname: "127.0.0.1",
  port: Number(port),
  baseUrl,
  seed: { slack: JSON.parse(seed) },
});
console.log("ready");
