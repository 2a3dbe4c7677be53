import type { Database } from '../home/database';
import type { ChatCall } from './chat-call';
import type { About } from './message';

/** The messages in a slot, or the cards of a spec and of its job. */
export type WhichCards = { slot: string } | { project: string; specId: string };

/** The messages that have arrived in the chat: their slots, and what each is about. */
export class SentMessages {
  constructor(
    private readonly db: Database,
    private readonly bot: string,
  ) {}

  record({ place, slot, piece, about, outgoing }: ChatCall, messageId: number): void {
    if (!slot && !about) return;
    this.db.run(
      'INSERT OR REPLACE INTO sent VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)',
      this.bot,
      place.chatId,
      messageId,
      Date.now(),
      slot ?? null,
      piece,
      about?.spec?.id ?? about?.job ?? null,
      about ? JSON.stringify(about) : null,
      Number(Boolean(outgoing?.keyboard?.length)),
    );
  }

  /** Gives those of the cards that still have buttons, and notes that they no longer do. */
  takeButtons(cards: WhichCards): { chatId: number; messageId: number }[] {
    // A spec's cards exclude messages in slots, such as a job's questions, whose buttons still work.
    const [which, ...values] =
      'slot' in cards
        ? ['INDEXED BY sent_by_slot WHERE slot = ?', cards.slot]
        : [
            "INDEXED BY sent_by_spec WHERE spec_id = ? AND about ->> 'project' = ? AND slot IS NULL",
            cards.specId,
            cards.project,
          ];
    const found = this.db.all<{ chatId: number; messageId: number }>(
      `SELECT chat_id AS chatId, message_id AS messageId FROM sent ${which}
       AND has_buttons AND bot = ?`,
      ...values,
      this.bot,
    );
    const sql = 'UPDATE sent SET has_buttons = 0 WHERE bot = ? AND chat_id = ? AND message_id = ?';
    for (const { chatId, messageId } of found) this.db.run(sql, this.bot, chatId, messageId);
    return found;
  }

  /** Leaves a slot's messages where they stand, so that the next one for it is sent anew. */
  vacate(slot: string): void {
    this.db.run('UPDATE sent SET slot = NULL WHERE slot = ? AND bot = ?', slot, this.bot);
  }

  forget(chatId: number, messageId: number): void {
    const sql = 'DELETE FROM sent WHERE bot = ? AND chat_id = ? AND message_id = ?';
    this.db.run(sql, this.bot, chatId, messageId);
  }

  /** The messages now in a slot, one for each piece. */
  inSlot(chatId: number, slot: string): { piece: number; messageId: number }[] {
    return this.db.all(
      `SELECT piece, message_id AS messageId FROM sent INDEXED BY sent_by_slot
       WHERE slot = ? AND bot = ? AND chat_id = ?`,
      slot,
      this.bot,
      chatId,
    );
  }

  about(chatId: number, messageId: number): About | undefined {
    return this.db.values<About>(
      `SELECT about AS json FROM sent
       WHERE bot = ? AND chat_id = ? AND message_id = ? AND about IS NOT NULL`,
      this.bot,
      chatId,
      messageId,
    )[0];
  }

  /** The digest on the last card of a spec that the owner could see when writing a message. */
  lastSeen(project: string, specId: string, message: { chatId: number; id: number }) {
    return this.db.values<About>(
      `SELECT about AS json FROM sent INDEXED BY sent_by_spec
       WHERE spec_id = ? AND bot = ? AND about ->> 'project' = ? AND about -> 'spec' NOT NULL
         AND NOT (chat_id = ? AND message_id > ?)
       ORDER BY sent_at DESC, message_id DESC LIMIT 1`,
      specId,
      this.bot,
      project,
      message.chatId,
      message.id,
    )[0]?.spec?.digest;
  }

  prune(before: number): void {
    this.db.run('DELETE FROM sent WHERE sent_at < ?', before);
  }
}
