package org.splicesig;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.Bundle.MAX_BYTES;
import static org.splicesig.Bundle.MAX_MESSAGES;
import static org.splicesig.Bundles.verdict;
import static org.splicesig.ModelBatch.bundle;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Both sides of a bundle's bounds, and the memory that it takes. */
class BundleLimitsTest {
  private static final int LONGEST_SEAL = 53_248;

  /** Returns a part that claims a whole batch, with a false root and seal. */
  private static byte[] claim(int leaves, int sealBytes) {
    return ModelBatch.part(
        ModelBatch.head(leaves, new byte[32]),
        new byte[sealBytes],
        new byte[0],
        ModelBatch.span(0, leaves, 1, new byte[16]));
  }

  private static void assertMalformed(byte[] bundle) {
    RejectedException e = assertThrows(RejectedException.class, () -> Bundle.parse(bundle));
    assertEquals(RejectedException.Reason.MALFORMED, e.reason());
  }

  private static void assertRefused(String limit, Executable call) {
    String why = assertThrows(IllegalArgumentException.class, call).getMessage();
    assertTrue(why.contains(limit), why);
  }

  @Test
  void theMessages() throws Exception {
    byte[] one = bundle(claim(1, 1));
    byte[] full = Bundle.join(List.of(bundle(claim(MAX_MESSAGES - 1, 1)), one));
    assertEquals(1 << 20, Bundle.parse(full).size());
    assertMalformed(bundle(claim(MAX_MESSAGES, 1), claim(1, 1)));
    assertRefused("1048576", () -> Bundle.join(List.of(full, one)));
    MessageList tooMany = MessageList.ofDigests(new byte[32 * (MAX_MESSAGES + 1)]);
    assertRefused(
        "1048576", () -> Bundle.pack(tooMany, Collections.nCopies(tooMany.size(), new byte[0])));
  }

  @Test
  void theBytes() throws Exception {
    byte[] longest = claim(1, LONGEST_SEAL);
    byte[][] parts = new byte[MAX_BYTES / longest.length + 1][];
    Arrays.fill(parts, longest);
    int spare = MAX_BYTES - bundle(claim(1, 0)).length - (parts.length - 1) * longest.length;
    byte[] most = bundle(Arrays.copyOf(parts, parts.length - 1));

    byte[] full = Bundle.join(List.of(most, bundle(claim(1, spare))));
    assertEquals(64 << 20, full.length);
    assertEquals(parts.length, Bundle.parse(full).size());
    assertRefused("64 MiB", () -> Bundle.join(List.of(most, bundle(claim(1, spare + 1)))));

    parts[parts.length - 1] = claim(1, spare + 1);
    byte[] over = bundle(parts);
    assertMalformed(over);
    over[4] = 2; // The length is judged before the version.
    assertMalformed(over);
  }

  @Test
  void packingPastALimit() throws Exception {
    ModelBatch batch = new ModelBatch(1);
    batch.seal = new byte[LONGEST_SEAL];
    Bundle one = Bundle.parse(Bundle.pack(batch.messages, List.of(batch.signature(0))));
    assertRefused("64 MiB", () -> one.cut(batch.messages, new int[MAX_BYTES / LONGEST_SEAL]));
    batch.seal = new byte[LONGEST_SEAL + 1];
    assertRefused("seal", () -> Bundle.pack(batch.messages, List.of(batch.signature(0))));
  }

  @Test
  void aSmallHeapHoldsHalfAGigabyteOfSignaturesAndAnyClaim(@TempDir Path folder) throws Exception {
    Path log = folder.resolve("log");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Xmx20m",
                "-cp",
                System.getProperty("java.class.path"),
                BundleLimitsTest.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertTrue(process.waitFor(2, TimeUnit.MINUTES));
      assertEquals(0, process.exitValue(), Files.readString(log));
    } finally {
      process.destroyForcibly();
    }
  }

  public static void main(String[] args) throws Exception {
    ModelBatch batch = new ModelBatch(10_000);
    batch.seal = new byte[LONGEST_SEAL];
    List<byte[]> signatures = Bundle.parse(batch.whole()).signatures(batch.messages);
    assertTrue(signatures.stream().mapToLong(signature -> signature.length).sum() > 500_000_000);
    assertArrayEquals(batch.signature(9_999), signatures.get(9_999));
    byte[] packed = Bundle.pack(batch.messages, signatures);
    assertEquals("bad-seal, messages 0 to 9999", verdict(batch.messages, packed));

    MessageList two = Bundles.list(2);
    byte[] million = bundle(claim(MAX_MESSAGES, 1));
    assertEquals("mismatch, messages 0 to 1", verdict(two, million));
    assertThrows(RejectedException.class, () -> Bundle.parse(million).signatures(two));
    // The counts of parts and of spans, and then that of listed salts.
    for (int at : new int[] {5, 9 + 61 + 2 + 1}) {
      byte[] claimed = million.clone();
      claimed[at] = 0x70;
      assertMalformed(claimed);
    }
    million[million.length - 18] = 2;
    assertMalformed(million);
  }
}
