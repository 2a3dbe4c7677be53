import { fingerprint } from '@citadel/paths';
import { stopData, type KeyboardButton } from '../chat/chat';
import type { Database } from '../home/database';
import { DAY_MS } from '../limits';
import type { Action, Button } from './message';

/** Keeps each button's action here, so that the chat carries only a short name for it. */
export class Buttons {
  constructor(private readonly db: Database) {}

  register({ action, ...appearance }: Button): KeyboardButton {
    const data = fingerprint(action);
    this.db.run(
      `INSERT INTO buttons VALUES (?, ?, ?) ON CONFLICT (data)
       DO UPDATE SET drawn_at = excluded.drawn_at WHERE drawn_at < excluded.drawn_at - ${DAY_MS}`,
      data,
      JSON.stringify(action),
      Date.now(),
    );
    return { ...appearance, data };
  }

  /** Sets what a draft's Stop button does. */
  registerStop(draftId: number, action: Action): void {
    const sql = 'INSERT OR REPLACE INTO buttons VALUES (?, ?, ?)';
    this.db.run(sql, stopData(draftId), JSON.stringify(action), Date.now());
  }

  action(data: string): Action | undefined {
    return this.db.values<Action>('SELECT action AS json FROM buttons WHERE data = ?', data)[0];
  }

  prune(before: number): void {
    this.db.run('DELETE FROM buttons WHERE drawn_at < ?', before);
  }
}
