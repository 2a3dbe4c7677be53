const underWay = new Map<string, Promise<unknown>>();

/** Runs `task` once all earlier tasks with the same key have ended. */
export function inTurn<T>(key: string, task: () => Promise<T>): Promise<T> {
  const result = (underWay.get(key) ?? Promise.resolve()).then(task, task);
  const forget = () => underWay.get(key) === result && underWay.delete(key);
  underWay.set(key, result);
  result.then(forget, forget);
  return result;
}
