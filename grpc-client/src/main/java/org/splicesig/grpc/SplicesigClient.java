package org.splicesig.grpc;

import io.grpc.ManagedChannel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.splicesig.Signer;
import org.splicesig.WhenFull;
import org.splicesig.grpc.client.ClientChannel;
import org.splicesig.grpc.client.ClientSettings;
import org.splicesig.grpc.client.ListKeysClient;
import org.splicesig.grpc.client.RemoteSigner;
import org.splicesig.grpc.client.RemoteVerifier;
import org.splicesig.internal.Limit;
import org.splicesig.internal.Require;
import org.splicesig.verify.Verifier;

/**
 * Opens signers and verifiers that use a server, behind the embedded queues' interfaces.
 *
 * <pre>{@code
 * try (Signer signer = SplicesigClient.at("localhost:50051").signer()) {
 *   byte[] signature = signer.sign(Message.of("hello")).join();
 * }
 * }</pre>
 *
 * <p>This object holds only settings, and is not thread-safe. A value out of range throws {@link
 * IllegalArgumentException} when it is set. Each signer or verifier is thread-safe, keeps the
 * settings that it was opened with, and has its own connection, made on first use and ended by
 * closing. By default its futures complete on its one thread, a daemon, so a callback must not
 * block or wait for another of its futures.
 *
 * <p>A signer, and a verifier of bundles, need a server that takes lists. With an older one their
 * futures fail as {@code DENIED}, with a message that says to upgrade the servers first.
 *
 * <p>Given no token and no certificate, a client of a loopback address sends the token that this
 * user's own server made for that address. See {@code SplicesigServer.tokenFile}.
 *
 * <p>Opening throws {@link UncheckedIOException} if a TLS file cannot be read, {@link
 * IllegalArgumentException} if one is not what it should be, and {@link PlaintextException} if a
 * token or a verdict would travel beyond loopback in plain text.
 */
public final class SplicesigClient {
  private final ClientSettings options;

  private SplicesigClient(ClientSettings options) {
    this.options = options;
  }

  /** Returns the default settings for a server at {@code HOST:PORT} or {@code [IPV6]:PORT}. */
  public static SplicesigClient at(String address) {
    return new SplicesigClient(new ClientSettings(address));
  }

  /** Sets a bearer token. */
  public SplicesigClient token(String token) {
    ClientChannel.checkToken(token);
    return token(() -> token);
  }

  /**
   * Sets a supplier of bearer tokens, which must be thread-safe and quick. It is called when a
   * stream opens, and again if the server refuses a stream's token. An exception from the supplier
   * counts as a failure to connect.
   */
  public SplicesigClient token(Supplier<String> tokens) {
    options.token = Objects.requireNonNull(tokens, "tokens");
    return this;
  }

  /**
   * Lets a token go beyond loopback without TLS, and trusts the verdicts and keys that come back.
   * This is for a network that is encrypted and authenticated by other means.
   */
  public SplicesigClient allowPlaintext() {
    options.plaintextAnswers = true;
    return allowPlaintextToken();
  }

  /**
   * Lets a token go beyond loopback without TLS, which is all that signing and timestamps need.
   * Opening a verifier and listing keys still throw {@link PlaintextException}.
   */
  public SplicesigClient allowPlaintextToken() {
    options.plaintextToken = true;
    return this;
  }

  /** Uses TLS, and trusts the JVM's certificate authorities unless a CA file is set. */
  public SplicesigClient tls() {
    options.tls = true;
    return this;
  }

  /** Uses TLS, and trusts only the authorities in a PEM file. */
  public SplicesigClient tls(Path caFile) {
    options.caFile = Objects.requireNonNull(caFile, "caFile");
    return tls();
  }

  /** Uses TLS, and presents a certificate chain and its unencrypted PKCS#8 key, both in PEM. */
  public SplicesigClient clientCertificate(Path chainFile, Path keyFile) {
    options.certificateFile = Objects.requireNonNull(chainFile, "chainFile");
    options.keyFile = Objects.requireNonNull(keyFile, "keyFile");
    return tls();
  }

  /**
   * Sets how long a message may wait and be retried before it fails. The default is 30 seconds. A
   * deferred message's timeout starts when it is forced or the connection is lost. A queued message
   * does not time out while those ahead of it are being answered, nor a list while its pieces are.
   * Closing waits at most this timeout plus two seconds.
   */
  public SplicesigClient timeout(Duration timeout) {
    options.timeoutNanos = Require.positiveNanos("timeout", timeout);
    return this;
  }

  /**
   * Limits the messages accepted and not yet answered. The default is 131,072 and 64 MiB. A
   * verifier forces its deferred messages when they reach three quarters of either limit. If there
   * is any room, {@code verifyAll} or a bundle is admitted whole, and counts as all its messages.
   */
  public SplicesigClient capacity(int messages, long bytes) {
    options.capacity = Limit.of("capacity", messages, bytes);
    return this;
  }

  /** Sets what happens at capacity. The default is to block. */
  public SplicesigClient whenFull(WhenFull whenFull) {
    options.runner.whenFull = Objects.requireNonNull(whenFull, "whenFull");
    return this;
  }

  /**
   * Sets the executor that completes futures. Results that arrive together form one task. If the
   * executor rejects a task, the client runs the task itself.
   */
  public SplicesigClient executor(Executor executor) {
    options.runner.executor = Objects.requireNonNull(executor, "executor");
    return this;
  }

  /**
   * Sets how many gRPC streams carry the messages, from 1 to 256, so that a proxy can spread them
   * over replicas. All of a service's clients should use the same number. The default is 16.
   */
  public SplicesigClient routes(int routes) {
    options.routes = Require.inRange("routes", routes, 1, 256);
    return this;
  }

  /** Opens a signer for the server's only key, or else the one named "default". */
  public Signer signer() {
    return new RemoteSigner(options, null);
  }

  /**
   * Opens a signer for one of the server's keys.
   *
   * @throws IllegalArgumentException unless the name has 1 to 256 characters
   */
  public Signer signer(String keyName) {
    return new RemoteSigner(options, Objects.requireNonNull(keyName, "keyName"));
  }

  /**
   * Opens a verifier that trusts the keys that the server does. A signer's name that is empty or
   * over 256 characters cannot be sent, and leaves its message undecided.
   *
   * <p>A bundle's parts report {@code sealChecked} only if every part's own seal was checked. A
   * bundle with over 256 parts, or one that the server has too little room for, is forced at once
   * and decided in pieces, so a revocation made meanwhile can miss a piece.
   */
  public Verifier verifier() {
    return new RemoteVerifier(options, false);
  }

  /**
   * As {@link #verifier}, but a message is accepted only by a check of its own seal, so that it is
   * known to verify alone. That costs the server one check for each batch.
   */
  public Verifier strictVerifier() {
    return new RemoteVerifier(options, true);
  }

  /**
   * Opens a gRPC channel with these TLS settings and this token, for the server's other services.
   * The caller must shut it down. Its callbacks run on the transport's threads, and must not block.
   */
  public ManagedChannel channel() {
    return ClientChannel.bare(options);
  }

  /**
   * Returns the public keys, present and retired, of the names that this client may sign with. It
   * tries once, and waits no longer than the timeout.
   *
   * @throws IOException if the server cannot be reached, refuses, or lists an unreadable key
   * @throws PlaintextException if the list would come from beyond loopback in plain text
   */
  public List<ServerKey> keys() throws IOException {
    return ListKeysClient.fetch(options);
  }

  /**
   * Checks that the server answers and accepts the credentials, so that a program can fail at
   * start-up. It does not check the right to sign. It tries once, and waits at most the timeout.
   *
   * @throws IOException with the address and the cause
   */
  public void ping() throws IOException {
    ListKeysClient.call(options);
  }
}
