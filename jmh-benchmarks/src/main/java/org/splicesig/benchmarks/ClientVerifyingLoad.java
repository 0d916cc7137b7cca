package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.WrongResultException.require;

import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.keys.SigningKey;
import org.splicesig.verify.Verifier;

/**
 * Verifies a corpus through the Java client. Each run is one pass, with a new server and client so
 * that no verdict is remembered.
 */
final class ClientVerifyingLoad implements MeasuredLoad {
  private final LoopbackServers servers = new LoopbackServers();
  private final SignedCorpus corpus;
  private final SigningKey key;
  private final VerifyingLoad load;
  private @Nullable Verifier verifier;
  private long messages;
  private long checks;

  ClientVerifyingLoad(SignedCorpus corpus, SigningKey key, int callers) {
    this.corpus = corpus;
    this.key = key;
    load = new VerifyingLoad(corpus, VerifyingLoad.Style.EAGER, callers);
  }

  @Override
  public void prepare(long nanos) throws IOException {
    verifier = servers.verifier(key, corpus);
  }

  @Override
  public long run(long nanos) {
    load.submitAll(Objects.requireNonNull(verifier));
    return corpus.messages();
  }

  @Override
  public void check() {
    require(servers.checks() > 0, "messages were accepted with no seal checked");
    messages += corpus.messages();
    checks += servers.checks();
    VerifyingLoad.requireRejected(
        corpus.verifyFirst(Objects.requireNonNull(verifier), corpus.signer(0), -1));
    close();
  }

  double messagesPerCheck() {
    return (double) messages / checks;
  }

  @Override
  public void close() {
    if (verifier != null) {
      verifier.close();
      verifier = null;
    }
    servers.close();
  }
}
