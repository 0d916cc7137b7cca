package org.splicesig.replay.run;

import org.splicesig.replay.traffic.Post;

/** A post with its signature, which was ready at that time. */
@SuppressWarnings("ArrayRecordComponent") // There are millions, and none is compared.
public record Letter(long at, Post post, byte[] signature) {}
