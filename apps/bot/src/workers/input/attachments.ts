import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fingerprint } from '@citadel/paths';
import type { Prompt } from '@citadel/worker-runner';
import type { Attachment, Chat } from '../../chat/chat';
import { ChatError } from '../../chat/chat-error';
import { LIMITS } from '../../limits';
import { Refusal } from '../../refusal';
import { safeFileName } from '../../text/file-name';
import { picturesAmong } from './pictures';
import { transcribe, type Transcription } from './transcribe';

export interface Received {
  images: NonNullable<Prompt['images']>;
  paths: string[];
  transcripts: string[];
}

/** Brings the files and voice messages that the owner sends to where a worker can read them. */
export class Attachments {
  constructor(
    private readonly chat: Pick<Chat, 'download'>,
    private readonly transcription?: Transcription,
  ) {}

  /** Refuses at once what could never reach a worker. */
  check(attachments: Attachment[]): void {
    for (const attachment of attachments) {
      if (attachment.kind === 'unsupported') {
        throw new Refusal(
          `Workers cannot read ${attachment.what}. Send text, a picture or a file.`,
        );
      }
      if ((attachment.bytes ?? 0) > LIMITS.downloadBytes) {
        throw new Refusal(
          `${attachment.name} is over 20 MB, the most that Telegram lets a bot ` +
            'download, so nothing was passed on. Send a smaller one, or put it in the project.',
        );
      }
      if (attachment.kind === 'voice' && !this.transcription) {
        throw new Refusal(
          'Voice messages need a transcription service, and none is set. Type it instead, or set ' +
            'CITADEL_TRANSCRIBE_URL and restart Citadel.',
        );
      }
    }
  }

  /** Downloads files into `folder`, and turns voice into text. */
  async receive(attachments: Attachment[], folder: string, signal: AbortSignal): Promise<Received> {
    const files = new Map<string, Uint8Array>();
    const transcripts: string[] = [];
    for (const attachment of attachments) {
      if (attachment.kind === 'unsupported') continue;
      const { kind, fileId } = attachment;
      const name = safeFileName(attachment.name);
      const bytes = await this.#download(fileId, name, signal);
      if (kind === 'voice' && this.transcription) {
        transcripts.push(await transcribe(this.transcription, { name, bytes }, signal));
        continue;
      }
      const dir = join(folder, fingerprint(fileId, 10));
      await mkdir(dir, { recursive: true, mode: 0o700 });
      await writeFile(join(dir, name), bytes, { mode: 0o600 });
      files.set(join(dir, name), bytes);
    }
    const images = await picturesAmong([...files.values()]);
    return { images, paths: [...files.keys()], transcripts };
  }

  async #download(fileId: string, name: string, signal: AbortSignal) {
    try {
      return await this.chat.download(fileId, signal);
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
}
