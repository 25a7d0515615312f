/** The most bytes of data in an object, a program or an image. Zeros that take no room in a file do not count. */
export const MAX_OBJECT_BYTES = 1 << 28;
export const MAX_SECTIONS = 250_000;
