// The MCP server that an agent CLI starts. The step serves the protocol itself, so this only joins stdio to it.
import { connect } from 'node:net';

const socket = connect(Number(process.env.RAYMOND_TOOLS_PORT), '127.0.0.1').setNoDelay();
socket.on('error', (error) => {
  console.error(`ray's tools cannot be reached: ${error.message}`);
  process.exitCode = 1;
});
socket.on('close', () => process.stdin.destroy());
socket.write(process.env.RAYMOND_TOOLS_TOKEN ?? '');
process.stdin.pipe(socket).pipe(process.stdout);
