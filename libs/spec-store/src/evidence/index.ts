export * from './evidence';
export { EvidenceError, evidenceDir, readEvidence, readEvidenceDiff, writeEvidence } from './files';
export * from './readiness';
