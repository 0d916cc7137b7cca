package org.splicesig.benchmarks.witness;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.splicesig.benchmarks.Quantiles.median;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.splicesig.benchmarks.ResultTable;
import org.splicesig.cosign.Roster;
import org.splicesig.cosign.bls.BlsPublicKey;
import org.splicesig.cosign.bls.BlsSecretKey;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.KeyFormatException;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.VerifyingKey;

/**
 * Compares checking a roster's seal with checking one Ed25519 signature per signer, and one plain
 * BLS signature. Each check starts from the signature's bytes, with the keys already loaded.
 */
public final class SealCosts {
  private static final int[] SIZES = {30, 300, 4000};
  private static final int PAIRS = 201;
  private static final int ED25519_RUNS = 5;

  /** As long as the data that is sealed in spliced mode. */
  private static final byte[] DATA = new byte[162];

  private SealCosts() {}

  /** One member's keys of both kinds, with its signature under each. */
  private static final class Signer {
    final BlsSecretKey secret = BlsSecretKey.generate();
    final BlsSignature proof = secret.provePossession();
    final BlsSignature signature = secret.sign(DATA);
    final VerifyingKey ed25519;
    final byte[] separate;

    Signer() {
      SigningKey key = SigningKey.generate();
      ed25519 = key.publicKey();
      separate = key.seal(DATA).toCompletableFuture().join();
    }
  }

  public static void main(String[] args) throws KeyFormatException {
    List<Signer> all =
        IntStream.range(0, SIZES[SIZES.length - 1]).parallel().mapToObj(i -> new Signer()).toList();
    List<String> loads = new ArrayList<>();
    System.out.printf(
        "BLS on %s, Ed25519 on %s%n%n", Roster.provider(), Algorithm.ED25519.provider());
    ResultTable table = new ResultTable("Times are medians.");
    for (int size : SIZES) {
      List<Signer> members = all.subList(0, size);
      byte[] file = rosterFile(members);
      long start = System.nanoTime();
      Roster roster = Roster.parse(file);
      loads.add(
          String.format(Locale.ROOT, "%,d in %.2f s", size, (System.nanoTime() - start) / 1e9));
      row(table, roster, members, IntStream.range(0, size).toArray());
      row(table, roster, members, IntStream.range(0, size).filter(i -> i % 3 != 2).toArray());
    }
    System.out.println(table.markdown());
    System.out.println("Loading a roster, on all cores: " + String.join(", ", loads));
  }

  private static void row(ResultTable table, Roster roster, List<Signer> members, int[] present) {
    List<Signer> signers = Arrays.stream(present).mapToObj(members::get).toList();
    byte[] seal = seal(roster, present, signers);
    BlsPublicKey oneKey = members.get(0).secret.publicKey();
    byte[] oneSignature = members.get(0).signature.bytes();
    double[] group = new double[PAIRS];
    double[] single = new double[PAIRS];
    double[] ratios = new double[PAIRS];
    double[] separate = new double[ED25519_RUNS];
    for (int i = 0; i < PAIRS; i++) {
      group[i] = millis(() -> roster.verifySeal(DATA, seal));
      single[i] = millis(() -> verifyOne(oneKey, oneSignature));
      ratios[i] = group[i] / single[i];
      if (i % (PAIRS / ED25519_RUNS + 1) == 0) {
        separate[i / (PAIRS / ED25519_RUNS + 1)] =
            millis(() -> signers.stream().allMatch(s -> s.ed25519.verifySeal(DATA, s.separate)));
      }
    }
    table
        .row("Members", members.size())
        .and("Signers", signers.size())
        .and("Seal, bytes", seal.length)
        .and("Ed25519, bytes", signers.stream().mapToInt(s -> s.separate.length).sum())
        .and("Seal, ms", median(group))
        .and("Ed25519, ms", median(separate))
        .and("One BLS, ms", median(single))
        .and("Seal ÷ one BLS", median(ratios));
  }

  private static boolean verifyOne(BlsPublicKey key, byte[] bytes) {
    BlsSignature signature = BlsSignature.parse(bytes);
    return signature != null && key.verify(DATA, signature);
  }

  private static byte[] rosterFile(List<Signer> members) {
    Base64.Encoder base64 = Base64.getEncoder();
    StringBuilder text = new StringBuilder("splicesig roster v1\nthreshold 2\n");
    for (int i = 0; i < members.size(); i++) {
      Signer member = members.get(i);
      String key = base64.encodeToString(member.secret.publicKey().bytes());
      String proof = base64.encodeToString(member.proof.bytes());
      text.append("member w%s %s %s\n".formatted(i, key, proof));
    }
    return text.append("end\n").toString().getBytes(US_ASCII);
  }

  private static byte[] seal(Roster roster, int[] present, List<Signer> signers) {
    BitSet bitmap = new BitSet();
    Arrays.stream(present).forEach(bitmap::set);
    BlsSignature sum =
        signers.stream().map(s -> s.signature).reduce(BlsSignature::add).orElseThrow();
    return ByteBuffer.allocate(roster.maxSealBytes())
        .put(bitmap.toByteArray())
        .put(roster.maxSealBytes() - BlsSignature.BYTES, sum.bytes())
        .array();
  }

  private static double millis(BooleanSupplier check) {
    long start = System.nanoTime();
    if (!check.getAsBoolean()) {
      throw new AssertionError("a good signature was rejected");
    }
    return (System.nanoTime() - start) / 1e6;
  }
}
