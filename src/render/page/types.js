// The data that `data.rs` writes into the page. This file holds only types.

/**
 * A list of numbers among a pane's bytes. A wide one holds numbers past 2^51.
 * @typedef {{at: number, length: number, wide?: boolean}} PackedNumbers
 */
/**
 * A list of texts: the pattern that each uses, with a tab for each gap, and the numbers for the gaps.
 * @typedef {{patterns: string[], uses: PackedNumbers, gaps: PackedNumbers[]}} PackedTexts
 */
/**
 * The rows or the columns of a pane. A block begins at each of `blocks`.
 * @typedef {{name: string, labels: PackedTexts, blocks: PackedNumbers}} AxisData
 */
/**
 * One way to colour a pane: each cell's colour, or 8 for none. A colour that no cell has has no label.
 * @typedef {{name: string, meaning: string, labels: string[], colors: PackedNumbers}} ColoringData
 */
/**
 * How many teams hold each element, and then each of those with its value. A team is a list of `threads`.
 * @typedef {{threads: number[][], counts: PackedNumbers, teams: PackedNumbers, values: PackedNumbers}} HoldersData
 */
/**
 * One row of the banks view. `rivals` are the rows of the lanes that it collides with.
 * @typedef {{number: number, column: number, byte: string, phase: number | null, rivals: number[]}} LaneData
 */
/**
 * @typedef {object} PaneData
 * @property {string} view Panes of one view are its panels, of which one is shown at a time.
 * @property {string} title
 * @property {number[]} panel Its place on the axes past the second.
 * @property {number[]} place Its row and column in a picture that has room for everything.
 * @property {"slots" | "offsets" | "coordinates" | "holders" | "lanes"} kind What its cells name.
 * @property {string} tile In panes of one tile, the same index is the same element.
 * @property {string[]} extent The tile's.
 * @property {AxisData} rows
 * @property {AxisData} columns
 * @property {string[]} ruler The banks of each column, if they are the same in every row.
 * @property {PackedTexts} texts One for each cell, row after row.
 * @property {number} widest The length of the longest.
 * @property {number | null} widestLine The same, if they may be broken at their last space.
 * @property {PackedNumbers} marks
 * @property {ColoringData[]} colorings The first is the one to start with.
 * @property {PackedNumbers} counts How many entries each cell has: its elements, and any unused slots.
 * @property {PackedNumbers} indices Each entry's index in the tile, first axis fastest; or -1 for an unused slot.
 * @property {[string, PackedNumbers][]} facts Each entry's offset, and perhaps its byte and its bank, or its lane and its column.
 * @property {HoldersData | null} holders
 * @property {LaneData[]} lanes
 * @property {string} bytes Deflated, in base 64.
 */
/** @typedef {{palette: string[], thread: number | null, panes: PaneData[]}} PageData */

export {};
