package org.splicesig.internal.bundle;

import static org.splicesig.internal.Format.SALT_BYTES;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.splicesig.Head;
import org.splicesig.MessageList;
import org.splicesig.RejectedException;
import org.splicesig.internal.Format;
import org.splicesig.internal.LeafHasher;
import org.splicesig.internal.Salts;
import org.splicesig.internal.SignatureWriter;
import org.splicesig.internal.Splice;
import org.splicesig.internal.ThreadHasher;
import org.splicesig.internal.bundle.BundlePart.LeafSpan;
import org.splicesig.tree.InclusionVerifier;
import org.splicesig.tree.TreeHasher;

/** A part whose messages and splices lead to its head. Only its seal is in doubt. Immutable. */
public final class CheckedPart {
  private final BundlePart part;
  private final byte[] salts;
  private final PartialTree tree;

  private CheckedPart(BundlePart part, MessageList messages, TreeHasher hasher) {
    this.part = part;
    salts = salts(part);
    int first = part.range().from();
    tree =
        new PartialTree(
            part, out -> LeafHasher.hashAll(salts, messages, first, hasher, out, 0), hasher);
  }

  /** Checks a part's hashes. The list must be as long as the part's whole bundle says. */
  public static CheckedPart of(BundlePart part, MessageList messages) throws RejectedException {
    TreeHasher hasher = ThreadHasher.get();
    CheckedPart checked = new CheckedPart(part, messages, hasher);
    int sampled = hasher.leafToCheck(part.range().size());
    boolean reached = checked.reachesRoot();
    if (!reached || (sampled >= 0 && !checked.verifiesAlone(sampled, messages, hasher))) {
      // Only the JDK's digest may reject, so that a fault in vector hashing loses no message.
      checked = new CheckedPart(part, messages, TreeHasher.withoutVectors());
      if (reached || checked.reachesRoot()) {
        TreeHasher.distrustVectors();
      }
      if (!checked.reachesRoot()) {
        throw mismatch(part, "the bundle is not for these messages and their context");
      }
    }
    if (!part.splices().isEmpty() && !inHistory(part.splices(), part.head(), hasher)) {
      throw mismatch(part, "a splice is not in the head's history");
    }
    return checked;
  }

  private static byte[] salts(BundlePart part) {
    byte[] salts = new byte[part.range().size() * SALT_BYTES];
    int at = 0;
    for (LeafSpan span : part.spans()) {
      if (span.seeded()) {
        Salts.ofThread().expand(part.bundle(), span.saltsAt(), span.count(), salts, at);
      } else {
        System.arraycopy(part.bundle(), span.saltsAt(), salts, at, span.count() * SALT_BYTES);
      }
      at += span.count() * SALT_BYTES;
    }
    return salts;
  }

  private boolean reachesRoot() {
    return Arrays.equals(tree.root(), part.head().batchRoot());
  }

  /** Hashes one message's leaf and path again, a hash at a time and so never with vectors. */
  private boolean verifiesAlone(int place, MessageList messages, TreeHasher hasher) {
    byte[] hash = new byte[TreeHasher.HASH_BYTES];
    new LeafHasher(hasher)
        .hash(salts, place * SALT_BYTES, messages.get(part.range().from() + place), hash, 0);
    int leaf = tree.coveredLeaf(place);
    byte[] path = new byte[tree.pathBytes(leaf)];
    tree.copyPath(leaf, path, 0);
    return new InclusionVerifier(hasher)
        .verify(hash, leaf, part.head().batchSize(), path, 0, path.length, tree.root());
  }

  private static boolean inHistory(List<Splice> splices, Head head, TreeHasher hasher) {
    Head.History history = head.history().orElseThrow();
    byte[] root = history.root();
    InclusionVerifier paths = new InclusionVerifier(hasher);
    for (Splice splice : splices) {
      byte[] path = splice.path();
      if (!paths.verify(
          splice.entryId(), splice.index(), history.size(), path, 0, path.length, root)) {
        return false;
      }
    }
    return true;
  }

  private static RejectedException mismatch(BundlePart part, String detail) {
    return new RejectedException(Format.mismatch(detail), part.range());
  }

  /** Returns a thread-safe function from an index of the whole list to that message's signature. */
  public IntFunction<byte[]> signatures() {
    byte[] start = SignatureWriter.join(part.head().bytes(), part.seal(), new byte[0]);
    ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    for (Splice splice : part.splices()) {
      encoded.writeBytes(SignatureWriter.splice(splice.index(), splice.entryId(), splice.path()));
    }
    byte[] splices = encoded.toByteArray();
    return index -> {
      int place = index - part.range().from();
      int leaf = tree.coveredLeaf(place);
      int pathBytes = tree.pathBytes(leaf);
      byte[] out =
          Arrays.copyOf(
              start, start.length + SignatureWriter.endingSize(leaf, pathBytes) + splices.length);
      int at =
          SignatureWriter.startEnding(
              out, start.length, leaf, salts, place * SALT_BYTES, pathBytes);
      System.arraycopy(splices, 0, out, tree.copyPath(leaf, out, at), splices.length);
      return out;
    };
  }
}
