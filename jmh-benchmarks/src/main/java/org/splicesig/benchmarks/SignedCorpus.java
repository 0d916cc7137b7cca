package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.WrongResultException.require;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.splicesig.SignMode;
import org.splicesig.SignQueue;
import org.splicesig.Verified;
import org.splicesig.VerifiedBundle;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.verify.Verifier;

/** The input of a verifying benchmark: signatures or bundles, in the order of their arrival. */
final class SignedCorpus {
  /** Enough that starting a queue for each pass costs next to nothing. */
  static final int DENSE_BATCHES = 32;

  /** One message from every third batch of a default epoch, which has 65,536 batches. */
  static final int SPARSE_MESSAGES = 65_536 / 3;

  private static final int SPARSE_BATCH = 17;

  /** A recorded signer signs as many messages as this many full batches hold. */
  private static final int RECORDED_BATCHES = 128;

  private record Sender(String name, KeyId key) {}

  final TrafficShape traffic;
  final TrustStore trust;
  final byte[][] signatures;

  /** The number of the submission that each signature is for. */
  private final int[] numbers;

  private final Sender[] senders;
  private double meanBatch;

  private SignedCorpus(TrafficShape traffic, TrustStore trust, int size) {
    this.traffic = traffic;
    this.trust = trust;
    signatures = new byte[size][];
    numbers = new int[size];
    senders = new Sender[size];
  }

  /** Full batches of one stream's single messages. */
  static SignedCorpus dense(Effort effort) {
    return full(TrafficShape.ONE_STREAM, effort.size(DENSE_BATCHES));
  }

  /** Whole batches of the default's largest size. */
  static SignedCorpus full(TrafficShape traffic, int batches) {
    return whole(
        List.of(SigningKey.generate()), SignMode.SPLICED, traffic, SigningLoad.BATCH, batches);
  }

  /**
   * What a saturated signer really makes once it is warm, in batches of whatever size it chooses.
   * The receiver gets only the first {@code streams} of the traffic's streams.
   */
  static SignedCorpus recorded(Effort effort, TrafficShape traffic, int streams) throws Exception {
    SigningKey key = SigningKey.generate();
    return recorded(
        effort,
        traffic,
        streams,
        RECORDED_BATCHES,
        key,
        () -> SigningLoad.saturated(key, traffic, 1));
  }

  /** The same for every stream, from a server with this key and through the Java client. */
  static SignedCorpus served(Effort effort, TrafficShape traffic, SigningKey key) throws Exception {
    // The signatures of more single messages would fill the heap.
    int batches = traffic.bundled() ? RECORDED_BATCHES : DENSE_BATCHES;
    try (LoopbackServers servers = new LoopbackServers()) {
      return recorded(
          effort,
          traffic,
          traffic.streams(),
          batches,
          key,
          () -> servers.signing(key, traffic, OutstandingFutures.SATURATING));
    }
  }

  private static SignedCorpus recorded(
      Effort effort,
      TrafficShape traffic,
      int streams,
      int batches,
      SigningKey key,
      Callable<SigningLoad> loads)
      throws Exception {
    try (SigningLoad load = loads.call()) {
      effort.plan(4, 0.1, 1).warmUp(load);
    }
    int signed = effort.size(batches) * SigningLoad.BATCH / traffic.list();
    SignedCorpus corpus =
        new SignedCorpus(traffic, new TrustStore(), signed / traffic.streams() * streams);
    Sender sender = corpus.trust(LoopbackServers.SIGNER, key);
    try (SigningLoad load = loads.call()) {
      load.signUpTo(
          signed,
          (number, signature) -> {
            int stream = traffic.streamOf(number);
            if (stream < streams) {
              int place = (int) number / traffic.streams() * streams + stream;
              corpus.put(place, (int) number, signature, sender);
            }
          });
      return corpus.settle(load.meanBatch());
    }
  }

  /** Whole batches of this many messages, from each of the keys in turn. */
  static SignedCorpus whole(
      List<SigningKey> keys, SignMode mode, TrafficShape traffic, int batchSize, int batches) {
    int perBatch = batchSize / traffic.list();
    SignedCorpus corpus = new SignedCorpus(traffic, new TrustStore(), perBatch * batches);
    Submissions submissions = new Submissions(traffic);
    for (int k = 0; k < keys.size(); k++) {
      Sender sender = corpus.trust("signer-" + k, keys.get(k));
      OutstandingFutures<byte[]> window = corpus.filledBy(sender, perBatch);
      try (SignQueue queue =
          SignQueue.builder(keys.get(k)).mode(mode).maxBatch(batchSize).stepped().build()) {
        for (int batch = k; batch < batches; batch += keys.size()) {
          for (int i = batch * perBatch; i < (batch + 1) * perBatch; i++) {
            window.add(i, submissions.sign(queue, i));
          }
          SigningLoad.drain(queue);
          window.finish();
        }
      }
    }
    return corpus.settle(batchSize);
  }

  /** One message from every third batch of 17 messages, each spliced to the previous one. */
  static SignedCorpus sparse(int size) {
    SignedCorpus corpus = new SignedCorpus(TrafficShape.ONE_STREAM, new TrustStore(), size);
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
    return corpus.settle(SPARSE_BATCH);
  }

  /** Returns the same submissions in a random order, which is the same every time. */
  SignedCorpus shuffled() {
    List<Integer> order = new ArrayList<>(IntStream.range(0, size()).boxed().toList());
    Collections.shuffle(order, new Random(1));
    SignedCorpus shuffled = new SignedCorpus(traffic, trust, size());
    for (int place = 0; place < size(); place++) {
      int from = order.get(place);
      // A copy, so that they lie in memory in the order of their arrival, as in any other corpus.
      shuffled.put(place, numbers[from], signatures[from].clone(), senders[from]);
    }
    return shuffled.settle(meanBatch);
  }

  private Sender trust(String name, SigningKey key) {
    trust.add(name, key.publicKey());
    return new Sender(name, key.publicKey().id());
  }

  private OutstandingFutures<byte[]> filledBy(Sender sender, int size) {
    return new OutstandingFutures<>(
        size, (number, signature) -> put((int) number, (int) number, signature, sender));
  }

  private void put(int place, int number, byte[] signature, Sender sender) {
    signatures[place] = signature;
    numbers[place] = number;
    senders[place] = sender;
  }

  /** Moves the signatures out of the young generation, so that no round pays for copying them. */
  private SignedCorpus settle(double meanBatch) {
    this.meanBatch = meanBatch;
    System.gc();
    return this;
  }

  /** Returns the number of submissions. */
  int size() {
    return signatures.length;
  }

  long messages() {
    return (long) size() * traffic.list();
  }

  int number(int place) {
    return numbers[place];
  }

  String signer(int place) {
    return senders[place].name;
  }

  /** Offers the first signature as this signer's, on the submission with this number. */
  CompletableFuture<?> verifyFirst(Verifier verifier, String signer, long number) {
    return new Submissions(traffic).verify(verifier, signer, number, signatures[0]);
  }

  /** Checks that a verdict covers all of the submission here, and names its signer and key. */
  void confirm(long place, Object verdict) {
    Sender sender = senders[(int) place];
    if (verdict instanceof VerifiedBundle bundle) {
      require(bundle.size() == traffic.list(), "a verdict is for the wrong number of messages");
      bundle.parts().forEach(part -> confirm(sender, part.verified()));
    } else {
      confirm(sender, (Verified) verdict);
    }
  }

  private static void confirm(Sender sender, Verified verdict) {
    require(
        verdict.signer().equals(sender.name) && verdict.keyId().equals(sender.key),
        "a verdict names the wrong signer or key");
  }

  /** Returns the mean number of messages in the signer's batches, received or not. */
  double meanBatch() {
    return meanBatch;
  }

  /** Returns the bytes of signatures or bundles for each message. */
  double meanBytes() {
    return Arrays.stream(signatures).mapToDouble(signature -> signature.length).sum() / messages();
  }
}
