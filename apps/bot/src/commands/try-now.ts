import type { Handler } from './request';

export const tryNow: Handler<'try-now', 'accounts'> = ({ account }, _, { accounts }) => ({
  text: accounts.lift(account) ? '▶️ Trying now.' : 'That pause is over.',
  silent: true,
});
