/** Where the package keeps things. This file and the bundles that hold it are both one folder deep. */
import { join } from "node:path";

export const HOME = join(import.meta.dirname, "..");
export const SPECS = join(HOME, "specs");
export const GENERATED = join(HOME, "generated");
