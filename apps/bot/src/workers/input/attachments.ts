import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fingerprint } from '@citadel/paths';
import type { Prompt } from '@citadel/worker-runner';
import type { Attachment } from '../../chat/chat';
import { ChatError } from '../../chat/chat-error';
import { LIMITS } from '../../limits';
import { Refusal } from '../../refusal';
import type { Services } from '../../services';
import { safeFileName } from '../../text/file-name';
import { quote, rich } from '../../text/rich';
import type { Activity } from '../activity';
import { filesDir } from '../settings';
import { picturesAmong } from './pictures';
import { transcribe } from './transcribe';

/** Refuses at once what could never reach a worker. */
export function checkAttachments({ transcription }: Services, attachments: Attachment[]): void {
  for (const attachment of attachments) {
    if (attachment.kind === 'unsupported') {
      throw new Refusal(`Workers cannot read ${attachment.what}. Send text, a picture or a file.`);
    }
    if ((attachment.bytes ?? 0) > LIMITS.downloadBytes) {
      throw new Refusal(
        `${attachment.name} is over 20 MB, the most that Telegram lets a bot ` +
          'download, so nothing was passed on. Send a smaller one, or put it in the project.',
      );
    }
    if (attachment.kind === 'voice' && !transcription) {
      throw new Refusal(
        'Voice messages need a transcription service, and none is set. Type it instead, or set ' +
          'CITADEL_TRANSCRIBE_URL and restart Citadel.',
      );
    }
  }
}

export interface Received {
  images: NonNullable<Prompt['images']>;
  paths: string[];
  transcripts: string[];
}

/** Downloads what the owner sent into a folder that the worker can read, and shows transcripts. */
export async function receive(
  activity: Activity,
  attachments: Attachment[],
  signal: AbortSignal,
): Promise<Received> {
  const { services, project } = activity;
  const files = new Map<string, Uint8Array>();
  const transcripts: string[] = [];
  for (const attachment of attachments) {
    if (attachment.kind === 'unsupported') continue;
    const { kind, fileId } = attachment;
    const name = safeFileName(attachment.name);
    const bytes = await download(services, fileId, name, signal);
    if (kind === 'voice' && services.transcription) {
      const transcript = await transcribe(services.transcription, { name, bytes }, signal);
      activity.say({ text: rich`🎙 You said:\n${quote(transcript)}`, silent: true });
      transcripts.push(transcript);
      continue;
    }
    const dir = join(filesDir(services, project), fingerprint(fileId, 10));
    await mkdir(dir, { recursive: true, mode: 0o700 });
    await writeFile(join(dir, name), bytes, { mode: 0o600 });
    files.set(join(dir, name), bytes);
  }
  return {
    images: await picturesAmong([...files.values()]),
    paths: [...files.keys()],
    transcripts,
  };
}

async function download({ chat }: Services, fileId: string, name: string, signal: AbortSignal) {
  try {
    return await chat.download(fileId, signal);
  } catch (error) {
    if (!(error instanceof ChatError)) throw error;
    throw new Refusal(
      error.code === 'refused'
        ? `${name} is gone from Telegram, or was sent to another bot, so nothing was ` +
            'passed on. Send your message again with the file.'
        : `${name} could not be downloaded, so nothing was passed on. ${error.message}.`,
    );
  }
}
