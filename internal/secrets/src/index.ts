export { ENV_FILE_GLOBS, ENV_FILE_NAME } from './env-file';
export { MARK, projectRedact, Redactor } from './redactor';
export { isSecretName } from './rule';
