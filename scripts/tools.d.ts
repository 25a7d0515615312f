export function findTool(name: string): string | undefined;
export function packageOf(name: string): string;
export function installTools(purpose: string): string[];
