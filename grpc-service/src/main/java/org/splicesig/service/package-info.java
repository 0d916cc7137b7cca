/**
 * Runs the gRPC service inside a Java program.
 *
 * <pre>{@code
 * try (SplicesigServer server = SplicesigServer.fromDirectory(Path.of("data")).start();
 *     Signer signer = SplicesigClient.at("127.0.0.1:" + server.address().getPort()).signer()) {
 *   byte[] signature = signer.sign(Message.of("hello")).join();
 * }
 * }</pre>
 */
@NullMarked
package org.splicesig.service;

import org.jspecify.annotations.NullMarked;
