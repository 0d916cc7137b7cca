package org.splicesig.internal.bundle;

import java.util.Arrays;
import java.util.List;
import org.splicesig.Head;
import org.splicesig.MessageRange;
import org.splicesig.internal.Splice;

/**
 * A well-formed part. Its seal, salts and nodes stay in the bundle's array, at these offsets.
 *
 * @param range the places of its messages in the list
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record BundlePart(
    byte[] bundle,
    MessageRange range,
    Head head,
    int sealAt,
    int sealBytes,
    List<LeafSpan> spans,
    int nodesAt,
    int splicesAt,
    List<Splice> splices) {

  /** Adjacent leaves, whose seed or salts are at {@code saltsAt}. */
  public record LeafSpan(int first, int count, boolean seeded, int saltsAt) {
    int end() {
      return first + count;
    }
  }

  public byte[] seal() {
    return Arrays.copyOfRange(bundle, sealAt, sealAt + sealBytes);
  }
}
