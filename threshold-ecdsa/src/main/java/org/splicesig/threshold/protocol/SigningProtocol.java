package org.splicesig.threshold.protocol;

import static java.security.MessageDigest.isEqual;

import com.google.protobuf.ByteString;
import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.bouncycastle.math.ec.ECPoint;

/**
 * One signer's side of signing: DKLs23 Protocol 3.6, with the symbols and check numbers of
 * "Signing" in docs/threshold-protocol.md. Round 1 is {@link #commit} and round 2 is {@link
 * #multiply}. The result is round 3's fragment (R, u_i, w_i), for {@link GroupKey#assemble}.
 *
 * <p>With k, phi and sk the sums of the signers' nonce, mask and key shares, the fragments add up
 * to u = k·phi and w = (e + rx·sk)·phi. So s = w/u, and nobody learns k, phi or sk.
 */
public final class SigningProtocol extends ProtocolRun<ByteString> {
  /** Peer j's message of round 2. */
  private static final class Opening {
    final byte[] view;
    final ECPoint nonce; // R_j
    final byte[] salt; // salt_j, which opens com_j
    final ECPoint key; // PK_j
    final Vole.Message product;
    final ECPoint gu; // GU_ji = cu_ji·G
    final ECPoint gv; // GV_ji = cv_ji·G
    final Scalar psi; // psi_ji = phi_j - chi_ji

    Opening(FrameBodyReader in, int xi) throws ProtocolAbortException {
      view = in.hash();
      nonce = in.point();
      salt = in.hash();
      key = in.point();
      product = Vole.Message.read(in, xi);
      gu = in.point();
      gv = in.point();
      psi = in.scalar();
      in.end();
    }
  }

  private final KeyShare share;
  private final Bans bans;
  private final ThresholdCurve curve;
  private final Zq zq;
  private final int xi;
  private final Oracle oracle;
  private final SecureRandom random;
  private final Scalar e; // the message's SHA-256, mod q
  private final byte[] salt;

  // Round 1's com of every signer, including this one.
  private final Map<Integer, byte[]> commitments = new TreeMap<>();

  private byte[] view = {}; // the hash of all the commitments (round 2)
  private final ECPoint ownNonce; // R_i = r_i·G (committed in round 1, opened in round 2)
  private ECPoint ownKey; // PK_i = sk_i·G (round 2)

  // The remaining fields are secret.
  private Scalar r; // r_i, the share of the nonce (round 1)
  private Scalar phi; // phi_i, the share of the mask (round 1)
  private Scalar sk = Scalar.ZERO; // sk_i, the additive share of the key (round 2)
  private final Map<Integer, Vole.Bob> asBob = new TreeMap<>();
  private final Map<Integer, OtExtension.Alice> asAlice = new TreeMap<>();

  // Σ (cu_ij + du_ij) and Σ (cv_ij + dv_ij), from which round 3 computes u_i and v_i.
  private Scalar u = Scalar.ZERO;
  private Scalar v = Scalar.ZERO;

  SigningProtocol(
      KeyShare share,
      Bans bans,
      byte[] sid,
      List<Integer> signers,
      byte[] digest,
      SecureRandom random) {
    super(sid, share.party(), signers.stream().filter(j -> j != share.party()).toList(), 2);
    this.share = share;
    this.bans = bans;
    this.random = random;
    curve = share.parameters().curve();
    zq = curve.zq;
    xi = share.parameters().xi();
    oracle = new Oracle(curve);
    e = zq.reduce(new BigInteger(1, digest));
    salt = Bytes.random(Oracle.HASH_BYTES, random);
    r = zq.draw(random);
    phi = zq.draw(random);
    ownNonce = curve.timesG(r).normalize();
    ownKey = curve.infinity();
  }

  /** Aborts if any run has banned one of this run's peers. */
  @Override
  void proceed() throws ProtocolAbortException {
    bans.requireNone(peers);
  }

  @Override
  Map<Integer, byte[]> send(int round, SortedMap<Integer, byte[]> previous)
      throws ProtocolAbortException {
    return round == 1 ? commit() : multiply(previous);
  }

  private Map<Integer, byte[]> commit() {
    byte[] commitment = oracle.hash("sign/commit", id, self, ownNonce, salt);
    commitments.put(self, commitment);
    Map<Integer, byte[]> out = new TreeMap<>();
    for (int peer : peers) {
      OtExtension.Bob ots = new OtExtension.Bob(oracle, xi, id, share.with(peer).asBob, random);
      asBob.put(peer, new Vole.Bob(zq, oracle, xi, ots));
      out.put(peer, Bytes.join(commitment, ots.message.bytes()));
    }
    return out;
  }

  private Map<Integer, byte[]> multiply(SortedMap<Integer, byte[]> committed)
      throws ProtocolAbortException {
    for (int peer : peers) {
      FrameBodyReader in = new FrameBodyReader(curve, of(committed, peer), Check.MALFORMED, peer);
      commitments.put(peer, in.hash());
      OtExtension.Message message = OtExtension.Message.read(in, xi);
      in.end();
      asAlice.put(peer, new OtExtension.Alice(oracle, xi, id, share.with(peer).asAlice, message));
    }
    view = oracle.hash("sign/view", id, commitments.values());
    sk = additiveShare();
    ownKey = curve.timesG(sk).normalize();
    try (Bans.Checks checks = bans.begin(peers)) {
      for (int peer : peers) {
        checks.guard(peer, Check.EXTENSION, of(asAlice, peer)::isConsistent);
      }
    }
    Map<Integer, byte[]> out = new TreeMap<>();
    for (int peer : peers) {
      Vole.Alice product = new Vole.Alice(zq, oracle, of(asAlice, peer), r, sk, random);
      add(product.shares);
      out.put(
          peer,
          Bytes.join(
              view,
              ownNonce,
              salt,
              ownKey,
              product.message().bytes(),
              curve.timesG(product.shares.first()),
              curve.timesG(product.shares.second()),
              zq.subtract(phi, of(asBob, peer).chi)));
    }
    return out;
  }

  /** Returns sk_i: x_i times its Lagrange coefficient, plus zeta_i, a fresh share of zero. */
  private Scalar additiveShare() {
    BigInteger lambda = BigInteger.ONE;
    Scalar zeta = Scalar.ZERO;
    for (int peer : peers) {
      BigInteger inverse = BigInteger.valueOf((long) peer - self).modInverse(zq.order);
      lambda = lambda.multiply(BigInteger.valueOf(peer)).multiply(inverse).mod(zq.order);
      Scalar pad = oracle.scalars(1, "zero/share", share.with(peer).seed, id, view)[0];
      zeta = self > peer ? zq.add(zeta, pad) : zq.subtract(zeta, pad);
    }
    return zq.add(zq.multiply(Scalar.of(lambda), share.x), zeta);
  }

  private void add(Vole.Shares shares) {
    u = zq.add(u, shares.first());
    v = zq.add(v, shares.second());
  }

  /** Round 3. Public checks come first, so that a third party cannot get an honest peer banned. */
  @Override
  ByteString finish(SortedMap<Integer, byte[]> opened) throws ProtocolAbortException {
    Map<Integer, Opening> openings = new TreeMap<>();
    for (int peer : peers) {
      openings.put(
          peer,
          new Opening(new FrameBodyReader(curve, of(opened, peer), Check.MALFORMED, peer), xi));
    }
    ECPoint nonce = publicChecks(openings);
    Scalar f = phi;
    try (Bans.Checks checks = bans.begin(peers)) {
      for (int peer : peers) {
        add(secretChecks(checks, peer, of(openings, peer)));
        f = zq.add(f, of(openings, peer).psi);
      }
    }
    Scalar ui = zq.add(zq.multiply(r, f), u);
    Scalar vi = zq.add(zq.multiply(sk, f), v);
    Scalar wi = zq.add(zq.multiply(e, phi), zq.multiply(curve.x(nonce), vi));
    return ByteString.copyFrom(Bytes.join(nonce, ui, wi));
  }

  /** Checks 2 to 5. Returns R. */
  private ECPoint publicChecks(Map<Integer, Opening> openings) throws ProtocolAbortException {
    for (Opening opening : openings.values()) {
      Check.VIEW.require(isEqual(opening.view, view), ProtocolAbortException.NOBODY);
    }
    ECPoint key = ownKey;
    ECPoint nonce = ownNonce;
    for (int peer : peers) {
      Opening opening = of(openings, peer);
      byte[] commitment = oracle.hash("sign/commit", id, peer, opening.nonce, opening.salt);
      Check.NONCE_OPENING.require(isEqual(commitment, of(commitments, peer)), peer);
      key = key.add(opening.key);
      nonce = nonce.add(opening.nonce);
    }
    Check.KEY_SUM.require(key.equals(share.key().point), ProtocolAbortException.NOBODY);
    nonce = nonce.normalize();
    Check.NONCE_SUM.require(!curve.x(nonce).isZero(), ProtocolAbortException.NOBODY);
    return nonce;
  }

  /** Checks 6 to 8. Checks 7 and 8 show that the peer's VOLE inputs match its R_j and PK_j. */
  private Vole.Shares secretChecks(Bans.Checks checks, int peer, Opening opening)
      throws ProtocolAbortException {
    Vole.Bob bob = of(asBob, peer);
    checks.guard(peer, Check.MULTIPLICATION, () -> bob.accept(opening.product));
    Vole.Shares d = bob.shares();
    checks.guard(
        peer, Check.NONCE_INPUT, () -> ties(bob.chi, opening.nonce, opening.gu, d.first()));
    checks.guard(peer, Check.KEY_INPUT, () -> ties(bob.chi, opening.key, opening.gv, d.second()));
    return d;
  }

  private boolean ties(Scalar chi, ECPoint input, ECPoint theirShare, Scalar ownShare) {
    return curve.times(chi, input).equals(theirShare.add(curve.timesG(ownShare)));
  }

  @Override
  void erase() {
    asBob.values().forEach(Vole.Bob::erase);
    asAlice.values().forEach(OtExtension.Alice::erase);
    asBob.clear();
    asAlice.clear();
    r = phi = sk = u = v = Scalar.ZERO;
  }
}
