package org.splicesig.replay.run;

import org.splicesig.replay.traffic.Post;

/** A post with its signature, and the time {@code at} which the signature was ready. */
@SuppressWarnings("ArrayRecordComponent") // There are millions, and none is compared.
public record SignedPost(long at, Post post, byte[] signature) {}
