package org.splicesig.group;

import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.Format;
import org.splicesig.proto.v1.HistoryEntry;
import org.splicesig.proto.v1.Proposal;
import org.splicesig.tree.TreeHasher;

/**
 * An epoch's first entries, with the history root after each. Unlike a {@code HistoryTree} it is
 * immutable, so a proposal's entries can be appended on trial and dropped if it is refused.
 */
final class EpochEntries {
  static final ByteString NO_ENTRY = ByteString.copyFrom(new byte[HASH_BYTES]);
  static final EpochEntries EMPTY = new EpochEntries(List.of(), null, 0);

  private static final ByteString EMPTY_ROOT = ByteString.copyFrom(TreeHasher.emptyRoot());

  /** An estimate of the heap that an entry takes beyond its head and seal. */
  private static final int LINK_BYTES = 320;

  private record Link(HistoryEntry entry, ByteString id, ByteString root) {}

  /** A full subtree on the tree's right edge. There is one for each bit set in the size. */
  @SuppressWarnings("ArrayRecordComponent") // Peaks are never compared.
  private record Peak(byte[] hash, @Nullable Peak left) {}

  private final List<Link> links;
  private final @Nullable Peak edge;
  private final long bytes;

  private EpochEntries(List<Link> links, @Nullable Peak edge, long bytes) {
    this.links = links;
    this.edge = edge;
    this.bytes = bytes;
  }

  static ByteString idOf(HistoryEntry entry) {
    return ByteString.copyFrom(leaf(entry, new TreeHasher()));
  }

  private static byte[] leaf(HistoryEntry entry, TreeHasher hasher) {
    byte[] seal = entry.getSeal().isEmpty() ? null : entry.getSeal().toByteArray();
    return Format.entryId(entry.getHead().toByteArray(), seal, hasher);
  }

  /** Returns this chain with more entries, which it does not check. */
  EpochEntries plus(List<HistoryEntry> entries) {
    if (entries.isEmpty()) {
      return this;
    }
    TreeHasher hasher = new TreeHasher();
    List<Link> longer = new ArrayList<>(size() + entries.size());
    longer.addAll(links);
    Peak left = edge;
    long total = bytes;
    for (HistoryEntry entry : entries) {
      byte[] hash = leaf(entry, hasher);
      ByteString id = ByteString.copyFrom(hash);
      for (int i = longer.size(); left != null && i % 2 == 1; i /= 2, left = left.left) {
        hasher.node(left.hash, 0, hash, 0, hash, 0);
      }
      byte[] root = hash.clone();
      for (Peak peak = left; peak != null; peak = peak.left) {
        hasher.node(peak.hash, 0, root, 0, root, 0);
      }
      left = new Peak(hash, left);
      // Copy the fields: parsed bytes keep the whole request in memory, and a relay could pad it.
      HistoryEntry bare =
          HistoryEntry.newBuilder()
              .setHead(ByteString.copyFrom(entry.getHead().asReadOnlyByteBuffer()))
              .setSeal(ByteString.copyFrom(entry.getSeal().asReadOnlyByteBuffer()))
              .build();
      longer.add(new Link(bare, id, ByteString.copyFrom(root)));
      total += LINK_BYTES + bare.getSerializedSize();
    }
    return new EpochEntries(longer, left, total);
  }

  int size() {
    return links.size();
  }

  /** Returns about how much heap the entries take. */
  long bytes() {
    return bytes;
  }

  HistoryEntry entry(int index) {
    return links.get(index).entry;
  }

  ByteString id(int index) {
    return links.get(index).id;
  }

  /** Returns the root of the first {@code size} entries. */
  ByteString root(int size) {
    return size == 0 ? EMPTY_ROOT : links.get(size - 1).root;
  }

  /** Returns whether this chain starts with the history that a head covers. */
  boolean holds(SplicedHead head) {
    return head.size() <= size() && root(head.size()).equals(head.root());
  }

  /**
   * Returns the proposal with the entries from index {@code from} on, or empty if they are unknown.
   *
   * <p>Known entries are included up to the head's own index, even past its history size. A member
   * that signed a later head and then restarted needs them to rebuild the root that it signed.
   */
  Optional<Proposal> since(Proposal proposal, SplicedHead head, int from) {
    if (from < 0 || from > head.size() || !holds(head)) {
      return Optional.empty();
    }
    return Optional.of(
        proposal.toBuilder()
            .clearEntries()
            .addAllEntries(entries(from, Math.min(head.index(), size())))
            .build());
  }

  List<HistoryEntry> entries(int from, int to) {
    return links.subList(from, to).stream().map(Link::entry).toList();
  }
}
