package org.splicesig.threshold.protocol;

import static org.splicesig.threshold.protocol.OtExtension.PAD;

import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;

/**
 * Two-party multiplication. Alice has a1 and a2 and Bob a random chi, and they end with additive
 * shares of a1·chi and a2·chi.
 */
final class Vole {
  private Vole() {}

  /** One side's shares of the two products: in signing, with the nonce and with the key. */
  record Shares(Scalar first, Scalar second) {}

  /** Alice's message, with D[j][k] at 3j + k. */
  static final class Message {
    final byte[] salt;
    final Scalar[] d;
    final Scalar eta;
    final byte[] mu;

    Message(byte[] salt, Scalar[] d, Scalar eta, byte[] mu) {
      this.salt = salt;
      this.d = d;
      this.eta = eta;
      this.mu = mu;
    }

    static Message read(Reader in, int xi) throws Abort {
      return new Message(in.hash(), in.scalars(PAD * xi), in.scalar(), in.hash());
    }

    byte[] bytes() {
      return Bytes.join(salt, d, eta, mu);
    }
  }

  /** Alice's side, which must not begin until check E has passed. */
  static final class Alice {
    private final Zq zq;
    private final Oracle oracle;
    private final byte[] salt;
    private final byte[] transcript;
    private final Scalar[] inputs;
    private final Scalar[][] p0;

    final Scalar[] d;
    final Shares shares;

    Alice(Zq zq, Oracle oracle, OtExtension.Alice ots, Scalar a1, Scalar a2, SecureRandom random) {
      this.zq = zq;
      this.oracle = oracle;
      salt = Bytes.random(Oracle.HASH_BYTES, random);
      transcript = ots.message.transcript(oracle, ots.context, salt);
      inputs = new Scalar[] {a1, a2, zq.draw(random)};
      p0 = ots.pads(transcript, 0);
      Scalar[][] p1 = ots.pads(transcript, 1);
      d = new Scalar[PAD * p0.length];
      for (int j = 0; j < p0.length; j++) {
        for (int k = 0; k < PAD; k++) {
          d[PAD * j + k] = zq.add(zq.subtract(p0[j][k], p1[j][k]), inputs[k]);
        }
      }
      Shares sums = weigh(zq, oracle.scalars(p0.length, "vole/gadget", ots.context), p0);
      shares =
          new Shares(zq.subtract(Scalar.ZERO, sums.first), zq.subtract(Scalar.ZERO, sums.second));
    }

    Message message() {
      Challenge challenge = new Challenge(zq, oracle, transcript, d);
      Scalar[] rows = new Scalar[p0.length];
      Arrays.setAll(rows, j -> challenge.combine(p0[j]));
      return new Message(
          salt, d, challenge.combine(inputs), oracle.hash("vole/mu", transcript, rows));
    }
  }

  static final class Bob {
    private final Zq zq;
    private final Oracle oracle;
    private final OtExtension.Bob ots;
    private final Scalar[] gadget;
    private Scalar[][] e = {};

    final Scalar chi;

    Bob(Zq zq, Oracle oracle, int xi, OtExtension.Bob ots) {
      this.zq = zq;
      this.oracle = oracle;
      this.ots = ots;
      gadget = oracle.scalars(xi, "vole/gadget", ots.context);
      Scalar sum = Scalar.ZERO;
      for (int j = 0; j < xi; j++) {
        sum = zq.add(sum, gadget[j].timesBit(Bytes.bit(ots.x, j)));
      }
      chi = sum;
    }

    /** Check V: that Alice used the same inputs in every row. */
    boolean accept(Message message) {
      byte[] transcript = ots.message.transcript(oracle, ots.context, message.salt);
      Challenge challenge = new Challenge(zq, oracle, transcript, message.d);
      e = ots.pads(transcript);
      Scalar[] rows = new Scalar[e.length];
      for (int j = 0; j < e.length; j++) {
        int beta = Bytes.bit(ots.x, j);
        for (int k = 0; k < PAD; k++) {
          e[j][k] = zq.add(e[j][k], message.d[PAD * j + k].timesBit(beta));
        }
        rows[j] = zq.subtract(challenge.combine(e[j]), message.eta.timesBit(beta));
      }
      return MessageDigest.isEqual(oracle.hash("vole/mu", transcript, rows), message.mu);
    }

    /** Only after {@link #accept} has passed. */
    Shares shares() {
      return weigh(zq, gadget, e);
    }

    void erase() {
      ots.erase();
      e = new Scalar[0][];
    }
  }

  /** It covers the OTs' transcript as well as D. With D alone, Asharov defeats the check. */
  private static final class Challenge {
    private final Zq zq;
    private final Scalar theta1;
    private final Scalar theta2;

    Challenge(Zq zq, Oracle oracle, byte[] transcript, Scalar[] d) {
      this.zq = zq;
      Scalar[] theta = oracle.scalars(2, "vole/theta", transcript, d);
      theta1 = zq.timesR(theta[0]);
      theta2 = zq.timesR(theta[1]);
    }

    Scalar combine(Scalar[] row) {
      return zq.add(zq.add(zq.overR(row[0], theta1), zq.overR(row[1], theta2)), row[2]);
    }
  }

  private static Shares weigh(Zq zq, Scalar[] gadget, Scalar[][] rows) {
    Scalar first = Scalar.ZERO;
    Scalar second = Scalar.ZERO;
    for (int j = 0; j < gadget.length; j++) {
      first = zq.add(first, zq.overR(gadget[j], rows[j][0]));
      second = zq.add(second, zq.overR(gadget[j], rows[j][1]));
    }
    return new Shares(zq.timesR(first), zq.timesR(second));
  }
}
