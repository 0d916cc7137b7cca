package org.splicesig.cosign.net;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.cosign.round.Contribution;
import org.splicesig.proto.v1.Aggregate;
import org.splicesig.proto.v1.MemberSet;
import org.splicesig.proto.v1.WitnessProto;

/** The parts that members' messages share. All that is read here comes from an untrusted peer. */
public final class Wires {
  public static final ServiceDescriptor SERVICE =
      WitnessProto.getDescriptor().findServiceByName("WitnessService");

  public static final int MAX_DETAIL_CHARS = 200;

  private Wires() {}

  public static MemberSet encode(BitSet members) {
    int first = Math.max(0, members.nextSetBit(0));
    int span = members.length() - first;
    MemberSet.Builder set = MemberSet.newBuilder().setFirst(first);
    return (members.cardinality() == span
            ? set.setRun(span)
            : set.setBitmap(ByteString.copyFrom(members.get(first, first + span).toByteArray())))
        .build();
  }

  /** Returns null unless all are members of a group of this size. */
  public static @Nullable BitSet decode(MemberSet set, int members) {
    int first = set.getFirst();
    if (first < 0
        || first >= members
        || set.getRun() < 0
        || set.getRun() > members
        || set.getBitmap().size() > (members + 7) / 8) {
      return null;
    }
    BitSet decoded = new BitSet();
    decoded.set(first, first + set.getRun());
    BitSet.valueOf(set.getBitmap().toByteArray()).stream().forEach(i -> decoded.set(first + i));
    return decoded.length() > members ? null : decoded;
  }

  public static Aggregate aggregate(BitSet signers, byte[] signature) {
    return Aggregate.newBuilder()
        .setSigners(encode(signers))
        .setSignature(ByteString.copyFrom(signature))
        .build();
  }

  /** Returns an unchecked claim, or null if it is malformed. */
  public static @Nullable Contribution<BlsSignature> contribution(Aggregate claim, int members) {
    BitSet signers = decode(claim.getSigners(), members);
    BlsSignature signature = BlsSignature.parse(claim.getSignature().toByteArray());
    return signers == null || signers.isEmpty() || signature == null
        ? null
        : new Contribution<>(signers, signature);
  }

  /** Makes a peer's words safe for a log or a terminal. */
  public static String printable(String words) {
    return words.substring(0, Math.min(words.length(), MAX_DETAIL_CHARS)).replaceAll("[^ -~]", "?");
  }
}
