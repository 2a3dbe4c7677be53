import { stripVTControlCharacters } from 'node:util';
import { shellQuote } from '@citadel/paths';
import { oneLine } from '@citadel/plain-text';
import type { Runner } from '@citadel/worker-runner';
import { type CommandHost, Shell } from '../checks/commands';
import type { Folders } from '../order/confinement';
import { CAMERA_PROGRAM } from './camera-program';

/** A page, and the size of the window to open it in. */
export interface Framing {
  path: string;
  width: number;
  height: number;
}

/** A part of a page, as PNG or JPEG, and how far down it begins. */
export interface Slice {
  top: number;
  base64: string;
}

export type Shot =
  | { failure: string }
  | {
      status?: number;
      /** The first error that the page threw, or the first thing that it could not load. */
      fault?: string;
      isBlank: boolean;
      height: number;
      slices: Slice[];
    };

/** One shot for each framing, or why there is none. */
export type Roll = { shots: Shot[] } | { failure: string };

export interface CameraRequest {
  command: string;
  port: number;
  browser: string;
  /** Those of one path stand together. */
  views: Framing[];
  /** For the server to start. */
  timeoutMs: number;
}

/** Twenty slices fit the 32 MB of a model's request, and none is too tall for it or for a chat. */
export const SLICE = { height: 1600, count: 6, maxBase64: 1_000_000 };

const PATIENCE = { silenceMs: 120_000, pageMs: 45_000, restlessMs: 5000, quietMs: 500 };

// prettier-ignore
const FLAGS = [
  '--headless', '--remote-debugging-pipe', '--no-first-run', '--no-startup-window', '--mute-audio',
  '--disable-gpu', '--disable-dev-shm-usage', '--disable-breakpad', '--disable-extensions',
  '--password-store=basic', '--use-mock-keychain',
  '--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
  '--hide-scrollbars', '--force-color-profile=srgb', '--force-prefers-reduced-motion',
  '--disable-partial-raster', '--disable-lcd-text',
];

/** Runs the server and the browser as one confined command, and so in one private network. */
export async function photograph(
  { command, timeoutMs, ...request }: CameraRequest,
  folders: Folders,
  host: CommandHost & Required<Pick<CommandHost, 'redact'>>,
): Promise<Roll> {
  const patience = { ...PATIENCE, startMs: timeoutMs };
  const maxOutput = (request.views.length * SLICE.count + 1) * SLICE.maxBase64;
  let printed = '';

  // The pictures come back as output, since a file could be a link that the server has planted.
  const exec: Runner['exec'] = (serve, options) =>
    host.runner.exec(serve, {
      ...options,
      prelude: startCamera({ ...request, command: serve, patience, flags: FLAGS, slice: SLICE }),
      onOutput(text) {
        if (printed.length < maxOutput) printed += text;
      },
    });
  const limitMs = timeoutMs + (request.views.length + 1) * patience.pageMs;
  const shell = new Shell(folders, limitMs, { ...host, runner: { exec } });
  const { run } = await shell.run(command, 'setup');

  const roll = run.result === 'passed' ? parse(printed) : undefined;
  if (roll && 'shots' in roll) return roll;
  const failure = roll?.failure ?? `the preview ${run.result.replaceAll('-', ' ')}`;
  return { failure: withCause(failure, host.redact(roll ? (roll.output ?? '') : run.output)) };
}

/** It takes the shell's place, and starts the command itself. Base64 survives the sandbox's quoting. */
function startCamera(request: object): string {
  const url = `data:text/javascript;base64,${Buffer.from(CAMERA_PROGRAM).toString('base64')}`;
  const words = [process.execPath, '--eval', `import("${url}")`, JSON.stringify(request)];
  return `exec ${words.map(shellQuote).join(' ')}`;
}

function parse(printed: string): (Roll & { output?: string }) | undefined {
  try {
    return JSON.parse(printed.trimEnd().split('\n').at(-1) ?? '') as Roll;
  } catch {
    return undefined;
  }
}

/** Adds the line of a program's output that best says why: an error, an address, or the last. */
export function withCause(failure: string, output: string): string {
  const lines = stripVTControlCharacters(output)
    .split('\n')
    .filter((line) => /\w/.test(line));
  const cause =
    [/FATAL|^\s*\w*Error\b.*:/, /error|not found/i, /https?:\/\/\S+:\d+/]
      .map((pattern) => lines.find((line) => pattern.test(line)))
      .find(Boolean) ?? lines.at(-1);
  return cause ? `${failure}: ${oneLine(cause, 200)}` : failure;
}
