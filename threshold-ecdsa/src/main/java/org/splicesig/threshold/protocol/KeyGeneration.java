package org.splicesig.threshold.protocol;

import static java.security.MessageDigest.isEqual;

import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.bouncycastle.math.ec.ECPoint;

/**
 * One party's side of key generation, with no dealer: DKLs23 Protocol 7.1, with the symbols and
 * check numbers of "Key generation" in docs/threshold-protocol.md. Rounds 1 to 3 are {@link
 * #commit}, {@link #open} and {@link #confirm}. Party i commits to a random polynomial f_i before
 * it sees any other. The private key is the sum of the constant terms, and is never computed.
 *
 * <p>A dishonest party can confirm to some and not to others, so use the key only once all have
 * said that they have stored their shares.
 */
public final class KeyGeneration extends ProtocolRun<KeyShare> {
  /** What party i holds for peer j. It commits to the first three fields in round 1. */
  private static final class Dealing {
    final Scalar share; // f_i(j)
    final byte[] seedHalf; // z_ij
    final byte[] salt; // salt_ij
    final BaseOt.Alice alice;
    final BaseOt.Bob bob;
    byte[] theirCommitment = {}; // C_ji, from round 1

    Dealing(Scalar share, BaseOt.Alice alice, BaseOt.Bob bob, SecureRandom random) {
      this.share = share;
      this.alice = alice;
      this.bob = bob;
      seedHalf = Bytes.random(Oracle.HASH_BYTES, random);
      salt = Bytes.random(Oracle.HASH_BYTES, random);
    }
  }

  private final Parameters parameters;
  private final ThresholdCurve curve;
  private final Oracle oracle;
  private final SecureRandom random;
  private final byte[] salt; // salt_i, which opens C_i in round 2

  private final Map<Integer, Dealing> dealings = new TreeMap<>();
  private final Map<Integer, BaseOt.Chosen> asAlice = new TreeMap<>();
  private final Map<Integer, BaseOt.Both> asBob = new TreeMap<>();
  private final Map<Integer, KeyShare.Pair> pairs = new TreeMap<>();
  private Scalar x = Scalar.ZERO; // x_i = Σ f_j(i), summed from round 2's messages

  // Round 1's C_j and round 2's F_j of every party, including this one.
  private final Map<Integer, byte[]> commitments = new TreeMap<>();
  private final Map<Integer, ECPoint[]> polynomials = new TreeMap<>();

  private byte[] echo = {}; // the hash of every C_j (round 2)
  private byte[] keyId = {}; // the hash of every F_j (round 3)

  /**
   * Prepares a run.
   *
   * @param identities the parties' public identity keys, in order
   * @param nonce 32 bytes that all have agreed on, and that this party knows to be fresh
   */
  public KeyGeneration(
      Parameters parameters, List<byte[]> identities, byte[] nonce, int self, SecureRandom random) {
    super(id(parameters, identities, nonce), self, parameters.peersOf(self), 3);
    this.parameters = parameters;
    this.random = random;
    curve = parameters.curve();
    oracle = new Oracle(curve);
    salt = Bytes.random(Oracle.HASH_BYTES, random);
  }

  private static byte[] id(Parameters group, List<byte[]> identities, byte[] nonce) {
    if (identities.size() != group.parties() || nonce.length != Oracle.HASH_BYTES) {
      throw new IllegalArgumentException("a run needs each party's identity, and a 32-byte nonce");
    }
    Oracle oracle = new Oracle(group.curve());
    List<byte[]> hashes = identities.stream().map(key -> oracle.hash("kg/identity", key)).toList();
    return oracle.hash(
        "kg/id", group.curve().name, group.parties(), group.threshold(), group.xi(), hashes, nonce);
  }

  @Override
  Map<Integer, byte[]> send(int round, SortedMap<Integer, byte[]> previous)
      throws ProtocolAbortException {
    return round == 1 ? commit() : round == 2 ? open(previous) : confirm(previous);
  }

  private Map<Integer, byte[]> commit() {
    Scalar[] coefficients = new Scalar[parameters.threshold()];
    Arrays.setAll(coefficients, k -> curve.zq.draw(random));
    ECPoint[] points = Arrays.stream(coefficients).map(curve::timesG).toArray(ECPoint[]::new);
    polynomials.put(self, points);
    commitments.put(self, oracle.hash("kg/poly", id, self, points, salt));
    x = curve.zq.evaluate(coefficients, self);
    Map<Integer, byte[]> out = new TreeMap<>();
    for (int peer : peers) {
      Dealing dealing =
          new Dealing(
              curve.zq.evaluate(coefficients, peer),
              new BaseOt.Alice(curve, oracle.hash("ot/ctx", id, self, peer), random),
              new BaseOt.Bob(curve, oracle.hash("ot/ctx", id, peer, self), random),
              random);
      dealings.put(peer, dealing);
      byte[] toShare =
          oracle.hash("kg/share", id, self, peer, dealing.share, dealing.seedHalf, dealing.salt);
      out.put(
          peer,
          Bytes.join(of(commitments, self), toShare, dealing.bob.message, dealing.alice.message));
    }
    return out;
  }

  private Map<Integer, byte[]> open(SortedMap<Integer, byte[]> committed)
      throws ProtocolAbortException {
    for (int peer : peers) {
      Dealing dealing = of(dealings, peer);
      FrameBodyReader in = new FrameBodyReader(curve, of(committed, peer), Check.BASE_OT, peer);
      commitments.put(peer, in.hash());
      dealing.theirCommitment = in.hash();
      ECPoint y = in.point();
      ECPoint[] t = in.points(2 * BaseOt.COUNT);
      in.end();
      asAlice.put(peer, dealing.alice.finish(y));
      asBob.put(peer, dealing.bob.finish(t, peer));
      dealing.alice.erase();
    }
    echo = oracle.hash("kg/echo", id, commitments.values());
    Map<Integer, byte[]> out = new TreeMap<>();
    dealings.forEach(
        (peer, to) ->
            out.put(
                peer,
                Bytes.join(echo, to.share, to.seedHalf, to.salt, salt, of(polynomials, self))));
    return out;
  }

  private Map<Integer, byte[]> confirm(SortedMap<Integer, byte[]> opened)
      throws ProtocolAbortException {
    for (int peer : peers) {
      take(peer, of(opened, peer));
    }
    Check.KEY_AT_INFINITY.require(!publicKey().isInfinity(), ProtocolAbortException.NOBODY);
    keyId = oracle.hash("kg/key", id, polynomials.values());
    Map<Integer, byte[]> out = new TreeMap<>();
    pairs.forEach(
        (peer, pair) ->
            out.put(
                peer,
                oracle.hash(
                    "kg/ok",
                    keyId,
                    self,
                    peer,
                    pair.seed,
                    pair.asAlice.linkId,
                    pair.asBob.linkId)));
    return out;
  }

  /** Runs checks 1 to 4 on a peer's round 2 message, then adds its share and derives Z_ij. */
  private void take(int peer, byte[] opening) throws ProtocolAbortException {
    FrameBodyReader in = new FrameBodyReader(curve, opening, Check.MALFORMED, peer);
    // A mismatch blames nobody: a third party may have sent us and this peer different C_j.
    Check.ECHO.require(isEqual(in.hash(), echo), ProtocolAbortException.NOBODY);
    Scalar share = in.scalar();
    byte[] seedHalf = in.hash();
    byte[] shareSalt = in.hash();
    byte[] polynomialSalt = in.hash();
    // A longer polynomial would silently raise the threshold.
    FrameBodyReader rest = in.rest(Check.DEGREE);
    ECPoint[] points = rest.points(parameters.threshold());
    rest.end();
    Dealing dealing = of(dealings, peer);
    Check.OPENING.require(
        isEqual(oracle.hash("kg/poly", id, peer, points, polynomialSalt), of(commitments, peer))
            && isEqual(
                oracle.hash("kg/share", id, peer, self, share, seedHalf, shareSalt),
                dealing.theirCommitment),
        peer);
    ECPoint expected = curve.infinity();
    for (int k = points.length - 1; k >= 0; k--) {
      expected = expected.multiply(BigInteger.valueOf(self)).add(points[k]);
    }
    Check.SHARE.require(curve.timesG(share).equals(expected), peer);

    polynomials.put(peer, points);
    x = curve.zq.add(x, share);
    byte[] seed =
        self < peer
            ? oracle.hash("zero/seed", id, self, peer, dealing.seedHalf, seedHalf)
            : oracle.hash("zero/seed", id, peer, self, seedHalf, dealing.seedHalf);
    pairs.put(peer, new KeyShare.Pair(seed, of(asAlice, peer), of(asBob, peer)));
    Bytes.wipe(opening, seedHalf);
  }

  private ECPoint publicKey() {
    return polynomials.values().stream().map(f -> f[0]).reduce(curve.infinity(), ECPoint::add);
  }

  /** Checks round 3. Honest parties that kept different seeds or links would ban each other. */
  @Override
  KeyShare finish(SortedMap<Integer, byte[]> confirmed) throws ProtocolAbortException {
    for (int peer : peers) {
      KeyShare.Pair pair = of(pairs, peer);
      byte[] expected =
          oracle.hash(
              "kg/ok", keyId, peer, self, pair.seed, pair.asBob.linkId, pair.asAlice.linkId);
      Check.CONFIRMATION.require(isEqual(expected, of(confirmed, peer)), peer);
    }
    KeyShare share = new KeyShare(parameters, self, keyId, publicKey(), x, pairs);
    // The share now owns these secrets, so erase() must not wipe them.
    List.of(asAlice, asBob, pairs).forEach(Map::clear);
    return share;
  }

  @Override
  void erase() {
    for (Dealing dealing : dealings.values()) {
      dealing.alice.erase();
      Bytes.wipe(dealing.seedHalf);
    }
    for (BaseOt.Chosen link : asAlice.values()) {
      Bytes.wipe(link.delta);
      Bytes.wipe(link.keys);
    }
    asBob.values().forEach(link -> Bytes.wipe(link.keys));
    pairs.values().forEach(pair -> Bytes.wipe(pair.seed));
    List.of(dealings, asAlice, asBob, pairs).forEach(Map::clear);
    x = Scalar.ZERO;
  }
}
