import { changeTotal, withRenames, type FileChange } from '@citadel/spec-store';
import { bold, code, rich, type Part } from '../text/rich';
import { fileName } from './file-names';

const FILES_SHOWN = 8;

/** The totals, and then a line for each of the first files. */
export function diffstat(changes: FileChange[]): Part[] {
  const files = withRenames(changes);
  return [
    bold(changeTotal(changes)),
    ...files.slice(0, FILES_SHOWN).map((file) => rich`${code(fileName(file.path))} ${size(file)}`),
    files.length > FILES_SHOWN && `…and ${files.length - FILES_SHOWN} more`,
  ];
}

function size({ binary, added, removed, status, link, renamed }: FileChange): string {
  const amount = link ? 'symbolic link' : binary ? 'binary' : `+${added} −${removed}`;
  if (renamed) return `${amount}, renamed from ${fileName(renamed.from)}`;
  if (status !== 'modified') return `${amount}, ${status}`;
  return link || binary || added + removed > 0 ? amount : 'mode changed';
}
