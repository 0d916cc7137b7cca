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

/** Encodes the fields that CoSi and Handel share. All decoded input is from untrusted peers. */
public final class WitnessWire {
  public static final ServiceDescriptor SERVICE =
      WitnessProto.getDescriptor().findServiceByName("WitnessService");

  private WitnessWire() {}

  public static MemberSet encode(BitSet members) {
    int first = Math.max(0, members.nextSetBit(0));
    int span = members.length() - first;
    MemberSet.Builder set = MemberSet.newBuilder().setFirst(first);
    return (members.cardinality() == span
            ? set.setRun(span)
            : set.setBitmap(ByteString.copyFrom(members.get(first, first + span).toByteArray())))
        .build();
  }

  /** Decodes a set of member indices, or returns null if any is outside [0, members). */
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

  /** Decodes an aggregate without verifying it, or returns null if it is malformed. */
  public static @Nullable Contribution<BlsSignature> contribution(Aggregate claim, int members) {
    BitSet signers = decode(claim.getSigners(), members);
    BlsSignature signature = BlsSignature.parse(claim.getSignature().toByteArray());
    return signers == null || signers.isEmpty() || signature == null
        ? null
        : new Contribution<>(signers, signature);
  }
}
