package org.splicesig.internal.bundle;

import static org.splicesig.internal.Format.SALT_BYTES;
import static org.splicesig.internal.Format.malformed;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.splicesig.Bundle;
import org.splicesig.Head;
import org.splicesig.MessageList;
import org.splicesig.MessageRange;
import org.splicesig.RejectedException;
import org.splicesig.internal.Format;
import org.splicesig.internal.Splice;
import org.splicesig.internal.bundle.BundlePart.LeafSpan;
import org.splicesig.tree.Proofs;

/**
 * Parses a bundle from the left, and stops at the first broken rule. Its time and memory depend on
 * the bytes that are really there, and never on a count that they claim.
 */
public final class BundleReader {
  static final int VERSION = 1;
  static final int SEEDED = 1;
  static final int LISTED = 2;

  private final byte[] bytes;
  private int position;

  /** The leaves of all the spans so far. */
  private int leaves;

  private BundleReader(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Returns the parts, which keep the array. */
  public static List<BundlePart> read(byte[] bundle) throws RejectedException {
    return new BundleReader(bundle).parts(Bundle.MAX_MESSAGES);
  }

  /** Returns the parts of a bundle that covers exactly as many messages as these. */
  static List<BundlePart> read(byte[] bundle, MessageList messages) throws RejectedException {
    BundleReader reader = new BundleReader(bundle);
    List<BundlePart> parts;
    try {
      parts = reader.parts(messages.size());
    } catch (RejectedException e) {
      throw new RejectedException(e, new MessageRange(0, messages.size()));
    }
    requireSize(reader.leaves, messages);
    return parts;
  }

  public static void requireSize(int leaves, MessageList messages) throws RejectedException {
    if (leaves != messages.size()) {
      throw new RejectedException(
          Format.mismatch(
              "the bundle is for a list of " + leaves + ", and this one has " + messages.size()),
          new MessageRange(0, messages.size()));
    }
  }

  /** Reads every part, but keeps only those within the first {@code wanted} leaves. */
  private List<BundlePart> parts(int wanted) throws RejectedException {
    if (bytes.length > Bundle.MAX_BYTES) {
      throw malformed("a bundle has at most 64 MiB, not " + bytes.length + " bytes");
    }
    if (number(Integer.BYTES) != Format.BUNDLE_MAGIC) {
      throw malformed("the bytes do not begin as a bundle does");
    }
    long version = number(1);
    if (version != VERSION) {
      throw new RejectedException(
          RejectedException.Reason.UNSUPPORTED,
          "this release knows bundles of version 1, not " + version);
    }
    List<BundlePart> parts = new ArrayList<>(1);
    for (long left = positive("a bundle has no parts"); left > 0; left--) {
      BundlePart part = part();
      if (leaves <= wanted) {
        parts.add(part);
      }
    }
    if (position != bytes.length) {
      throw malformed("bytes follow the bundle's last part");
    }
    return parts;
  }

  private BundlePart part() throws RejectedException {
    Head head = head();
    int sealBytes = (int) number(Short.BYTES);
    if (sealBytes == 0 || sealBytes > Format.MAX_SEAL_BYTES) {
      throw malformed("a seal has 1 to " + Format.MAX_SEAL_BYTES + " bytes, not " + sealBytes);
    }
    int sealAt = skip(sealBytes);
    int from = leaves;
    int size = head.batchSize();
    List<LeafSpan> spans = new ArrayList<>(1);
    int end = 0;
    int nodes = 0;
    for (long left = positive("a part has no spans"); left > 0; left--) {
      LeafSpan span = span(end, size);
      spans.add(span);
      nodes += Gap.nodes(end, span.first(), size);
      end = span.end();
    }
    int nodesAt = skip((nodes + Gap.nodes(end, size, size)) * HASH_BYTES);
    int splicesAt = position;
    List<Splice> splices = splices(head.history().map(Head.History::size).orElse(0));
    return new BundlePart(
        bytes,
        new MessageRange(from, leaves),
        head,
        sealAt,
        sealBytes,
        spans,
        nodesAt,
        splicesAt,
        splices);
  }

  private Head head() throws RejectedException {
    int kind = (int) number(1);
    position--;
    // For a kind that it does not know, Head.parse needs only that byte to say so.
    return Head.parse(
        copy(
            switch (kind) {
              case Format.PLAIN_KIND -> Format.PLAIN_HEAD_BYTES;
              case Format.SPLICED_KIND -> Format.SPLICED_HEAD_BYTES;
              default -> 1;
            }));
  }

  private LeafSpan span(int lowest, int batchSize) throws RejectedException {
    long first = number(Integer.BYTES);
    long count = positive("a span has no leaves");
    if (first < lowest || first + count > batchSize) {
      throw malformed("the spans overlap, descend or leave their batch");
    }
    leaves += (int) count;
    if (leaves > Bundle.MAX_MESSAGES) {
      throw malformed("a bundle covers at most " + Bundle.MAX_MESSAGES + " messages");
    }
    long form = number(1);
    if (form != SEEDED && form != LISTED) {
      throw malformed("a span's salts have form 1 or 2, not " + form);
    }
    int saltsAt = skip(form == SEEDED ? SALT_BYTES : (int) count * SALT_BYTES);
    return new LeafSpan((int) first, (int) count, form == SEEDED, saltsAt);
  }

  private List<Splice> splices(int historySize) throws RejectedException {
    long count = number(1);
    if (count > Format.MAX_SPLICES) {
      throw malformed("there are more than 16 splices");
    }
    List<Splice> splices = new ArrayList<>();
    for (long lowest = 0; count > 0; count--) {
      long index = number(Integer.BYTES);
      if (index < lowest || index >= historySize) {
        throw malformed("the splices repeat, descend or leave the history");
      }
      int pathBytes = Proofs.inclusionLength(index, historySize) * HASH_BYTES;
      splices.add(new Splice((int) index, copy(HASH_BYTES), copy(pathBytes)));
      lowest = index + 1;
    }
    return splices;
  }

  private long positive(String ifZero) throws RejectedException {
    long count = number(Integer.BYTES);
    if (count == 0) {
      throw malformed(ifZero);
    }
    return count;
  }

  private long number(int length) throws RejectedException {
    int at = skip(length);
    long value = 0;
    for (int i = 0; i < length; i++) {
      value = value << Byte.SIZE | Byte.toUnsignedLong(bytes[at + i]);
    }
    return value;
  }

  private byte[] copy(int length) throws RejectedException {
    int at = skip(length);
    return Arrays.copyOfRange(bytes, at, position);
  }

  /** Passes over some bytes, and returns where they begin. */
  private int skip(int length) throws RejectedException {
    if (length > bytes.length - position) {
      throw malformed("the bundle is cut short");
    }
    position += length;
    return position - length;
  }
}
