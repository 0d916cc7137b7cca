/**
 * The gRPC service, and a client that implements the same interfaces as the embedded queues.
 *
 * <pre>{@code
 * try (SplicesigServer server = SplicesigServer.fromDirectory(Path.of("data")).start()) {
 *   SplicesigClient client = SplicesigClient.at("127.0.0.1:" + server.address().getPort());
 *   try (Signer signer = client.signer();
 *       Verifier verifier = client.verifier()) {
 *     Message message = Message.of("hello");
 *     byte[] signature = signer.sign(message).join();
 *     verifier.verify("default", message, signature).join(); // Throws unless it is valid.
 *   }
 * }
 * }</pre>
 */
@NullMarked
package org.splicesig.grpc;

import org.jspecify.annotations.NullMarked;
