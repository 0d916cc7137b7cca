package org.splicesig.benchmarks.soak;

import static org.splicesig.benchmarks.soak.ItemForgery.flip;

import com.google.protobuf.ByteString;
import org.splicesig.RejectedException;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.internal.bundle.BundlePart;
import org.splicesig.internal.bundle.BundleReader;
import org.splicesig.proto.v1.ListedMessages;
import org.splicesig.proto.v1.RejectionReason;
import org.splicesig.proto.v1.VerifyItem;

/** Ways to spoil a genuine list, each with the reason for which it must then be rejected. */
enum ListForgery {
  OTHER_MESSAGE(RejectionReason.REJECTION_REASON_MISMATCH),
  OTHER_CONTEXT(RejectionReason.REJECTION_REASON_MISMATCH),
  OTHER_SEED(RejectionReason.REJECTION_REASON_MISMATCH),
  OTHER_SIGNER(RejectionReason.REJECTION_REASON_UNKNOWN_KEY),
  OTHER_TIME(RejectionReason.REJECTION_REASON_BAD_SEAL),
  SPOILT_SEAL(RejectionReason.REJECTION_REASON_BAD_SEAL),
  CUT_SHORT(RejectionReason.REJECTION_REASON_MALFORMED),
  REVOKED_KEY(RejectionReason.REJECTION_REASON_KEY_REVOKED),
  MESSAGE_DROPPED(RejectionReason.REJECTION_REASON_MISMATCH);

  private final RejectionReason reason;

  ListForgery(RejectionReason reason) {
    this.reason = reason;
  }

  /**
   * Spoils the whole list, or its bundle's first part.
   *
   * @param revoked a list that a revoked key has signed in one batch
   */
  EncodedRequest.Claim of(VerifyItem genuine, VerifyItem revoked) throws RejectedException {
    VerifyItem.Builder item = genuine.toBuilder();
    ByteString bundle = genuine.getBundle();
    BundlePart part = BundleReader.read(bundle.toByteArray()).get(0);
    int headAt = part.sealAt() - Short.BYTES - part.head().bytes().length;
    VerifyItem.Builder forged =
        switch (this) {
          case OTHER_MESSAGE -> item.setList(changed(item.getList(), part.range().to() - 1));
          case OTHER_CONTEXT -> item.setContext("other");
          case OTHER_SEED -> item.setBundle(flip(bundle, part.spans().get(0).saltsAt()));
          case OTHER_SIGNER -> item.setSigner(SoakServerFiles.STRANGER);
          case OTHER_TIME -> item.setBundle(flip(bundle, headAt + ItemForgery.MILLIS_AT));
          case SPOILT_SEAL -> item.setBundle(flip(bundle, part.sealAt()));
          case CUT_SHORT -> item.setBundle(bundle.substring(0, bundle.size() - 1));
          case REVOKED_KEY -> revoked.toBuilder();
          case MESSAGE_DROPPED -> item.setList(withoutLast(item.getList()));
        };
    int rejected =
        switch (this) {
          case CUT_SHORT, REVOKED_KEY -> ItemForm.LIST_SIZE;
          case MESSAGE_DROPPED -> ItemForm.LIST_SIZE - 1;
          default -> part.range().size();
        };
    return new EncodedRequest.Claim(forged.build(), reason, rejected);
  }

  private static ListedMessages.Builder changed(ListedMessages list, int index) {
    return list.getMessagesCount() == 0
        ? list.toBuilder().setDigests(flip(list.getDigests(), index * Wire.DIGEST_BYTES))
        : list.toBuilder().setMessages(index, flip(list.getMessages(index), 0));
  }

  private static ListedMessages.Builder withoutLast(ListedMessages list) {
    int kept = ItemForm.LIST_SIZE - 1;
    ListedMessages.Builder shorter = ListedMessages.newBuilder();
    return list.getMessagesCount() == 0
        ? shorter.setDigests(list.getDigests().substring(0, kept * Wire.DIGEST_BYTES))
        : shorter.addAllMessages(list.getMessagesList().subList(0, kept));
  }
}
