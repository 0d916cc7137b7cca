package org.splicesig.benchmarks.soak;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.StandaloneVerifier;
import org.splicesig.VerificationException;
import org.splicesig.keys.KeyId;
import org.splicesig.proto.v1.RejectionReason;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.VerifyItem;

/**
 * The frames to send. Those to verify are made of a sample of what the server has just signed, so
 * that it keeps meeting new heads and new keys. Not thread-safe.
 */
final class RequestPool {
  /** One response in this many is sampled. A prime, so that every client has its turn. */
  private static final int STRIDE = 31;

  private static final int STREAMS = 16;
  private static final int FRAMES_TO_VERIFY = 64;

  private final Random random = new Random(1);
  private final StandaloneVerifier verifier;
  private final EncodedRequest.Claim revoked;
  private final Map<String, List<EncodedRequest>> toSign = new HashMap<>();
  private final List<EncodedRequest> toVerify = new ArrayList<>();
  private final Set<KeyId> keysSeen = new HashSet<>();
  private long responses;

  RequestPool(SoakServerFiles site) {
    verifier = new StandaloneVerifier(site.trust);
    try (SignQueue thief = SignQueue.builder(site.revoked).stepped().build()) {
      revoked =
          new EncodedRequest.Claim(
              signAlone(thief).item(), RejectionReason.REJECTION_REASON_KEY_REVOKED);
    }
    for (String key : List.of(SoakServerFiles.LOCAL, SoakServerFiles.REMOTE)) {
      toSign.put(
          key,
          IntStream.range(0, STREAMS)
              .mapToObj(i -> EncodedRequest.toSign(key, "to-" + i))
              .toList());
    }
    // Until the server has signed something.
    toVerify.add(EncodedRequest.toVerify(Collections.nCopies(EncodedRequest.ITEMS, revoked)));
  }

  /** Returns a claim of the stranger's, under a head of its own. */
  static EncodedRequest.Claim signAlone(SignQueue stepped) {
    ByteString message = EncodedRequest.message("alone");
    CompletableFuture<byte[]> signature = stepped.sign(Message.of(message.toByteArray()));
    while (stepped.process()) {}
    return genuine(SoakServerFiles.STRANGER, message, ByteString.copyFrom(signature.join()));
  }

  private static EncodedRequest.Claim genuine(
      String signer, ByteString message, ByteString signature) {
    return new EncodedRequest.Claim(
        VerifyItem.newBuilder()
            .setSigner(signer)
            .setMessage(message)
            .setSignature(signature)
            .build(),
        RejectionReason.REJECTION_REASON_UNSPECIFIED);
  }

  /** Returns a frame to sign with this key, or to verify if that is empty. */
  EncodedRequest next(String key) {
    List<EncodedRequest> frames = toSign.getOrDefault(key, toVerify);
    return frames.get(random.nextInt(frames.size()));
  }

  /** Returns how many keys have made a signature that was sampled and is good. */
  int keysSeen() {
    return keysSeen.size();
  }

  /** If it is this response's turn, verifies one signature alone and makes a frame of them all. */
  void sample(String key, List<SignResult> results, PhaseCounters tally) {
    if (responses++ % STRIDE != 0
        || results.size() != EncodedRequest.ITEMS
        || results.stream().anyMatch(SignResult::hasError)) {
      return;
    }
    List<EncodedRequest.Claim> claims = new ArrayList<>();
    for (SignResult result : results) {
      claims.add(genuine(key, EncodedRequest.message(result.getId()), result.getSignature()));
    }
    tally.add(SoakCounter.SAMPLED, 1);
    try {
      VerifyItem item = claims.get(random.nextInt(claims.size())).item();
      Message message = Message.of(item.getMessage().toByteArray());
      keysSeen.add(verifier.verify(key, message, item.getSignature().toByteArray()).keyId());
      forge(claims);
    } catch (VerificationException | InvalidProtocolBufferException e) {
      tally.add(SoakCounter.BAD_SIGNATURE, 1);
      return;
    }
    toVerify.add(EncodedRequest.toVerify(claims));
    if (toVerify.size() > FRAMES_TO_VERIFY) {
      toVerify.remove(0);
    }
  }

  /** Puts in one forgery of each kind, each at random within its own part of the frame. */
  private void forge(List<EncodedRequest.Claim> claims) throws InvalidProtocolBufferException {
    int part = claims.size() / (ItemForgery.values().length + 1);
    claims.set(random.nextInt(part), revoked);
    int from = 0;
    for (ItemForgery forgery : ItemForgery.values()) {
      from += part;
      int place = from + random.nextInt(part);
      claims.set(place, forgery.of(claims.get(place).item()));
    }
  }
}
