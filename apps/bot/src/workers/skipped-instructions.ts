import { some, visible } from '@citadel/plain-text';
import type { SkippedFile } from '@citadel/worker-runner';
import type { Database } from '../home/database';
import { StoredValue } from '../home/stored-value';

const WHY: Record<SkippedFile['why'], string> = {
  outside:
    'Outside the repository. Import it from a CLAUDE.md in ~/.claude, or in a folder above the repository.',
  private: 'Workers may not read it.',
  unreadable: 'Not readable as text. Save it as UTF-8.',
  cut: 'Cut at 200 KB.',
};

/** The notice about those of the files that the owner has not heard of yet, if there are any. */
export function noticeOfSkipped(
  db: Database,
  project: { dir: string },
  files: SkippedFile[],
): string | undefined {
  const told = ({ path, why }: SkippedFile) =>
    new StoredValue<true>(db, 'skipped-instructions', project.dir, path, why);
  const news = files.filter((file) => !told(file).get());
  for (const file of news) told(file).set(true);
  const rows = Object.entries(WHY).flatMap(([why, text]) => {
    const paths = news.filter((file) => file.why === why).map(({ path }) => visible(path));
    return paths.length > 0 ? `• ${some(paths, 5)}: ${text}` : [];
  });
  if (rows.length === 0) return undefined;
  return ["⚠️ Some of the project's instructions do not reach the worker.", ...rows].join('\n');
}
