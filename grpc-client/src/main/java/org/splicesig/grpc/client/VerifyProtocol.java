package org.splicesig.grpc.client;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import io.grpc.MethodDescriptor;
import io.grpc.StatusException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.splicesig.Bundle;
import org.splicesig.MessageList;
import org.splicesig.RejectedException;
import org.splicesig.grpc.client.PendingVerify.Proof;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyResult;
import org.splicesig.proto.v1.VerifyStreamRequest;
import org.splicesig.proto.v1.VerifyStreamResponse;

/**
 * VerifyStream. Every hash has been checked here, so the server is sent one message for each claim
 * among a frame's single messages, and a list of one message from each part of a bundle. No id is
 * used twice, so a result can never be taken for another item's.
 */
final class VerifyProtocol
    implements StreamProtocol<PendingVerify<?>, VerifyStreamRequest, VerifyStreamResponse> {
  /** One item of a frame, which has the verdict's proofs from {@code first} on. */
  private record Sent(SharedVerdict verdict, int first, int proofs) {}

  private final Map<String, Sent> unanswered = new LinkedHashMap<>();
  private final boolean strict;
  private long ids;

  VerifyProtocol(boolean strict) {
    this.strict = strict;
  }

  @Override
  public MethodDescriptor<VerifyStreamRequest, VerifyStreamResponse> method() {
    return Methods.VERIFY_STREAM;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // A shortcut: a run of one batch shares one claim object.
  public List<VerifyStreamRequest> write(
      List<PendingVerify<?>> items, List<PendingVerify<?>> forced, int longestList) {
    List<VerifyStreamRequest> requests = new ArrayList<>(1);
    VerifyStreamRequest.Builder frame = VerifyStreamRequest.newBuilder();
    Map<ClientPrechecker.Claim, SharedVerdict> byClaim = new HashMap<>();
    ClientPrechecker.Claim last = null;
    SharedVerdict verdict = null;
    for (PendingVerify<?> item : items) {
      if (item instanceof PendingVerify.OfList) {
        frame.addItems(writeList(item, Math.min(longestList, Wire.SAFE_FRAME_ITEMS), requests));
        continue;
      }
      Proof proof = item.proofs.get(0);
      if (verdict == null || proof.claim() != last) {
        last = proof.claim();
        verdict = byClaim.computeIfAbsent(last, absent -> writeMessage(proof, frame));
      }
      verdict.add(item);
    }
    for (PendingVerify<?> item : forced) {
      Sent sent = unanswered.get(item.id);
      if (sent != null && !sent.verdict.forced) {
        sent.verdict.forced = true;
        frame.addForceIds(item.id);
      }
    }
    if (frame.getItemsCount() + frame.getForceIdsCount() > 0) {
      requests.add(frame.build());
    }
    return requests;
  }

  private SharedVerdict writeMessage(Proof proof, VerifyStreamRequest.Builder frame) {
    SharedVerdict verdict = new SharedVerdict(Long.toString(ids), strict);
    frame.addItems(
        newItem(verdict, 0, List.of(proof))
            .setDigest(unsafeWrap(proof.message().digest()))
            .setRawContext(unsafeWrap(proof.message().context()))
            .setSignature(unsafeWrap(proof.signature())));
    return verdict;
  }

  /** Returns the list's last piece. Any before it get frames of their own. */
  private VerifyItem.Builder writeList(
      PendingVerify<?> item, int longest, List<VerifyStreamRequest> requests) {
    SharedVerdict verdict = new SharedVerdict(Long.toString(ids), strict);
    verdict.add(item);
    List<Proof> proofs = item.proofs;
    int from = 0;
    long bytes = 0;
    for (int i = 0; i < proofs.size(); i++) {
      bytes += proofs.get(i).bytes();
      if (i > from && (i - from == longest || bytes > RouteSendQueue.FRAME_BYTES)) {
        // Pieces are decided apart. Deferring them would let a revocation fall between verdicts.
        verdict.forced = true;
        requests.add(
            VerifyStreamRequest.newBuilder()
                .addItems(piece(verdict, from, proofs.subList(from, i)))
                .build());
        from = i;
        bytes = proofs.get(i).bytes();
      }
    }
    return piece(verdict, from, proofs.subList(from, proofs.size()));
  }

  private VerifyItem.Builder piece(SharedVerdict verdict, int first, List<Proof> proofs) {
    MessageList list = MessageList.ofMessages(proofs.stream().map(Proof::message).toList());
    VerifyItem.Builder item = newItem(verdict, first, proofs).setForce(verdict.forced);
    try {
      item.setBundle(unsafeWrap(Bundle.pack(list, proofs.stream().map(Proof::signature).toList())));
    } catch (RejectedException e) {
      // Only faulty vector hashing can have let it come this far. An empty bundle is rejected.
      item.clearBundle();
    }
    return item.setList(
        ListEncoder.encode(list, ListEncoder.hasOneContext(list), item::setRawContext));
  }

  private VerifyItem.Builder newItem(SharedVerdict verdict, int first, List<Proof> proofs) {
    String id = Long.toString(ids++);
    verdict.expectResult();
    unanswered.put(id, new Sent(verdict, first, proofs.size()));
    return VerifyItem.newBuilder()
        .setId(id)
        .setSigner(proofs.get(0).claim().signer())
        .setStrict(strict);
  }

  @Override
  public void read(VerifyStreamResponse frame, Answers<PendingVerify<?>> answers)
      throws StatusException {
    Map<String, Sent> answered = new HashMap<>();
    for (VerifyResult result : frame.getResultsList()) {
      Sent sent = unanswered.get(result.getId());
      if (sent == null || answered.put(result.getId(), sent) != null) {
        throw StreamProtocol.violation("a result for no item that was waiting");
      }
    }
    for (VerifyResult result : frame.getResultsList()) {
      Sent sent = unanswered.remove(result.getId());
      if (sent != null) {
        sent.verdict.take(result, sent.first, sent.proofs, answers);
      }
    }
  }

  @Override
  public boolean isAnswered() {
    return unanswered.isEmpty();
  }

  @Override
  public List<PendingVerify<?>> unanswered() {
    List<PendingVerify<?>> items = new ArrayList<>();
    unanswered.values().stream()
        .map(Sent::verdict)
        .distinct()
        .forEach(verdict -> items.addAll(verdict.items));
    return items;
  }
}
