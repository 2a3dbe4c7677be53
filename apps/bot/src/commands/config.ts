import { refusal, type Handler } from './request';

export const config: Handler<'config'> = ({ seen, apply }, { project }) => {
  const { gate, registry } = project;
  registry.reload();
  if (!seen || gate.held?.digest !== seen) {
    return refusal('That change is no longer waiting, so nothing was changed.');
  }
  if (!apply) {
    return {
      text: 'The old configuration keeps serving. The changed files stay on disk, unused, until you put them back or press Apply.',
    };
  }
  gate.trust(seen);
  registry.reload();
  return { text: `Applied the configuration of ${project.name}.` };
};
