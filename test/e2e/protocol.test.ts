import { Sandbox } from '../support/sandbox.js';
import { protocolSuite } from './protocol-suite.js';

protocolSuite(async (files) => new Sandbox(files));
