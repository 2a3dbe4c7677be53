export function binOf(agent: 'codex' | 'gemini'): string;
export function installAgents(): void;
