package org.splicesig.cosign.sim;

import com.google.protobuf.ByteString;
import java.util.BitSet;
import org.splicesig.cosign.net.CosiWire;
import org.splicesig.cosign.net.HandelWire;
import org.splicesig.cosign.net.PairKeys;
import org.splicesig.cosign.net.WitnessWire;
import org.splicesig.cosign.round.Contribution;
import org.splicesig.cosign.round.Cosi;
import org.splicesig.cosign.round.HandelLeader;
import org.splicesig.cosign.round.HandelMessage;
import org.splicesig.internal.Format;
import org.splicesig.proto.v1.CosignRequest;
import org.splicesig.proto.v1.CosignResponse;
import org.splicesig.proto.v1.ExchangeRequest;
import org.splicesig.proto.v1.HistoryEntry;
import org.splicesig.proto.v1.Proposal;

/** The sizes of a round's messages, found by building them. HTTP/2, TLS and TCP are not counted. */
final class RoundMessageSizes {
  private static final ByteString ROUND = zeros(HandelWire.ROUND_ID_BYTES);
  private static final ByteString TAG = zeros(PairKeys.TAG_BYTES);

  private final byte[] signature;
  private final CosignRequest common;

  /** Assumes that witnesses are up to date, so that an announcement carries one history entry. */
  private RoundMessageSizes(RoundSetup setup, CosignRequest.Builder announcement) {
    signature = new byte[setup.signatureBytes()];
    ByteString head = zeros(Format.SPLICED_HEAD_BYTES);
    ByteString seal = zeros((setup.goal().members() + 7) / 8 + signature.length);
    common =
        announcement
            .setProposal(
                Proposal.newBuilder()
                    .setHead(head)
                    .addEntries(HistoryEntry.newBuilder().setHead(head).setSeal(seal)))
            .build();
  }

  static RoundMessageSizes ofCosi(RoundSetup setup, Cosi.Terms terms) {
    return new RoundMessageSizes(
        setup, CosiWire.announcement(zeros(setup.signatureBytes()), terms));
  }

  static RoundMessageSizes ofHandel(RoundSetup setup) {
    long nanos = HandelLeader.witnessNanos(setup.goal());
    return new RoundMessageSizes(
        setup, HandelWire.announcement(zeros(setup.signatureBytes()), nanos));
  }

  private static ByteString zeros(int count) {
    return ByteString.copyFrom(new byte[count]);
  }

  int announcement(int member, BitSet subtree) {
    return common.toBuilder()
        .setMember(member)
        .setSubtree(WitnessWire.encode(subtree))
        .build()
        .getSerializedSize();
  }

  int reply(Cosi.Reply<?> reply) {
    Contribution<?> part = reply.contribution();
    CosignResponse response =
        part == null
            ? CosignResponse.newBuilder().setRefusal(reply.absences().get(0).detail()).build()
            : CosiWire.response(part.signers(), signature, reply.absences());
    return response.getSerializedSize();
  }

  int note(int sender, HandelMessage<?> note) {
    BitSet signers = note.aggregate().signers();
    return ExchangeRequest.newBuilder()
        .setSender(sender)
        .setNote(HandelWire.note(ROUND, note.state(), signers, signature, signature).toByteString())
        .setTag(TAG)
        .build()
        .getSerializedSize();
  }
}
