#!/usr/bin/env node
/** The file that `bin` names. It is the only one that Node has to parse on every run, so it does nothing else. */
import { join } from "node:path";
import { loadBundle } from "./bundles.ts";

loadBundle(join(import.meta.dirname, "cli-main.cjs"));
