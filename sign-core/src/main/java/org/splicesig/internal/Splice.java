package org.splicesig.internal;

/** The claim that an entry is at this index of a head's history, and the path that shows it. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared, and nobody changes the arrays.
public record Splice(int index, byte[] entryId, byte[] path) {}
