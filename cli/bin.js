#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { URL } from 'node:url';

// Only a checkout has build.js. It keeps dist/ in step with the sources, so a stale build never generates.
if (existsSync(new URL('build.js', import.meta.url))) await import('./build.js');
await import('../dist/js/main.js');
