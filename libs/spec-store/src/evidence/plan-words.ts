import { some } from '@citadel/plain-text';
import type { CheckPlan } from './evidence';

/** What a plan's checks leave open, in sentences for people. They hold names from the repository. */
export function gapsIn({ unchecked = [], unmetPins = [] }: Partial<CheckPlan> = {}): string[] {
  const folders = unchecked.map((dir) => (dir === '.' ? 'the top folder' : `${dir}/`));
  const pins = unmetPins.map(({ tool, file, wanted, used }) => {
    const instead = used ? `Commands ran on ${used}.` : `${tool} did not start.`;
    return `${file} asks for ${tool} ${wanted}, which no version manager here has. ${instead}`;
  });
  const mend = 'To add one, list all "checks" in config/project_roles.json.';
  return folders.length > 0
    ? [`No check was found for the changes in ${some(folders, 8)}. ${mend}`, ...pins]
    : pins;
}
