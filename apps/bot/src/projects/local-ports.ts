import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { appendToList, parseJsonc } from '@citadel/jsonc';
import writeFileAtomic from 'write-file-atomic';
import { dashboardPortFile } from '../home/home';
import { Refusal } from '../refusal';
import type { Project } from './project';

const SETTINGS_FILE = 'project_roles.json';
const NO_SETTINGS = '{\n  "version": 1\n}\n';

const textOf = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : '');

/** The dashboard shows what no worker may read, so its port is never offered. */
const isDashboards = ({ home }: Project, port: number) =>
  Number(textOf(dashboardPortFile(home))) === port;

export const mayOffer = (project: Project, port: number): boolean =>
  !project.settings.localPorts.includes(port) && !isDashboards(project, port);

/** Adds a port to the project's settings, as the owner's own change. */
export function addLocalPort(project: Project, port: number): void {
  const { gate, registry } = project;
  registry.reload();
  const { localPorts } = project.settings;
  if (localPorts.includes(port)) return;
  if (isDashboards(project, port))
    throw new Refusal(`Port ${port} is the dashboard's, so it stays closed.`);
  if (gate.held) {
    throw new Refusal(
      'Another change of the configuration waits for you. Apply it or undo it first.',
    );
  }
  const before = gate.trustedText(SETTINGS_FILE) ?? NO_SETTINGS;
  const parsed = parseJsonc(before);
  if ('fault' in parsed) {
    throw new Refusal(`Mend config/${SETTINGS_FILE} first: invalid JSON ${parsed.fault}`);
  }
  // A new list replaces the built-in one.
  const hasList = Object.hasOwn(Object(parsed.value) as object, 'localPorts');
  const after = appendToList(before, 'localPorts', hasList ? [port] : [...localPorts, port]);

  const file = join(project.dir, 'config', SETTINGS_FILE);
  mkdirSync(dirname(file), { recursive: true });
  writeFileAtomic.sync(file, savedLike(textOf(file), after));
  gate.trustEdit(SETTINGS_FILE, after);
  registry.reload();
}

/** With the byte-order mark and the line ends of `original`. */
function savedLike(original: string, text: string): string {
  const mark = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  return mark + (original.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
}
