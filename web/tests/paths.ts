import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const BUILD = resolve(process.env.RIGBENCH_BUILD ?? fileURLToPath(new URL("../../build-dev", import.meta.url)));
