// The build gives a CommonJS package its named exports only through a static import.
export { EnvHttpProxyAgent } from 'undici';
