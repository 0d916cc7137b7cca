package org.splicesig;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.IntFunction;
import org.splicesig.internal.Format;
import org.splicesig.internal.Splice;
import org.splicesig.internal.bundle.BundlePacker;
import org.splicesig.internal.bundle.BundlePart;
import org.splicesig.internal.bundle.BundleReader;
import org.splicesig.internal.bundle.BundleWriter;
import org.splicesig.internal.bundle.CheckedPart;
import org.splicesig.tree.TreeHasher;

/**
 * The proof of a whole list of messages. It says once what their ordinary signatures would repeat,
 * and can be expanded into those. It has one or more parts, each for messages of one batch.
 *
 * <p>Nothing here checks a seal, so until a verifier accepts the bundle every field is only a
 * claim. Immutable and thread-safe.
 */
public final class Bundle {
  /** The most messages that one bundle covers. */
  public static final int MAX_MESSAGES = 1 << 20;

  /** The most bytes in a bundle. */
  public static final int MAX_BYTES = 64 << 20;

  private final List<BundlePart> parts;

  private Bundle(List<BundlePart> parts) {
    this.parts = parts;
  }

  /** Returns whether these bytes begin as a bundle of any version does. No signature does. */
  public static boolean isBundle(byte[] bytes) {
    return Format.isBundle(bytes);
  }

  /**
   * Reads a bundle, and checks its lengths and bounds.
   *
   * @throws RejectedException as malformed or unsupported
   */
  public static Bundle parse(byte[] bundle) throws RejectedException {
    return new Bundle(BundleReader.read(bundle.length > MAX_BYTES ? bundle : bundle.clone()));
  }

  /**
   * Makes a bundle from the ordinary signatures of these messages, in the same order. It is
   * smallest if messages of one batch are together, in the order in which they were signed.
   *
   * @throws RejectedException if a signature is malformed or is not for its message, which the
   *     exception's range names
   * @throws IllegalArgumentException if the lists are empty or differ in size, or if the bundle
   *     would pass a limit
   */
  public static byte[] pack(MessageList messages, List<byte[]> signatures)
      throws RejectedException {
    return BundlePacker.pack(messages, signatures);
  }

  /**
   * Returns one bundle for the lists of these bundles, put end to end.
   *
   * @throws RejectedException if one of them is malformed or unsupported
   * @throws IllegalArgumentException if there are none, or if the result would pass a limit
   */
  public static byte[] join(List<byte[]> bundles) throws RejectedException {
    BundleWriter joined = new BundleWriter();
    for (byte[] bundle : bundles) {
      joined.add(bundle, new Bundle(BundleReader.read(bundle)).size());
    }
    return joined.finish();
  }

  /** Returns the number of messages that it claims to cover. */
  public int size() {
    return parts.get(parts.size() - 1).range().to();
  }

  /** Returns the parts, in the order of their messages. */
  public List<Part> parts() {
    return parts.stream().map(Part::new).toList();
  }

  /**
   * Returns each message's ordinary signature. The hashes are all checked now. The list is a
   * thread-safe view that makes a signature only when it is asked for one. It holds the parts'
   * trees, which take about 100 bytes a message.
   *
   * @throws RejectedException as a mismatch, if these are not the bundle's messages
   */
  public List<byte[]> signatures(MessageList messages) throws RejectedException {
    BundleReader.requireSize(size(), messages);
    List<IntFunction<byte[]>> checked = new ArrayList<>();
    for (BundlePart part : parts) {
      checked.add(CheckedPart.of(part, messages).signatures());
    }
    return new LazyList(
        size(), i -> checked.get(MessageRange.find(parts, BundlePart::range, i)).apply(i));
  }

  /**
   * Returns a bundle for only the messages at these indexes, in this order. It lists their salts
   * and has no seed, so it gives no way to guess the messages left out. Ascending indexes give the
   * smallest bundle, since each step back begins a new part.
   *
   * @param messages all of this bundle's messages
   * @throws RejectedException as a mismatch, if they are not
   * @throws IndexOutOfBoundsException if an index is outside the list
   * @throws IllegalArgumentException if there is no index, or if the result would pass a limit
   */
  public byte[] cut(MessageList messages, int... indexes) throws RejectedException {
    List<byte[]> all = signatures(messages);
    List<Message> kept = Arrays.stream(indexes).mapToObj(messages::get).toList();
    return pack(
        MessageList.ofMessages(kept), new LazyList(indexes.length, i -> all.get(indexes[i])));
  }

  /**
   * Returns the bundle without its splices, which is smaller to store. It is still valid, but a
   * verifier of many such bundles may need more public-key checks.
   */
  public byte[] withoutSplices() {
    return BundleWriter.withoutSplices(parts);
  }

  private static final class LazyList extends AbstractList<byte[]> implements RandomAccess {
    private final int size;
    private final IntFunction<byte[]> element;

    LazyList(int size, IntFunction<byte[]> element) {
      this.size = size;
      this.element = element;
    }

    @Override
    public byte[] get(int index) {
      return element.apply(Objects.checkIndex(index, size));
    }

    @Override
    public int size() {
      return size;
    }
  }

  /** What one part holds. Immutable. */
  public static final class Part {
    private final BundlePart part;

    private Part(BundlePart part) {
      this.part = part;
    }

    /** Returns the places of its messages in the list. */
    public MessageRange range() {
      return part.range();
    }

    /** Returns the head of their batch. */
    public Head head() {
      return part.head();
    }

    /** Returns the public-key signature on the head. */
    public byte[] seal() {
      return part.seal();
    }

    /** Returns the id by which later signatures vouch for this head and seal. */
    public byte[] entryId() {
      return Format.entryId(head().bytes(), seal(), new TreeHasher());
    }

    /** Returns the runs of adjacent leaves that it covers, in ascending order. */
    public List<Span> spans() {
      return part.spans().stream()
          .map(span -> new Span(span.first(), span.count(), span.seeded()))
          .toList();
    }

    /** Returns the history indexes of the earlier entries that it splices to, ascending. */
    public List<Integer> splicedIndexes() {
      return part.splices().stream().map(Splice::index).toList();
    }
  }

  /**
   * Adjacent leaves of a batch.
   *
   * @param firstLeaf the first one's place in the batch, from 0
   * @param leaves how many there are
   * @param seeded whether one seed gives all their salts, which are otherwise listed
   */
  public record Span(int firstLeaf, int leaves, boolean seeded) {}
}
