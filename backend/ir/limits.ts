/** What the reader refuses to go past. Each is far above what front ends write. */

/** Types and constants within one another. */
export const MAX_NESTING = 256;
/** The scalars of one aggregate or vector that is held as a value; objects in memory may have any number. */
export const MAX_SCALARS = 4096;
/** The same in bytes, since wide integers become many words. */
export const MAX_VALUE_BYTES = 32_768;
/** The size of a type, in bytes. */
export const MAX_TYPE_SIZE = 2 ** 52;
/** The bytes of all variables, each up to the last that is not zero. */
export const MAX_CONTENTS = 2 ** 28;
