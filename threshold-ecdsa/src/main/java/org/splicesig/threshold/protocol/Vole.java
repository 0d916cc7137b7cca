package org.splicesig.threshold.protocol;

import static org.splicesig.threshold.protocol.OtExtension.PAD;

import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;

/**
 * Two-party multiplication by random vector oblivious linear evaluation (VOLE): DKLs23 Protocol
 * 5.2, with the symbols and steps of "Multiplication" in docs/threshold-protocol.md. Alice inputs
 * a1 and a2, Bob gets a random chi, and their outputs satisfy c_k + d_k = a_k·chi.
 *
 * <p>Step 1, in signing's round 1: Bob's OT choices beta_j and the public gadget vector g fix chi.
 * Step 2, in round 2: Alice sends D, her inputs masked by each OT's pads, with eta and mu to prove
 * them consistent. Step 3, before round 3: Bob computes E and runs check V.
 */
final class Vole {
  private Vole() {}

  /** Alice's (c_1, c_2) or Bob's (d_1, d_2). In signing, a1 is r_i and a2 is sk_i. */
  record Shares(Scalar first, Scalar second) {}

  /** Alice's message of step 2. */
  static final class Message {
    final byte[] salt; // nA
    final Scalar[] d; // D[j][k] = P0[j][k] - P1[j][k] + a_k, at 3j + k
    final Scalar eta; // mix(a)
    final byte[] mu; // the hash of every mix(P0[j])

    Message(byte[] salt, Scalar[] d, Scalar eta, byte[] mu) {
      this.salt = salt;
      this.d = d;
      this.eta = eta;
      this.mu = mu;
    }

    static Message read(FrameBodyReader in, int xi) throws ProtocolAbortException {
      return new Message(in.hash(), in.scalars(PAD * xi), in.scalar(), in.hash());
    }

    byte[] bytes() {
      return Bytes.join(salt, d, eta, mu);
    }
  }

  /** Step 2. It must not begin until the OT extension has passed check E. */
  static final class Alice {
    private final Zq zq;
    private final Oracle oracle;
    private final byte[] salt;
    private final byte[] transcript; // tr
    private final Scalar[] inputs; // a = (a1, a2, a3), where a3 is a random mask
    private final Scalar[][] p0; // P0, each OT's pad for choice 0

    final Scalar[] d;
    final Shares shares; // c_k = -Σ g_j·P0[j][k]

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
    private final Scalar[] gadget; // g (step 1)
    private Scalar[][] e = {}; // E[j] = PB[j] + beta_j·D[j] (step 3)

    final Scalar chi; // Σ beta_j·g_j (step 1)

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

    /** Step 3, check V: returns whether Alice used the same inputs in every row of D. */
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

    /** Returns d_k = Σ g_j·E[j][k]. Call it only after {@link #accept} has returned true. */
    Shares shares() {
      return weigh(zq, gadget, e);
    }

    void erase() {
      ots.erase();
      e = new Scalar[0][];
    }
  }

  /**
   * The challenge (th1, th2) of steps 2 and 3; {@link #combine} is mix. It hashes tr as well as D,
   * because Asharov (ePrint 2026/976) defeats check V if only D is hashed.
   */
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
