import { contentFingerprint, type Incoming } from '../chat/chat';
import type { Database } from '../home/database';

/**
 * Tells a real edit from a reaction, which Telegram can also report as an edit. The two look alike,
 * so this remembers a fingerprint of each recent message.
 */
export class Edits {
  constructor(
    private readonly db: Database,
    private readonly bot: string,
  ) {}

  /** Notes what a message now holds. False for an edit that is not known to have changed it. */
  isNews(incoming: Incoming): boolean {
    if (incoming.kind === 'press') return true;
    const message = `${this.bot}:${incoming.place.chatId}:${incoming.messageId}`;
    if (incoming.kind === 'message') {
      const sql = 'INSERT OR IGNORE INTO received VALUES (?, ?, ?)';
      this.db.run(sql, message, contentFingerprint(incoming), Date.now());
      return true;
    }
    const changed = this.db.all(
      'UPDATE received SET fingerprint = ? WHERE message = ? AND fingerprint <> ? RETURNING message',
      incoming.fingerprint,
      message,
      incoming.fingerprint,
    );
    return changed.length > 0;
  }

  prune(before: number): void {
    this.db.run('DELETE FROM received WHERE received_at < ?', before);
  }
}
