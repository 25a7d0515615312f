/** Results that are worked out once for each part of a model, and forgotten with it. */

/** Further arguments must not change the result for a given key. */
export function memoised<K extends object, A extends unknown[], V>(
  compute: (key: K, ...rest: A) => V,
): (key: K, ...rest: A) => V {
  const known = new WeakMap<K, V>();
  return (key, ...rest) => {
    if (!known.has(key)) known.set(key, compute(key, ...rest));
    return known.get(key) as V;
  };
}
