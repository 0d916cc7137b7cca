package org.splicesig.replay.run;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.splicesig.Head;
import org.splicesig.Message;
import org.splicesig.SignMode;
import org.splicesig.Signer;
import org.splicesig.grpc.ServerKey;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.verify.Verifier;

/** One service that signs, with one key, and verifies for every server. */
public final class RemoteEndpoints implements Endpoints {
  /** Enough trial messages to open all the client's streams, and to see if the service batches. */
  private static final int TRIALS = 256;

  private final Signer signer;
  private final Verifier verifier;
  private final ServerKey key;
  private final SignMode mode;

  /** Connects, and signs and verifies some trial messages. */
  public RemoteEndpoints(SplicesigClient client, @Nullable String keyName) throws IOException {
    List<ServerKey> keys = client.keys();
    if (keyName != null && keys.stream().noneMatch(key -> key.name().equals(keyName))) {
      throw new ReplayFailure(
          "the service has no key '"
              + keyName
              + "' for this client; it lists "
              + keys.stream().map(ServerKey::name).distinct().toList());
    }
    signer = keyName == null ? client.signer() : client.signer(keyName);
    verifier = client.verifier();
    try {
      List<byte[]> signatures =
          all(
              IntStream.range(0, TRIALS)
                  .mapToObj(i -> signer.sign(trial(i), "trial " + i))
                  .toList());
      List<Head> heads =
          signatures.stream().map(signed -> SignatureHeads.parse(signed).head()).toList();
      key = named(keys, keyName, heads.get(0));
      mode =
          heads.get(0).history().isPresent()
              ? SignMode.SPLICED
              : heads.stream().anyMatch(head -> head.batchSize() > 1)
                  ? SignMode.MERKLE
                  : SignMode.SIMPLE;
      all(
          IntStream.range(0, TRIALS)
              .mapToObj(i -> verifier.verify(key.name(), trial(i), signatures.get(i)))
              .toList());
    } catch (RuntimeException e) {
      close();
      throw e instanceof CompletionException
          ? ReplayFailure.because(
              "the service must both sign and verify for this client", e.getCause())
          : e;
    }
  }

  private static Message trial(int number) {
    return Message.of("splicesig replay trial " + number);
  }

  private static <T> List<T> all(List<CompletableFuture<T>> futures) {
    return futures.stream().map(CompletableFuture::join).toList();
  }

  private static ServerKey named(List<ServerKey> keys, @Nullable String name, Head head) {
    return keys.stream()
        .filter(key -> key.trusted().key().id().equals(head.keyId()))
        .filter(key -> name == null || key.name().equals(name))
        .findFirst()
        .orElseThrow(
            () -> new ReplayFailure("the service signed with a key that it does not list"));
  }

  public SignMode mode() {
    return mode;
  }

  public String algorithm() {
    return key.trusted().key().algorithm();
  }

  @Override
  public Signer signer(int server) {
    return signer;
  }

  @Override
  public Verifier verifier(int server) {
    return verifier;
  }

  @Override
  public String name(int server) {
    return key.name();
  }

  @Override
  public long checks() {
    return 0;
  }

  @Override
  public boolean isEager() {
    return false;
  }

  @Override
  public void close() {
    try (signer) {
      verifier.close();
    }
  }
}
