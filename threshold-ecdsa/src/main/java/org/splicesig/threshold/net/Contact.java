package org.splicesig.threshold.net;

import com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.client.ServerAddress;

/**
 * A member, as the network knows it.
 *
 * @param key its identity, as a DER SubjectPublicKeyInfo
 * @param address null for a coordinator, which nobody calls
 */
public record Contact(String name, ByteString key, @Nullable ServerAddress address) {}
