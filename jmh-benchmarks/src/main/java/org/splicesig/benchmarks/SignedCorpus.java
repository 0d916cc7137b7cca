package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.WrongResultException.require;

import java.util.Arrays;
import java.util.List;
import org.splicesig.SignMode;
import org.splicesig.SignQueue;
import org.splicesig.Verified;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;

/**
 * The input of a verifying benchmark: a signature on each {@link NumberedBodies} message from 0.
 */
final class SignedCorpus {
  /** Enough that starting a queue for each pass costs next to nothing. */
  static final int DENSE_BATCHES = 32;

  /** One message from every third batch of a default epoch, which has 65,536 batches. */
  static final int SPARSE_MESSAGES = 65_536 / 3;

  private static final int SPARSE_BATCH = 17;

  private record Sender(String name, KeyId key) {}

  final TrustStore trust = new TrustStore();
  final byte[][] signatures;
  private final Sender[] senders;

  private SignedCorpus(int size) {
    signatures = new byte[size][];
    senders = new Sender[size];
  }

  /** Whole batches, as a saturated signer makes them by default. */
  static SignedCorpus dense(Effort effort) {
    return whole(
        List.of(SigningKey.generate()),
        SignMode.SPLICED,
        SigningLoad.BATCH,
        effort.size(DENSE_BATCHES));
  }

  /** Whole batches of one size, from each of the keys in turn. */
  static SignedCorpus whole(List<SigningKey> keys, SignMode mode, int batchSize, int batches) {
    SignedCorpus corpus = new SignedCorpus(batchSize * batches);
    NumberedBodies bodies = new NumberedBodies();
    for (int k = 0; k < keys.size(); k++) {
      Sender sender = corpus.trust("signer-" + k, keys.get(k));
      OutstandingFutures<byte[]> window = corpus.filledBy(sender, batchSize);
      try (SignQueue queue =
          SignQueue.builder(keys.get(k)).mode(mode).maxBatch(batchSize).stepped().build()) {
        for (int batch = k; batch < batches; batch += keys.size()) {
          for (int i = batch * batchSize; i < (batch + 1) * batchSize; i++) {
            window.add(i, queue.sign(bodies.message(i), SigningLoad.STREAM));
          }
          SigningLoad.drain(queue);
          window.finish();
        }
      }
    }
    return corpus.settle();
  }

  /** One message from every third batch of 17 messages, each spliced to the previous one. */
  static SignedCorpus sparse(int size) {
    SignedCorpus corpus = new SignedCorpus(size);
    NumberedBodies bodies = new NumberedBodies();
    SigningKey key = SigningKey.generate();
    OutstandingFutures<byte[]> seen = corpus.filledBy(corpus.trust("signer", key), 1);
    OutstandingFutures<byte[]> unseen =
        new OutstandingFutures<>(SPARSE_BATCH, (number, signature) -> {});
    long other = -1;
    try (SignQueue queue = SignQueue.builder(key).stepped().build()) {
      for (int batch = 0; batch <= 3 * size; batch++) {
        for (int leaf = 0; leaf < SPARSE_BATCH; leaf++) {
          boolean ours = batch % 3 == 0 && leaf == batch % SPARSE_BATCH;
          // The stream's first message has no splice, so it is left out of the corpus.
          long number = ours && batch > 0 ? batch / 3 - 1 : other--;
          (number >= 0 ? seen : unseen)
              .add(
                  number, queue.sign(bodies.message(number), ours ? SigningLoad.STREAM : "others"));
        }
        SigningLoad.drain(queue);
        seen.finish();
      }
    }
    unseen.finish();
    return corpus.settle();
  }

  private Sender trust(String name, SigningKey key) {
    trust.add(name, key.publicKey());
    return new Sender(name, key.publicKey().id());
  }

  private OutstandingFutures<byte[]> filledBy(Sender sender, int size) {
    return new OutstandingFutures<>(
        size,
        (number, signature) -> {
          signatures[(int) number] = signature;
          senders[(int) number] = sender;
        });
  }

  /** Moves the signatures out of the young generation, so that no round pays for copying them. */
  private SignedCorpus settle() {
    System.gc();
    return this;
  }

  int size() {
    return signatures.length;
  }

  String signer(int number) {
    return senders[number].name;
  }

  /** Checks that a verdict names the signer and the key of this message. */
  void confirm(long number, Verified verdict) {
    Sender sender = senders[(int) number];
    require(
        verdict.signer().equals(sender.name) && verdict.keyId().equals(sender.key),
        "a verdict names the wrong signer or key");
  }

  double meanBytes() {
    return Arrays.stream(signatures).mapToInt(signature -> signature.length).average().orElse(0);
  }
}
