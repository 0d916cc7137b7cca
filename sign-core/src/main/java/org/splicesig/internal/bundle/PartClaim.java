package org.splicesig.internal.bundle;

import java.util.ArrayList;
import java.util.List;
import org.splicesig.MessageList;
import org.splicesig.MessageRange;
import org.splicesig.RejectedException;
import org.splicesig.internal.Entry;
import org.splicesig.internal.EntryId;
import org.splicesig.internal.HashChecker.Claim;
import org.splicesig.internal.Splice;
import org.splicesig.internal.ThreadHasher;

/** What a part proves of a range of messages if its seal is good. */
public record PartClaim(MessageRange range, Claim claim) {
  /** Makes every check of a bundle that needs no key. The result does not keep the array. */
  public static List<PartClaim> check(MessageList messages, byte[] bundle)
      throws RejectedException {
    List<PartClaim> claims = new ArrayList<>(1);
    for (BundlePart part : BundleReader.read(bundle, messages)) {
      CheckedPart unused = CheckedPart.of(part, messages);
      Entry entry = new Entry(part.head(), part.head().bytes(), part.seal(), ThreadHasher.get());
      List<EntryId> spliced = new ArrayList<>(part.splices().size());
      for (Splice splice : part.splices()) {
        spliced.add(EntryId.of(splice.entryId()));
      }
      claims.add(new PartClaim(part.range(), new Claim(entry, spliced)));
    }
    return claims;
  }
}
