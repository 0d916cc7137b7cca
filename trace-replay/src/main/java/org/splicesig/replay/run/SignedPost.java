package org.splicesig.replay.run;

import org.jspecify.annotations.Nullable;
import org.splicesig.replay.traffic.Post;

/**
 * A post with its signature, or a {@code list} with its bundle, and the time {@code at} which that
 * was ready.
 */
@SuppressWarnings("ArrayRecordComponent") // There are millions, and none is compared.
public record SignedPost(long at, Post post, byte[] signature, @Nullable PostList list) {}
