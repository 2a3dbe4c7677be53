export * from './account';
export * from './evidence';
export { EvidenceError, evidenceDir, readEvidence, readEvidenceDiff, writeEvidence } from './files';
export * from './plan-words';
export * from './picture-files';
export * from './preview';
export * from './proof';
export * from './proof-words';
export * from './readiness';
