package org.splicesig.cosign.net;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.cosign.Absence;
import org.splicesig.cosign.bls.BlsSecretKey;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.cosign.round.Contribution;
import org.splicesig.cosign.round.Cosi;
import org.splicesig.cosign.round.HandelMessage;
import org.splicesig.proto.v1.CosignRequest;
import org.splicesig.proto.v1.CosignResponse;
import org.splicesig.proto.v1.HandelNote;

/** The fuzz target for what witnesses send each other. */
class PeerFuzzTest {
  enum Form {
    COSIGN_REQUEST,
    COSIGN_RESPONSE,
    HANDEL_NOTE
  }

  private static final int MEMBERS = 21;
  private static final byte[] SIGNATURE = BlsSecretKey.generate().sign(new byte[1]).bytes();

  List<byte[]> seeds(Form form) {
    return Stream.of(0b10L, 0b11100L, 0b1_0000_0100_0000_0001_0110L)
        .map(bits -> seed(form, BitSet.valueOf(new long[] {bits})).toByteArray())
        .toList();
  }

  private static com.google.protobuf.Message seed(Form form, BitSet members) {
    ByteString authority = ByteString.copyFrom(SIGNATURE);
    return switch (form) {
      case COSIGN_REQUEST ->
          CosiWire.announcement(authority, new Cosi.Terms(4, 5_000_000))
              .setSubtree(WitnessWire.encode(members))
              .build();
      case COSIGN_RESPONSE ->
          CosiWire.response(
              members, SIGNATURE, List.of(new Absence(5, Absence.Cause.SLOW, "late", 1)));
      case HANDEL_NOTE ->
          HandelWire.note(
              HandelWire.roundId(authority),
              HandelMessage.State.STUCK,
              members,
              SIGNATURE,
              SIGNATURE);
    };
  }

  boolean accepts(Form form, byte[] input) {
    try {
      return switch (form) {
        case COSIGN_REQUEST -> accepts(CosignRequest.parseFrom(input));
        case COSIGN_RESPONSE -> accepts(CosignResponse.parseFrom(input));
        case HANDEL_NOTE -> accepts(HandelNote.parseFrom(input));
      };
    } catch (InvalidProtocolBufferException e) {
      return false;
    }
  }

  private static boolean accepts(CosignRequest request) {
    BitSet subtree = WitnessWire.decode(request.getSubtree(), MEMBERS);
    if (subtree == null) {
      return false;
    }
    assertInGroup(subtree);
    try {
      Cosi.Terms terms = CosiWire.terms(request);
      assertEquals(terms, CosiWire.terms(CosiWire.announcement(ByteString.EMPTY, terms).build()));
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  private static boolean accepts(CosignResponse response) {
    Cosi.Reply<BlsSignature> reply = CosiWire.reply(1, response, MEMBERS);
    assertTrue(reply.absences().size() <= MEMBERS);
    for (Absence absence : reply.absences()) {
      assertTrue(absence.detail().matches("[ -~]{0,200}"), absence.detail());
    }
    Contribution<BlsSignature> part = reply.contribution();
    if (part != null) {
      assertInGroup(part.signers());
      assertArrayEquals(
          response.getAggregate().getSignature().toByteArray(), part.signature().bytes());
    }
    return part != null;
  }

  private static boolean accepts(HandelNote encoded) {
    HandelMessage<BlsSignature> note = HandelWire.note(encoded, MEMBERS);
    if (note != null) {
      assertInGroup(note.aggregate().signers());
      assertArrayEquals(encoded.getIndividual().toByteArray(), note.individual().bytes());
    }
    return note != null;
  }

  private static void assertInGroup(BitSet members) {
    assertTrue(members.length() <= MEMBERS, members::toString);
    assertEquals(members, WitnessWire.decode(WitnessWire.encode(members), MEMBERS));
  }

  @ParameterizedTest
  @EnumSource
  void everySeedIsAccepted(Form form) throws Exception {
    for (byte[] seed : seeds(form)) {
      assertTrue(accepts(form, seed), () -> HexFormat.of().formatHex(seed));
    }
  }
}
