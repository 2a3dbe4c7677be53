import type { Database } from '../home/database';
import type { ChatCall } from './chat-call';

export type PendingCall = ChatCall & { seq: number };

/** The calls that have not succeeded yet, oldest first. Each one's JSON is in the column `letter`. */
export class PendingCalls {
  constructor(private readonly db: Database) {}

  add(call: ChatCall): void {
    const files = filesOf(call).map(({ bytes }) => bytes);
    this.db.run(
      'INSERT INTO outbox (chat_id, slot, posted_at, letter, file) VALUES (?, ?, ?, ?, ?)',
      call.place.chatId,
      call.slot ?? null,
      Date.now(),
      withoutBytes(call),
      files.length > 0 ? Buffer.concat(files) : null,
    );
  }

  next(chatId: number, afterSeq = 0): PendingCall | undefined {
    const [row] = this.db.all<{ seq: number; json: string; file: ArrayBuffer | null }>(
      `SELECT seq, letter AS json, file FROM outbox WHERE parked = 0 AND chat_id = ? AND seq > ?
       ORDER BY seq LIMIT 1`,
      chatId,
      afterSeq,
    );
    if (!row) return undefined;
    const call = { ...(JSON.parse(row.json) as ChatCall), seq: row.seq };
    let rest = new Uint8Array(row.file ?? []);
    for (const file of filesOf(call)) {
      file.bytes = rest.subarray(0, file.size);
      rest = rest.subarray(file.bytes.length);
    }
    return call;
  }

  /** A parked call is kept for a later try, and no longer holds up those behind it. */
  update(call: PendingCall, { parked = false } = {}): void {
    this.db.run(
      'UPDATE outbox SET chat_id = ?, letter = ?, parked = ? WHERE seq = ?',
      call.place.chatId,
      withoutBytes(call),
      Number(parked),
      call.seq,
    );
  }

  unpark(maxFailures = Number.MAX_SAFE_INTEGER): void {
    const sql = "UPDATE outbox SET parked = 0 WHERE parked = 1 AND letter ->> 'failures' < ?";
    this.db.run(sql, maxFailures);
  }

  delete(call: PendingCall): void {
    this.db.run('DELETE FROM outbox WHERE seq = ?', call.seq);
  }

  deleteSlot(slot: string): void {
    this.db.run('DELETE FROM outbox WHERE slot = ?', slot);
  }

  chats(): number[] {
    const sql = 'SELECT DISTINCT chat_id AS id FROM outbox WHERE parked = 0';
    return this.db.all<{ id: number }>(sql).map(({ id }) => id);
  }

  countParked(): number {
    return this.db.all('SELECT seq FROM outbox WHERE parked = 1').length;
  }

  prune(before: number): void {
    this.db.run('DELETE FROM outbox WHERE parked = 1 AND posted_at < ?', before);
  }
}

/** Their bytes are stored end to end in one column. A lone file has no `size`, and takes it all. */
function filesOf({ outgoing, album = [] }: ChatCall): { bytes: Uint8Array; size?: number }[] {
  return outgoing?.file ? [outgoing.file] : album;
}

function withoutBytes(call: ChatCall): string {
  const { outgoing, album } = call;
  return JSON.stringify({
    ...call,
    outgoing: outgoing?.file ? { ...outgoing, file: { name: outgoing.file.name } } : outgoing,
    album: album?.map(({ name, caption, bytes }) => ({ name, caption, size: bytes.length })),
  });
}
