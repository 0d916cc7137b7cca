package org.splicesig.threshold.protocol;

import com.google.protobuf.ByteString;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.bouncycastle.math.ec.ECPoint;

/** Parties round one table, whose frames a test may alter or drop. Notices are not passed on. */
final class Table<R> {
  static final SecureRandom RANDOM = seeded(0);

  private static final int STORED_XI = 12;
  private static final Map<Parameters, Table<KeyShare>> CEREMONIES = new ConcurrentHashMap<>();

  final Map<Integer, ProtocolRun<R>> runs = new TreeMap<>();
  final Map<Integer, ProtocolAbortException> aborts = new TreeMap<>();

  /** As their senders made them. */
  final List<Frame> sent = new ArrayList<>();

  private final List<Frame> script = new ArrayList<>();

  static SecureRandom seeded(int seed) {
    try {
      SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
      random.setSeed(Bytes.of(seed));
      return random;
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }

  /** Each party has its own seed, so it does the same at every table. */
  static Table<KeyShare> keyGeneration(Parameters parameters) {
    Table<KeyShare> table = new Table<>();
    List<byte[]> identities =
        IntStream.range(0, parameters.parties()).mapToObj(i -> new byte[] {(byte) i}).toList();
    for (int party = 1; party <= parameters.parties(); party++) {
      table.runs.put(
          party, new KeyGeneration(parameters, identities, new byte[32], party, seeded(party)));
    }
    return table;
  }

  /** Returns an honest key generation, played once for all tests. */
  static Table<KeyShare> ceremony(Parameters parameters) {
    return CEREMONIES.computeIfAbsent(parameters, p -> keyGeneration(p).play(f -> f));
  }

  /**
   * Returns shares in their parties' order. Ceremonies are slow, and XI only labels them, so each
   * group has at most one, at 1,792 for three parties and else at 512.
   */
  static List<KeyShare> shares(Parameters wanted) {
    int xi = wanted.parties() == 3 ? Parameters.CONSERVATIVE_XI : Parameters.FAST_XI;
    Parameters held = new Parameters(wanted.curve(), wanted.parties(), wanted.threshold(), xi);
    return ceremony(held).results().stream()
        .map(share -> KeyShare.decode(put(STORED_XI, wanted.xi()).apply(share.encode())))
        .toList();
  }

  static List<Party> parties(List<KeyShare> shares, Bans.Store store, SecureRandom random) {
    return shares.stream().map(s -> new Party(s, new Bans(Set.of(), store), random)).toList();
  }

  /** Replaces a party with what it sent at another table, which saves doing its work again. */
  Table<R> replaying(int party, Table<R> earlier) {
    runs.remove(party);
    earlier.sent.stream().filter(f -> f.from() == party).forEach(script::add);
    return this;
  }

  static Table<ByteString> signing(List<Party> parties, List<Integer> signers, byte[] message)
      throws ProtocolAbortException {
    return signing(parties, signers, message, RANDOM);
  }

  static Table<ByteString> signing(
      List<Party> parties, List<Integer> signers, byte[] message, SecureRandom random)
      throws ProtocolAbortException {
    Table<ByteString> table = new Table<>();
    byte[] nonce = Bytes.random(32, random);
    for (int signer : signers) {
      table.runs.put(signer, parties.get(signer - 1).sign(signers, message, nonce));
    }
    return table;
  }

  /** Passes frames on through the network, which may return null, until there are none. */
  Table<R> play(UnaryOperator<Frame> network) {
    Queue<Frame> queue = new ArrayDeque<>();
    for (int party : runs.keySet()) {
      step(party, null, queue);
    }
    queue.addAll(script);
    while (!queue.isEmpty()) {
      Frame frame = network.apply(queue.remove());
      if (frame != null && runs.containsKey(frame.to())) {
        step(frame.to(), frame, queue);
      }
    }
    return this;
  }

  private void step(int party, Frame frame, Queue<Frame> queue) {
    try {
      List<Frame> out = frame == null ? runs.get(party).start() : runs.get(party).receive(frame);
      sent.addAll(out);
      queue.addAll(out);
    } catch (ProtocolAbortException e) {
      aborts.put(party, e);
    }
  }

  List<R> results() {
    return runs.values().stream().map(run -> run.result().orElseThrow()).toList();
  }

  Frame frame(int round, int from, int to) {
    return sent.stream()
        .filter(f -> f.round() == round && f.from() == from && f.to() == to)
        .findFirst()
        .orElseThrow();
  }

  int lastRoundSentBy(int party) {
    return sent.stream().filter(f -> f.from() == party).mapToInt(Frame::round).max().orElse(0);
  }

  /** A network in which party 2 changes what it sends party 1 in one round. */
  static UnaryOperator<Frame> cheat(int round, UnaryOperator<byte[]> change) {
    return cheat(2, round, change);
  }

  static UnaryOperator<Frame> cheat(int from, int round, UnaryOperator<byte[]> change) {
    return f ->
        f.round() == round && f.from() == from && f.to() == 1
            ? withBody(f, change.apply(f.body().toByteArray()))
            : f;
  }

  static Frame withBody(Frame f, byte[] body) {
    return new Frame(f.run(), f.round(), f.from(), f.to(), ByteString.copyFrom(body));
  }

  static UnaryOperator<byte[]> edit(Consumer<byte[]> change) {
    return body -> {
      change.accept(body);
      return body;
    };
  }

  /** Flips a byte's low bit, which negates a point if it is its first. From the end if negative. */
  static UnaryOperator<byte[]> flip(int at) {
    return edit(body -> body[Math.floorMod(at, body.length)] ^= 1);
  }

  static UnaryOperator<byte[]> put(int at, Object value) {
    byte[] bytes = Bytes.of(value);
    return edit(
        body -> System.arraycopy(bytes, 0, body, Math.floorMod(at, body.length), bytes.length));
  }

  static ECPoint pointAt(ThresholdCurve curve, Frame frame, int at) {
    return curve.decode(frame.body().substring(at, at + 33).toByteArray());
  }
}
