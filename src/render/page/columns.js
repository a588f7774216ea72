// Unpacks the lists that `columns.rs` packs.

/** @import { PackedNumbers, PackedTexts } from "./types.js" */

/** @param {string} base64 */
export async function inflate(base64) {
  const packed = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * A value that is worked out when it is first asked for.
 * @template T
 * @param {() => T} make
 * @returns {() => T}
 */
export function lazy(make) {
  /** @type {T | undefined} */
  let value;
  return () => (value ??= make());
}

/**
 * A list that is not wide.
 * @param {Uint8Array} bytes
 * @param {PackedNumbers} packed
 */
export function unpack(bytes, { at, length }) {
  const next = () => {
    let [number, weight] = [0, 1];
    for (; bytes[at] >= 128; weight *= 128) number += (bytes[at++] - 128) * weight;
    return number + bytes[at++] * weight;
  };
  const numbers = new Float64Array(length);
  for (let filled = 0, last = 0; filled < length; ) {
    const code = next();
    const step = code % 2 ? -(code + 1) / 2 : code / 2;
    for (const end = filled + next(); filled < end; filled++) numbers[filled] = last += step;
  }
  return numbers;
}

/**
 * Any list. Its numbers are only for showing and for finding, since they may be of either type.
 * @param {Uint8Array} bytes
 * @param {PackedNumbers} packed
 * @returns {{at: (place: number) => bigint, find: (number: bigint, from?: number) => number}}
 */
export function exact(bytes, packed) {
  if (!packed.wide) {
    const numbers = unpack(bytes, packed);
    return { at: (place) => BigInt(numbers[place]), find: (number, from) => numbers.indexOf(Number(number), from) };
  }
  let { at } = packed;
  const next = () => {
    let [number, shift] = [0n, 0n];
    for (; bytes[at] >= 128; shift += 7n) number += BigInt(bytes[at++] - 128) << shift;
    return number + (BigInt(bytes[at++]) << shift);
  };
  /** @type {bigint[]} */
  const numbers = [];
  for (let last = 0n; numbers.length < packed.length; ) {
    const code = next();
    for (let count = next(); count > 0; count--) numbers.push((last += (code >> 1n) ^ -(code & 1n)));
  }
  return { at: (place) => numbers[place], find: (number, from) => numbers.indexOf(number, from) };
}

/**
 * @param {Uint8Array} bytes
 * @param {PackedTexts} packed
 * @returns {(place: number) => string}
 */
export function texts(bytes, { patterns, uses, gaps }) {
  const used = lazy(() => unpack(bytes, uses));
  const numbers = gaps.map((gap) => lazy(() => exact(bytes, gap)));
  const parts = patterns.map((pattern) => pattern.split("\t"));
  return (place) => parts[used()[place]].reduce((text, part, gap) => text + numbers[gap - 1]().at(place) + part);
}

/**
 * Where each of some consecutive runs starts, and then where the last ends.
 * @param {Float64Array} counts
 */
export function starts(counts) {
  const all = new Uint32Array(counts.length + 1);
  for (let k = 0; k < counts.length; k++) all[k + 1] = all[k] + counts[k];
  return all;
}

/**
 * The number of the run that `place` lies in.
 * @param {Uint32Array} all what `starts` gave
 * @param {number} place
 */
export function runOf(all, place) {
  let [low, high] = [0, all.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    [low, high] = all[middle] <= place ? [middle, high] : [low, middle];
  }
  return low;
}

/** @param {number} first @param {number} end */
export const range = (first, end) => Array.from({ length: Math.max(0, end - first) }, (_, k) => first + k);
