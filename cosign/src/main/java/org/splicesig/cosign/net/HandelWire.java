package org.splicesig.cosign.net;

import com.google.protobuf.ByteString;
import io.grpc.MethodDescriptor;
import java.util.BitSet;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.cosign.round.Contribution;
import org.splicesig.cosign.round.HandelMessage;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.CosignRequest;
import org.splicesig.proto.v1.ExchangeRequest;
import org.splicesig.proto.v1.ExchangeResponse;
import org.splicesig.proto.v1.HandelNote;
import org.splicesig.proto.v1.HandelState;

/** Converts Handel's messages to and from protobuf. */
public final class HandelWire {
  public static final MethodDescriptor<ExchangeRequest, ExchangeResponse> EXCHANGE =
      Methods.of(
          WitnessWire.SERVICE.getFullName(),
          "Exchange",
          MethodDescriptor.MethodType.UNARY,
          ExchangeRequest.getDefaultInstance(),
          ExchangeResponse.getDefaultInstance());

  public static final int ROUND_ID_BYTES = 16;

  /** The longest time limit in a request, and so the longest that one replay prolongs a round. */
  public static final int MAX_MILLIS = 60_000;

  private static final String STATE = "HANDEL_STATE_";

  private HandelWire() {}

  /** Returns what is common to the leader's requests. */
  public static CosignRequest.Builder announcement(ByteString authority, long nanos) {
    long millis = Math.max(1, Math.min(TimeUnit.NANOSECONDS.toMillis(nanos), MAX_MILLIS));
    return CosignRequest.newBuilder()
        .setAuthoritySignature(authority)
        .setHandelMillis((int) millis);
  }

  /**
   * Returns the round's seed. Only the authority can work it out beforehand, and since a BLS
   * signature is unique, not even the authority can give two witnesses different ones.
   */
  public static byte[] seed(ByteString authority) {
    return Message.of(authority.toByteArray()).digest();
  }

  public static ByteString roundId(ByteString authority) {
    return ByteString.copyFrom(seed(authority), 0, ROUND_ID_BYTES);
  }

  /** Encodes a note. A sum with one signer is omitted, as it equals the individual signature. */
  public static HandelNote note(
      ByteString round, HandelMessage.State state, BitSet signers, byte[] sum, byte[] individual) {
    return HandelNote.newBuilder()
        .setRound(round)
        .setState(HandelState.valueOf(STATE + state))
        .setAggregate(
            WitnessWire.aggregate(signers, signers.cardinality() == 1 ? new byte[0] : sum))
        .setIndividual(ByteString.copyFrom(individual))
        .build();
  }

  /** Returns null if the note is malformed. */
  public static @Nullable HandelMessage<BlsSignature> note(HandelNote note, int witnesses) {
    HandelMessage.State state =
        switch (note.getState()) {
          case HANDEL_STATE_GATHERING -> HandelMessage.State.GATHERING;
          case HANDEL_STATE_STUCK -> HandelMessage.State.STUCK;
          case HANDEL_STATE_SATISFIED -> HandelMessage.State.SATISFIED;
          case HANDEL_STATE_FINISHED -> HandelMessage.State.FINISHED;
          default -> null;
        };
    BitSet signers = WitnessWire.decode(note.getAggregate().getSigners(), witnesses);
    BlsSignature individual = BlsSignature.parse(note.getIndividual().toByteArray());
    if (state == null || signers == null || individual == null) {
      return null;
    }
    BlsSignature sum =
        signers.cardinality() == 1
            ? individual
            : BlsSignature.parse(note.getAggregate().getSignature().toByteArray());
    return sum == null
        ? null
        : new HandelMessage<>(new Contribution<>(signers, sum), individual, state);
  }
}
