package org.splicesig.benchmarks.soak;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import org.splicesig.proto.v1.RejectionReason;
import org.splicesig.proto.v1.Signature;
import org.splicesig.proto.v1.VerifyItem;

/** Ways to spoil a single item, each with the reason for which it must then be rejected. */
enum ItemForgery {
  OTHER_MESSAGE(RejectionReason.REJECTION_REASON_MISMATCH),
  OTHER_CONTEXT(RejectionReason.REJECTION_REASON_MISMATCH),
  OTHER_SALT(RejectionReason.REJECTION_REASON_MISMATCH),
  OTHER_SIGNER(RejectionReason.REJECTION_REASON_UNKNOWN_KEY),
  OTHER_TIME(RejectionReason.REJECTION_REASON_BAD_SEAL),
  SPOILT_SEAL(RejectionReason.REJECTION_REASON_BAD_SEAL),
  CUT_SHORT(RejectionReason.REJECTION_REASON_MALFORMED);

  /** The last byte of a head's time. */
  static final int MILLIS_AT = 24;

  private final RejectionReason reason;

  ItemForgery(RejectionReason reason) {
    this.reason = reason;
  }

  EncodedRequest.Claim of(VerifyItem genuine) throws InvalidProtocolBufferException {
    VerifyItem.Builder item = genuine.toBuilder();
    ByteString bytes = genuine.getSignature();
    Signature.Builder parts = Signature.parseFrom(bytes).toBuilder();
    VerifyItem.Builder forged =
        switch (this) {
          case OTHER_MESSAGE -> item.setMessage(flip(item.getMessage(), 0));
          case OTHER_CONTEXT -> item.setContext("other");
          case OTHER_SALT -> with(item, parts.setSalt(flip(parts.getSalt(), 0)));
          case OTHER_SIGNER -> item.setSigner(SoakServerFiles.STRANGER);
          case OTHER_TIME -> with(item, parts.setHead(flip(parts.getHead(), MILLIS_AT)));
          case SPOILT_SEAL -> with(item, parts.setSeal(flip(parts.getSeal(), 0)));
          case CUT_SHORT -> item.setSignature(bytes.substring(0, bytes.size() - 1));
        };
    return new EncodedRequest.Claim(forged.build(), reason);
  }

  private static VerifyItem.Builder with(VerifyItem.Builder item, Signature.Builder signature) {
    return item.setSignature(signature.build().toByteString());
  }

  static ByteString flip(ByteString bytes, int at) {
    byte[] changed = bytes.toByteArray();
    changed[at] ^= 1;
    return ByteString.copyFrom(changed);
  }
}
