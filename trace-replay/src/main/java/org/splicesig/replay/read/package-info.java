/**
 * Reads traces as people have them. Bytes become text ({@code Decoded}), text becomes rows of cells
 * (a {@code Table}), the first rows settle what the cells mean ({@code Columns}, {@code Times}),
 * and each row becomes an event ({@code RowParser}) that is put in order ({@code Sorter}).
 */
@NullMarked
package org.splicesig.replay.read;

import org.jspecify.annotations.NullMarked;
