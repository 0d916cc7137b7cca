package org.splicesig.cosign.net;

import com.google.protobuf.ByteString;
import io.grpc.MethodDescriptor;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.splicesig.cosign.Absence;
import org.splicesig.cosign.Absence.Cause;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.cosign.round.Contribution;
import org.splicesig.cosign.round.Cosi;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.AbsenceCause;
import org.splicesig.proto.v1.Absentee;
import org.splicesig.proto.v1.CosignRequest;
import org.splicesig.proto.v1.CosignResponse;

/** Converts CoSi's messages to and from protobuf. */
public final class CosiWire {
  public static final MethodDescriptor<CosignRequest, CosignResponse> COSIGN =
      Methods.of(
          WitnessWire.SERVICE.getFullName(),
          "Cosign",
          MethodDescriptor.MethodType.UNARY,
          CosignRequest.getDefaultInstance(),
          CosignResponse.getDefaultInstance());

  public static final int MAX_HOP_MILLIS = 60_000;

  private static final String CAUSE = "ABSENCE_CAUSE_";

  private CosiWire() {}

  /** Returns what is common to a round's requests. */
  public static CosignRequest.Builder announcement(ByteString authority, Cosi.Terms terms) {
    return CosignRequest.newBuilder()
        .setAuthoritySignature(authority)
        .setBranching(terms.branching())
        .setHopMillis((int) TimeUnit.NANOSECONDS.toMillis(terms.hopNanos()));
  }

  /** Reads a round's terms, or throws {@link IllegalArgumentException}. */
  public static Cosi.Terms terms(CosignRequest request) {
    int hop = request.getHopMillis();
    if (request.getBranching() < 2 || hop < 1 || hop > MAX_HOP_MILLIS) {
      throw new IllegalArgumentException("the branching or the time for a hop is out of range");
    }
    return new Cosi.Terms(request.getBranching(), TimeUnit.MILLISECONDS.toNanos(hop));
  }

  public static CosignResponse response(BitSet signers, byte[] signature, List<Absence> absences) {
    CosignResponse.Builder response =
        CosignResponse.newBuilder().setAggregate(WitnessWire.aggregate(signers, signature));
    for (Absence absence : absences) {
      response.addAbsentees(
          Absentee.newBuilder()
              .setMember(absence.member())
              .setCause(AbsenceCause.valueOf(CAUSE + absence.cause()))
              .setDetail(absence.detail()));
    }
    return response.build();
  }

  /** Decodes a child's response. A malformed response is reported as a lie by the child. */
  static Cosi.Reply<BlsSignature> reply(int child, CosignResponse response, int members) {
    if (response.hasRefusal()) {
      return Cosi.Reply.absent(child, Cause.REFUSED, MemberChannels.excerpt(response.getRefusal()));
    }
    if (response.hasNeedsEntriesFrom()) {
      return Cosi.Reply.absent(child, Cause.REFUSED, "it lacks history that could not be supplied");
    }
    Contribution<BlsSignature> part = WitnessWire.contribution(response.getAggregate(), members);
    if (part == null || response.getAbsenteesCount() > members) {
      return Cosi.Reply.absent(child, Cause.LYING, "its answer is malformed");
    }
    List<Absence> absences = new ArrayList<>();
    for (Absentee absentee : response.getAbsenteesList()) {
      absences.add(
          new Absence(
              absentee.getMember(),
              cause(absentee.getCause()),
              MemberChannels.excerpt(absentee.getDetail()),
              child));
    }
    return new Cosi.Reply<>(part, absences);
  }

  private static Cause cause(AbsenceCause cause) {
    return switch (cause) {
      case ABSENCE_CAUSE_SLOW -> Cause.SLOW;
      case ABSENCE_CAUSE_REFUSED -> Cause.REFUSED;
      case ABSENCE_CAUSE_LYING -> Cause.LYING;
      default -> Cause.UNREACHABLE;
    };
  }
}
