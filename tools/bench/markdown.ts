import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Figure } from './figure';

/** The renderer is the bot's own, and nothing imports an app, so the bot measures it. */
export async function benchMarkdown(): Promise<Figure[]> {
  const args = ['--import', 'tsx', 'apps/bot/bench/markdown.ts'];
  const { stdout } = await promisify(execFile)(process.execPath, args);
  return JSON.parse(stdout) as Figure[];
}
