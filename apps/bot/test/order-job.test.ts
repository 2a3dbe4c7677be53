import { orderJobForWorker } from '../src/commands/order-job';
import { Refusal } from '../src/refusal';

test("a bug in a worker's order reaches the log, and a refusal does not", async () => {
  const logged = [];
  const parts: any = { log: { error: (error) => logged.push(error) } };
  const errors = [new Refusal('No.'), new TypeError('A bug.')];
  for (const error of errors) {
    const project: any = { findSpec: () => Promise.reject(error) };
    const reply = await orderJobForWorker(parts, project, { chatId: 1 }, { id: 's1' });
    expect(reply).toEqual({ text: error.message, isError: true });
  }
  expect(logged).toEqual([errors[1]]);
});
