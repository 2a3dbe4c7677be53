import type { Chat } from '../chat/chat';
import type { Log } from '../home/log';
import type { Message } from '../outbox/message';
import type { Outbox } from '../outbox/outbox';

/** Tells the owner, and whoever reads the log, of trouble that no message caused. */
export class Notices {
  constructor(private readonly parts: { chat: Pick<Chat, 'showsLog'>; log: Log; outbox: Outbox }) {}

  /** On a full disk, `then` follows once there is room. */
  tell(message: Message, then?: () => void): void {
    const { outbox } = this.parts;
    outbox.whenThereIsRoom(() => outbox.tell(message), then);
  }

  warn(text: string, then?: () => void): void {
    this.log('warn', text);
    this.tell({ text: `⚠️ ${text}` }, then);
  }

  mended(what: string, project: { name: string }): void {
    const text = `The ${what} of ${project.name} is good again.`;
    this.log('info', text);
    this.tell({ text: `✅ ${text}` });
  }

  /** The terminal chat shares its screen with the log, where the text would stand twice. */
  log(level: 'info' | 'warn', text: string): void {
    if (!this.parts.chat.showsLog) this.parts.log[level](text);
  }
}
