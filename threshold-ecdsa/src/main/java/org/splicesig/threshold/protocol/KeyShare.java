package org.splicesig.threshold.protocol;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.bouncycastle.math.ec.ECPoint;

/** One party's result of key generation. All but its {@link GroupKey} is secret. Immutable. */
public final class KeyShare {
  private static final List<ThresholdCurve> CURVES =
      List.of(ThresholdCurve.P256, ThresholdCurve.SECP256K1);

  /** The secrets for one peer: Z_ij, which seeds their shares of zero, and both base-OT links. */
  static final class Pair {
    final byte[] seed;
    final BaseOt.Chosen asAlice;
    final BaseOt.Both asBob;

    Pair(byte[] seed, BaseOt.Chosen asAlice, BaseOt.Both asBob) {
      this.seed = seed;
      this.asAlice = asAlice;
      this.asBob = asBob;
    }
  }

  private final Parameters parameters;
  private final int party;
  private final GroupKey key;
  final byte[] keyId;
  final Scalar x;
  private final Map<Integer, Pair> pairs;

  KeyShare(
      Parameters parameters,
      int party,
      byte[] keyId,
      ECPoint key,
      Scalar x,
      Map<Integer, Pair> pairs) {
    this.parameters = parameters;
    this.party = party;
    this.keyId = keyId;
    this.key = new GroupKey(parameters.curve(), key);
    this.x = x;
    this.pairs = new TreeMap<>(pairs);
  }

  public Parameters parameters() {
    return parameters;
  }

  public int party() {
    return party;
  }

  public GroupKey key() {
    return key;
  }

  Pair with(int peer) {
    return ProtocolRun.of(pairs, peer);
  }

  /** Returns the secret bytes, for the caller to authenticate, store and wipe. */
  public byte[] encode() {
    List<Object> parts = new ArrayList<>();
    parts.add(CURVES.indexOf(parameters.curve()));
    parts.addAll(List.of(parameters.parties(), parameters.threshold(), parameters.xi(), party));
    parts.addAll(List.of(keyId, key.point, x));
    for (Pair pair : pairs.values()) {
      parts.addAll(List.of(pair.seed, pair.asAlice.linkId, pair.asAlice.delta, pair.asBob.linkId));
      parts.addAll(List.of(pair.asAlice.keys));
      parts.addAll(List.of(pair.asBob.keys));
    }
    return Bytes.of(parts);
  }

  /**
   * Reads what {@link #encode} wrote. Authenticate the bytes first: a damaged share would make
   * honest peers fail secret checks and be banned.
   *
   * @throws IllegalArgumentException if it is malformed
   */
  public static KeyShare decode(byte[] encoded) {
    try {
      int curve =
          new FrameBodyReader(
                  ThresholdCurve.P256, encoded, Check.MALFORMED, ProtocolAbortException.NOBODY)
              .integer();
      Check.MALFORMED.require(curve >= 0 && curve < CURVES.size(), ProtocolAbortException.NOBODY);
      FrameBodyReader in =
          new FrameBodyReader(
              CURVES.get(curve), encoded, Check.MALFORMED, ProtocolAbortException.NOBODY);
      Parameters parameters =
          new Parameters(CURVES.get(in.integer()), in.integer(), in.integer(), in.integer());
      int party = in.integer();
      byte[] keyId = in.hash();
      ECPoint key = in.point();
      Scalar x = in.scalar();
      Map<Integer, Pair> pairs = new TreeMap<>();
      for (int peer : parameters.peersOf(party)) {
        byte[] seed = in.hash();
        byte[] aliceLink = in.hash();
        byte[] delta = in.bytes(BaseOt.DELTA_BYTES);
        byte[] bobLink = in.hash();
        BaseOt.Chosen asAlice = new BaseOt.Chosen(aliceLink, delta, keys(in, BaseOt.COUNT));
        pairs.put(
            peer, new Pair(seed, asAlice, new BaseOt.Both(bobLink, keys(in, 2 * BaseOt.COUNT))));
      }
      in.end();
      return new KeyShare(parameters, party, keyId, key, x, pairs);
    } catch (ProtocolAbortException e) {
      throw new IllegalArgumentException("the share has a wrong length or an invalid value", e);
    }
  }

  private static byte[][] keys(FrameBodyReader in, int count) throws ProtocolAbortException {
    byte[][] keys = new byte[count][];
    for (int i = 0; i < count; i++) {
      keys[i] = in.hash();
    }
    return keys;
  }
}
