package org.splicesig.benchmarks;

import java.util.Random;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;

/** Distinct 100-byte messages, and the run settings that every benchmark shares. */
@State(Scope.Benchmark)
@Fork(
    value = 2,
    jvmArgsAppend = {"-Xms2g", "-Xmx2g"})
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
public abstract class Workload {
  static final int MESSAGES = 1 << 18;

  /** Plain signatures are slow enough that a few of the messages make a long run. */
  static final int PLAIN_MESSAGES = 1 << 10;

  final byte[][] bodies = new byte[MESSAGES][100];
  final SigningKey key = SigningKey.generate();
  final TrustStore trust = new TrustStore().add("signer", key.publicKey());

  protected Workload() {
    if (!Algorithm.ED25519.provider().equals("ACCP")) {
      throw new IllegalStateException("ACCP does not load here, so there is no baseline");
    }
    Random random = new Random(1);
    for (byte[] body : bodies) {
      random.nextBytes(body);
    }
  }
}
