// Finds and installs the outside tools that tests/support/tools.json lists. Needs no npm package.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";

const tools = JSON.parse(readFileSync(join(import.meta.dirname, "../tests/support/tools.json"), "utf8"));

function findCommand(command) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, command))
    .find(existsSync);
}

/** The path of a listed tool, or undefined if it is not installed. */
export function findTool(name) {
  const { command, path } = tools[name];
  return command === undefined ? [path].find(existsSync) : findCommand(command);
}

export function packageOf(name) {
  return tools[name].package;
}

function missingPackages(purpose) {
  const needed = Object.keys(tools).filter((name) => (tools[name].onlyFor ?? purpose) === purpose);
  return [...new Set(needed.filter((name) => findTool(name) === undefined).map(packageOf))];
}

/** Installs what `purpose` needs, where there is apt, and returns the packages that are still missing. */
export function installTools(purpose) {
  const missing = missingPackages(purpose);
  if (missing.length === 0 || findCommand("apt-get") === undefined) return missing;
  const asRoot = process.getuid() === 0 ? [] : ["sudo"];
  const apt = (...args) => {
    const [command, ...rest] = [...asRoot, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q", ...args];
    spawnSync(command, rest, { stdio: "inherit" });
  };
  console.log(`Installing outside tools with ${[...asRoot, "apt-get"].join(" ")}: ${missing.join(" ")}`);
  apt("update");
  // One package that this release lacks must not keep the others out.
  const available = missing.filter((name) => spawnSync("apt-cache", ["show", name]).stdout?.length > 0);
  if (available.length > 0) apt("install", "-y", "--no-install-recommends", ...available);
  return missingPackages(purpose);
}
