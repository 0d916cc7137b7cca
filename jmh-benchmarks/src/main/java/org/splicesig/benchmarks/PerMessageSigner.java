package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.WrongResultException.require;

import com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.Signature;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A baseline: a library that makes one public-key signature on each body and its context. Not
 * thread-safe.
 */
record PerMessageSigner(Sign sign, Verify verify) {
  private static final int PASS = 16;

  interface Sign {
    byte[] apply(byte[] body) throws GeneralSecurityException;
  }

  interface Verify {
    boolean test(byte[] body, byte[] signature) throws GeneralSecurityException;
  }

  static PerMessageSigner accpEd25519() throws GeneralSecurityException {
    return accp(KeyPairGenerator.getInstance("Ed25519", accp()), "Ed25519", null);
  }

  /** Uses the same PSS padding as splicesig's RSA seals. */
  static PerMessageSigner accpRsa2048() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA", accp());
    generator.initialize(2048);
    return accp(
        generator,
        "RSASSA-PSS",
        new PSSParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, 32, 1));
  }

  /** Uses keys that ACCP generated, and initialises each {@code Signature} only once. */
  private static PerMessageSigner accp(
      KeyPairGenerator generator, String algorithm, @Nullable PSSParameterSpec padding)
      throws GeneralSecurityException {
    KeyPair keys = generator.generateKeyPair();
    Signature signer = Signature.getInstance(algorithm, accp());
    Signature verifier = Signature.getInstance(algorithm, accp());
    if (padding != null) {
      signer.setParameter(padding);
      verifier.setParameter(padding);
    }
    signer.initSign(keys.getPrivate());
    verifier.initVerify(keys.getPublic());
    return new PerMessageSigner(
        body -> {
          signer.update(body);
          return signer.sign();
        },
        (body, signature) -> {
          verifier.update(body);
          return verifier.verify(signature);
        });
  }

  private static AmazonCorrettoCryptoProvider accp() {
    AmazonCorrettoCryptoProvider accp = AmazonCorrettoCryptoProvider.INSTANCE;
    if (accp.getLoadingError() != null) {
      throw new IllegalStateException(
          "ACCP does not load here, so there is no baseline", accp.getLoadingError());
    }
    return accp;
  }

  /** Returns a signer of each body's SHA-256, which can be quicker for a long body. */
  PerMessageSigner hashingFirst() throws GeneralSecurityException {
    MessageDigest sha256 = MessageDigest.getInstance("SHA-256", "SUN");
    return new PerMessageSigner(
        body -> sign.apply(sha256.digest(body)),
        (body, signature) -> verify.test(sha256.digest(body), signature));
  }

  /** Returns a signing load, which checks every signature's length and verifies a sample. */
  MeasuredLoad signing(TrafficShape traffic) throws GeneralSecurityException {
    NumberedBodies bodies = NumberedBodies.endingInContext(traffic);
    int length = sign.apply(bodies.body(-1)).length;
    RetainedSignatures kept = new RetainedSignatures(traffic);
    return new MeasuredLoad() {
      private long next;

      @Override
      public long run(long nanos) throws Exception {
        return MeasuredLoad.repeat(nanos, this::pass);
      }

      private long pass() throws GeneralSecurityException {
        for (int i = 0; i < PASS; i++, next++) {
          byte[] signature = sign.apply(bodies.body(next));
          require(signature.length == length, "a plain signature has the wrong length");
          if (kept.isDue()) {
            kept.add(next, signature);
          }
        }
        return PASS;
      }

      @Override
      public void check() throws GeneralSecurityException {
        confirm(kept);
      }
    };
  }

  /** Verifies the kept signatures, then empties the sample. */
  void confirm(RetainedSignatures kept) throws GeneralSecurityException {
    NumberedBodies bodies = NumberedBodies.endingInContext(kept.traffic);
    for (RetainedSignatures.Signed signed : kept.all) {
      confirm(bodies.body(signed.number()), signed.signature());
    }
    kept.all.clear();
  }

  private void confirm(byte[] body, byte[] signature) throws GeneralSecurityException {
    require(verify.test(body, signature), "a plain signature does not verify");
  }

  /** Returns a load that verifies the same signatures repeatedly. These verifiers cache nothing. */
  MeasuredLoad verifying(Effort effort, TrafficShape traffic) throws GeneralSecurityException {
    NumberedBodies bodies = NumberedBodies.endingInContext(traffic);
    byte[][] signatures = new byte[effort.size(4096)][];
    for (int i = 0; i < signatures.length; i++) {
      signatures[i] = sign.apply(bodies.body(i));
    }
    AtomicInteger next = new AtomicInteger();
    MeasuredLoad.Pass pass =
        () -> {
          for (int i = next.getAndAdd(PASS), end = i + PASS; i < end; i++) {
            confirm(bodies.body(i % signatures.length), signatures[i % signatures.length]);
          }
          return PASS;
        };
    return nanos -> MeasuredLoad.repeat(nanos, pass);
  }
}
