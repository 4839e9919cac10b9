/** This machine, as an address that no other machine can reach. */
export const LOOPBACK = '127.0.0.1';
