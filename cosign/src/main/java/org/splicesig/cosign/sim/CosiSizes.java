package org.splicesig.cosign.sim;

import com.google.protobuf.ByteString;
import java.util.BitSet;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.cosign.net.CosiWire;
import org.splicesig.cosign.net.Wires;
import org.splicesig.cosign.round.Contribution;
import org.splicesig.cosign.round.Cosi;
import org.splicesig.internal.Format;
import org.splicesig.proto.v1.CosignRequest;
import org.splicesig.proto.v1.CosignResponse;
import org.splicesig.proto.v1.HistoryEntry;
import org.splicesig.proto.v1.Proposal;

/** The sizes of CoSi's messages, found by building them. HTTP/2, TLS and TCP are not counted. */
final class CosiSizes {
  private static final byte[] SIGNATURE = new byte[BlsSignature.BYTES];

  private final CosignRequest common;

  /** For witnesses that are up to date, and so lack one entry. */
  CosiSizes(int members, Cosi.Terms terms) {
    ByteString head = ByteString.copyFrom(new byte[Format.SPLICED_HEAD_BYTES]);
    ByteString seal = ByteString.copyFrom(new byte[(members + 7) / 8 + BlsSignature.BYTES]);
    common =
        CosiWire.announcement(ByteString.copyFrom(SIGNATURE), terms)
            .setProposal(
                Proposal.newBuilder()
                    .setHead(head)
                    .addEntries(HistoryEntry.newBuilder().setHead(head).setSeal(seal)))
            .build();
  }

  int announcement(int member, BitSet subtree) {
    return common.toBuilder()
        .setMember(member)
        .setSubtree(Wires.encode(subtree))
        .build()
        .getSerializedSize();
  }

  static int reply(Cosi.Reply<?> reply) {
    Contribution<?> part = reply.contribution();
    CosignResponse response =
        part == null
            ? CosignResponse.newBuilder().setRefusal(reply.absences().get(0).detail()).build()
            : CosiWire.response(part.signers(), SIGNATURE, reply.absences());
    return response.getSerializedSize();
  }
}
