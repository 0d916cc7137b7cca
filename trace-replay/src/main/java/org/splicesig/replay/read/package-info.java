/**
 * Reads traces. Bytes become text ({@code DecodedInput}), and text becomes rows of cells ({@code
 * RowSource}). The first rows settle what the cells mean ({@code Candidate}, {@code TimeParser}).
 * Each row then becomes an event ({@code RowParser}), and the events are sorted ({@code Sorter}).
 */
@NullMarked
package org.splicesig.replay.read;

import org.jspecify.annotations.NullMarked;
