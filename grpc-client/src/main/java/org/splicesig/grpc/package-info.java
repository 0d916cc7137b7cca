/**
 * The client of the gRPC service, which implements the same interfaces as the embedded queues.
 *
 * <pre>{@code
 * SplicesigClient client = SplicesigClient.at("127.0.0.1:50051");
 * try (Signer signer = client.signer();
 *     Verifier verifier = client.verifier()) {
 *   Message message = Message.of("hello");
 *   byte[] signature = signer.sign(message).join();
 *   verifier.verify("default", message, signature).join(); // Throws unless it is valid.
 * }
 * }</pre>
 */
@NullMarked
package org.splicesig.grpc;

import org.jspecify.annotations.NullMarked;
