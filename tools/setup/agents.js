import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from './cache.js';
import { must } from './run.js';

const PINNED = {
  codex: { name: '@openai/codex', version: '0.177.4' },
  gemini: { name: '@google/gemini-cli', version: '0.72.0' },
};

const folderOf = (agent) => join(CACHE, `${agent}-${PINNED[agent].version}`);

/** The folder with an agent's command, for a `PATH`. */
export const binOf = (agent) => join(folderOf(agent), 'node_modules/.bin');

/** Installs the agents that are not dependencies, each alone, so that a test can have one and not the other. */
export function installAgents() {
  for (const [agent, { name, version }] of Object.entries(PINNED)) {
    if (existsSync(folderOf(agent))) continue;
    console.error(`Installing ${name}…`);
    mkdirSync(CACHE, { recursive: true });
    const dir = mkdtempSync(join(CACHE, 'unpacking-'));
    const prefix = join(dir, agent);
    must('npm', [
      ...['install', '--prefix', prefix, '--ignore-scripts', '--no-audit', '--no-fund'],
      `${name}@${version}`,
    ]);
    renameSync(prefix, folderOf(agent));
    rmSync(dir, { recursive: true });
  }
}
