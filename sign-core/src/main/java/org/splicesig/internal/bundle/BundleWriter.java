package org.splicesig.internal.bundle;

import static org.splicesig.internal.Format.SALT_BYTES;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import org.splicesig.Bundle;
import org.splicesig.internal.Format;
import org.splicesig.internal.Require;
import org.splicesig.internal.Splice;
import org.splicesig.tree.MerkleTree;

/**
 * Encodes bundles. The static methods make one of a single part, and an instance joins several.
 * Passing a limit throws {@link IllegalArgumentException}. Not thread-safe.
 */
public final class BundleWriter {
  private static final int PART_COUNT_AT = Integer.BYTES + 1;
  private static final int HEADER_BYTES = PART_COUNT_AT + Integer.BYTES;

  /** A span's first leaf, count and form. */
  static final int SPAN_BYTES = 2 * Integer.BYTES + 1;

  /** A part with one seeded span, apart from its head, seal, nodes and splices. */
  private static final int PART_BYTES = Short.BYTES + Integer.BYTES + SPAN_BYTES + SALT_BYTES + 1;

  private final ByteArrayOutputStream joined = new ByteArrayOutputStream();
  private int parts;
  private int messages;

  /** Appends the parts of a well-formed bundle that covers this many messages. */
  public void add(byte[] bundle, int count) {
    messages = checkSize(messages + count);
    int from = parts == 0 ? 0 : HEADER_BYTES;
    checkBytes((long) joined.size() + bundle.length - from);
    joined.write(bundle, from, bundle.length - from);
    parts += ByteBuffer.wrap(bundle).getInt(PART_COUNT_AT);
  }

  public byte[] finish() {
    checkSize(messages);
    return ByteBuffer.wrap(joined.toByteArray()).putInt(PART_COUNT_AT, parts).array();
  }

  public static int checkSize(int messages) {
    return Require.inRange("the number of a bundle's messages", messages, 1, Bundle.MAX_MESSAGES);
  }

  /** Refuses a list, before it is signed, if its parts' heads and seals could fill a bundle. */
  public static void checkParts(int parts, long headAndSealBytes) {
    checkBytes(HEADER_BYTES + parts * (PART_BYTES + headAndSealBytes));
  }

  private static void checkBytes(long bytes) {
    if (bytes > Bundle.MAX_BYTES) {
      throw new IllegalArgumentException(
          "the list has too many batches for a bundle of 64 MiB; use shorter lists");
    }
  }

  /** Returns the bundle that has exactly these parts, with no splice in any. */
  public static byte[] withoutSplices(List<BundlePart> parts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(parts.get(0).bundle(), 0, HEADER_BYTES);
    for (BundlePart part : parts) {
      int headAt = part.sealAt() - Short.BYTES - part.head().bytes().length;
      out.write(part.bundle(), headAt, part.splicesAt() - headAt);
      out.write(0);
    }
    return out.toByteArray();
  }

  /** Returns a bundle of one part. {@code ending} is all that follows the seal. */
  public static byte[] ofOnePart(byte[] head, byte[] seal, byte[] ending) {
    Require.inRange("the length of a seal in a bundle", seal.length, 1, Format.MAX_SEAL_BYTES);
    return ByteBuffer.allocate(
            HEADER_BYTES + head.length + Short.BYTES + seal.length + ending.length)
        .putInt(Format.BUNDLE_MAGIC)
        .put((byte) BundleReader.VERSION)
        .putInt(1)
        .put(head)
        .putShort((short) seal.length)
        .put(seal)
        .put(ending)
        .array();
  }

  /** Returns the ending of a part that has one seeded span. */
  public static byte[] seededEnding(
      MerkleTree tree, int first, int count, byte[] seed, List<Splice> splices) {
    int size = tree.size();
    ByteBuffer nodes =
        ByteBuffer.allocate(
            (Gap.nodes(0, first, size) + Gap.nodes(first + count, size, size)) * HASH_BYTES);
    Gap.NodeVisitor copy =
        (level, index) -> {
          tree.copyNode(level, index, nodes.array(), nodes.position());
          nodes.position(nodes.position() + HASH_BYTES);
        };
    Gap.forEachNode(0, first, size, copy);
    Gap.forEachNode(first + count, size, size, copy);
    return ending(1, span(first, count, BundleReader.SEEDED, seed), nodes.array(), splices);
  }

  static byte[] span(int first, int count, int form, byte[] salts) {
    return ByteBuffer.allocate(SPAN_BYTES + salts.length)
        .putInt(first)
        .putInt(count)
        .put((byte) form)
        .put(salts)
        .array();
  }

  static byte[] ending(int spanCount, byte[] spans, byte[] nodes, Collection<Splice> splices) {
    int bytes = Integer.BYTES + spans.length + nodes.length + 1;
    for (Splice splice : splices) {
      bytes += Integer.BYTES + HASH_BYTES + splice.path().length;
    }
    ByteBuffer out = ByteBuffer.allocate(bytes).putInt(spanCount).put(spans).put(nodes);
    out.put((byte) splices.size());
    for (Splice splice : splices) {
      out.putInt(splice.index()).put(splice.entryId()).put(splice.path());
    }
    return out.array();
  }
}
