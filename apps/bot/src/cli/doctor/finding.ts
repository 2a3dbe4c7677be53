import { messageOf } from '@citadel/plain-text';

/** What the doctor found. Unless all is well, `text` ends with the mend. */
export interface Finding {
  /** With a `warning` Citadel works, but less well. With a `problem` it does not. */
  level: 'ok' | 'warning' | 'problem';
  topic: string;
  text: string;
}

/** The findings about one topic. */
export function about(topic: string) {
  const finding = (level: Finding['level']) => (text: string) => ({ level, topic, text });
  const problem = finding('problem');
  return {
    ok: finding('ok'),
    warning: finding('warning'),
    problem,
    /** Citadel's errors name their own mend, so what `look` throws is a finding too. */
    examine: async (look: () => Finding | Promise<Finding>): Promise<Finding> => {
      try {
        return await look();
      } catch (error) {
        return problem(messageOf(error));
      }
    },
  };
}
